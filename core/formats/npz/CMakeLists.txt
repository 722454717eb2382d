target_sources(loupe_core PRIVATE
    npz.cpp
    npz_members.cpp
    npz_save.cpp
    scipy_sparse.cpp
)
