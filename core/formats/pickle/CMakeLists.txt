target_sources(loupe_core PRIVATE
    array.cpp
    escapes.cpp
    graph.cpp
    machine.cpp
    mapped_blocks.cpp
    members.cpp
    numpy_arrays.cpp
    numpy_dtype.cpp
    object_array.cpp
    operands.cpp
    printing.cpp
    tree.cpp
    walk.cpp
)
