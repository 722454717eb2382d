target_sources(loupe_core PRIVATE
    checkpoint.cpp
    legacy.cpp
    object_arrays.cpp
    quantised.cpp
    rebuild.cpp
    sparse.cpp
    storages.cpp
    torch.cpp
    torch_python.cpp
)
