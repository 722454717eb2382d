target_sources(loupe_core PRIVATE
    array_source.cpp
    connection.cpp
    gpu_source.cpp
    live.cpp
    session.cpp
    write_back.cpp
)
