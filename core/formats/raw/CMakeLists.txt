target_sources(loupe_core PRIVATE
    raw.cpp
    raw_layout.cpp
    raw_shapes.cpp
)
