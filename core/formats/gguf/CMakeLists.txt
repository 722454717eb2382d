target_sources(loupe_core PRIVATE
    dequantise.cpp
    gguf.cpp
    header.cpp
    metadata.cpp
    python.cpp
    quantised.cpp
    rewrite.cpp
    split_name.cpp
    tensor_types.cpp
)
