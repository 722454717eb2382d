include(${PROJECT_SOURCE_DIR}/cmake/TensorloupeCodecs.cmake)
if(LOUPE_MISSING_CODECS)
    message(FATAL_ERROR "These libraries were not found: ${LOUPE_MISSING_CODECS}. Run tools/install-packages build.")
endif()
target_link_libraries(loupe_core PRIVATE Tensorloupe::codecs)

target_sources(loupe_core PRIVATE
    checksums.cpp
    compress.cpp
    decompress.cpp
    shuffle.cpp
)
