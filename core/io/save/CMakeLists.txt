target_sources(loupe_core PRIVATE
    commit_journal.cpp
    commit_replay.cpp
    copy_file.cpp
    file_time.cpp
    files_save.cpp
    folder_save.cpp
    journal_file.cpp
    patch_journal.cpp
    patch_replay.cpp
    patch_save.cpp
    patch_writer.cpp
    places.cpp
    save.cpp
    staging.cpp
    store_save.cpp
    temporary.cpp
)
