find_path(LOUPE_FAST_FLOAT_INCLUDE_DIR fast_float/fast_float.h REQUIRED)
target_include_directories(loupe_core SYSTEM PRIVATE ${LOUPE_FAST_FLOAT_INCLUDE_DIR})

target_sources(loupe_core PRIVATE
    cell_writer.cpp
    cells.cpp
    encoding.cpp
    heading.cpp
    pasted_table.cpp
    rows.cpp
    sample.cpp
    table.cpp
    table_export.cpp
    table_source.cpp
    tally.cpp
    text_table.cpp
)
