target_sources(loupe_core PRIVATE
    cf_axes.cpp
    cf_time.cpp
    cf_values.cpp
    conventions.cpp
    derived_source.cpp
    matlab.cpp
    nexus.cpp
    node.cpp
)

loupe_allow_local_stop_source(node.cpp)
