target_sources(loupe_core PRIVATE
    block_reader.cpp
    cells.cpp
    difference.cpp
    elements.cpp
    figures.cpp
    outcome.cpp
    pairing.cpp
    pass.cpp
    reading_plan.cpp
    side.cpp
)
