target_sources(loupe_core PRIVATE
    model_folder.cpp
    model_parts.cpp
    shard_index.cpp
    shard_saving.cpp
    shard_set.cpp
    sharded.cpp
)
