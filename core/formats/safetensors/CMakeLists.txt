target_sources(loupe_core PRIVATE
    safetensors.cpp
    safetensors_dtypes.cpp
    safetensors_export.cpp
    safetensors_header.cpp
    safetensors_writer.cpp
)
