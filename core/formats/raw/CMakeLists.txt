target_sources(loupe_core PRIVATE
    raw_layout.cpp
)
