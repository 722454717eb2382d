# loupe_install_notices(folder component) installs the manual, the notices and the licence texts in a package that
# stands alone. The texts of what vcpkg linked in come from there, as they are those of the very versions.
function(loupe_install_notices folder component)
    set(options COMPONENT ${component} EXCLUDE_FROM_ALL)
    install(FILES ${PROJECT_SOURCE_DIR}/LICENSE ${PROJECT_SOURCE_DIR}/THIRD_PARTY_NOTICES.md
        DESTINATION ${folder} ${options})
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/packaging/licenses DESTINATION ${folder} ${options})
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs/ DESTINATION ${folder}/manual ${options})
    # cmake/Notices.cmake has looked for it.
    if(LOUPE_HAS_CUDA AND cuda_license)
        install(FILES "${cuda_license}" DESTINATION ${folder}/licenses RENAME cuda.txt ${options})
    elseif(LOUPE_HAS_CUDA)
        install(CODE [[message(FATAL_ERROR "Name the CUDA Toolkit's licence in LOUPE_CUDA_LICENSE")]] ${options})
    endif()
    if(NOT VCPKG_INSTALLED_DIR)
        return()
    endif()
    set(share ${VCPKG_INSTALLED_DIR}/${VCPKG_TARGET_TRIPLET}/share)
    file(GLOB texts RELATIVE ${share} ${share}/*/copyright)
    foreach(text IN LISTS texts)
        cmake_path(GET text PARENT_PATH port)
        install(FILES ${share}/${text} DESTINATION ${folder}/licenses/vcpkg RENAME ${port}.txt ${options})
    endforeach()
endfunction()
