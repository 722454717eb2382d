# Fills in what deb/make and rpm/make need. They do not go through CPack, since two of their packages share files and
# the rpm comes from the bundle. `cpack` by itself makes a plain archive.
set(CPACK_GENERATOR TXZ)
block()
    string(TIMESTAMP release_time "%a, %d %b %Y %H:%M:%S +0000" UTC)
    set(cuda_license "")
    if(LOUPE_HAS_CUDA)
        set(cuda_license " AND LicenseRef-NVIDIA-CUDA")
    endif()
    foreach(file deb/changelog deb/control rpm/tensorloupe.spec)
        configure_file(${CMAKE_CURRENT_LIST_DIR}/${file}.in packages/${file} @ONLY)
    endforeach()
endblock()
