target_sources(loupe_core PRIVATE
    directory.cpp
    inflate_cache.cpp
    inflater.cpp
    member_writer.cpp
    records.cpp
    zip_archive.cpp
    zip_member.cpp
    zip_save.cpp
    zip_writer.cpp
)
