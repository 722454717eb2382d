target_sources(loupe_core PRIVATE
    descr.cpp
    npy.cpp
    npy_array.cpp
    npy_header.cpp
    npy_output.cpp
    python_literal.cpp
)
