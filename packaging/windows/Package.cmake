# The installer and the portable zip. Both hold the component `windows`: the programs with all that they load.
include(${CMAKE_CURRENT_LIST_DIR}/Resources.cmake)
include(${PROJECT_SOURCE_DIR}/packaging/FileTypes.cmake)
include(${PROJECT_SOURCE_DIR}/packaging/Notices.cmake)

set(LOUPE_NSIS_TARGET x86-unicode CACHE STRING "The installer's own architecture; NSIS for Windows has only x86-unicode")

set(programs tensorloupe tensorloupe-hdf5)
loupe_windows_resources(tensorloupe "Tensorloupe command line")
loupe_windows_resources(tensorloupe-hdf5 "Tensorloupe HDF5 helper")
if(LOUPE_WINDOW)
    list(APPEND programs tensorloupe-window)
    # "Open with" and the task manager show the description as the program's name.
    loupe_windows_resources(tensorloupe-window Tensorloupe)
    set_target_properties(tensorloupe-window PROPERTIES WIN32_EXECUTABLE ON)
endif()

set(in_package COMPONENT windows EXCLUDE_FROM_ALL)
foreach(program IN LISTS programs)
    install(TARGETS ${program} RUNTIME DESTINATION bin ${in_package})
    install(FILES $<TARGET_RUNTIME_DLLS:${program}> DESTINATION bin ${in_package})
endforeach()
loupe_install_notices(. windows)

# Visual C++'s runtime goes beside the programs, since installing it for the system takes an administrator.
set(CMAKE_INSTALL_SYSTEM_RUNTIME_LIBS_SKIP ON)
include(InstallRequiredSystemLibraries)
install(FILES ${CMAKE_INSTALL_SYSTEM_RUNTIME_LIBS} DESTINATION bin ${in_package})

if(LOUPE_WINDOW)
    find_package(Qt6 6.4 REQUIRED COMPONENTS Core)
    get_target_property(qt_linkage Qt6::Core TYPE)
    if(qt_linkage STREQUAL SHARED_LIBRARY)
        set(options "--no-translations --no-compiler-runtime --no-opengl-sw --no-system-d3d-compiler")
        if(Qt6_VERSION VERSION_GREATER_EQUAL 6.8)
            string(APPEND options " --no-system-dxc-compiler")
        endif()
        install(CODE "execute_process(COMMAND \"$<TARGET_FILE:Qt6::windeployqt>\" ${options}
            \"\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/bin/tensorloupe-window.exe\" COMMAND_ERROR_IS_FATAL ANY)" ${in_package})
    endif()
endif()

function(loupe_nsis_file_type id role description extensions)
    if(NOT role STREQUAL folder)
        string(APPEND nsis_file_types "  !insertmacro \${ACTION}Type ${id} \"${description}\"\n")
    endif()
    foreach(extension IN LISTS extensions)
        if(role STREQUAL folder)
            string(APPEND nsis_file_types "  !insertmacro \${ACTION}Folder ${id} .${extension}\n")
        else()
            string(APPEND nsis_file_types "  !insertmacro \${ACTION}Extension ${id} .${extension} ${role}\n")
        endif()
    endforeach()
    return(PROPAGATE nsis_file_types)
endfunction()
set(nsis_file_types "")
loupe_file_types(loupe_nsis_file_type)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/windows/file_types.nsh @ONLY
    CONTENT "!macro ForEachFileType ACTION\n@nsis_file_types@!macroend\n")

set(CPACK_GENERATOR ZIP)
if(LOUPE_WINDOW)
    list(APPEND CPACK_GENERATOR NSIS)
endif()
set(CPACK_PACKAGE_FILE_NAME tensorloupe-${PROJECT_VERSION}-windows-x64)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} windows /)
set(CPACK_MONOLITHIC_INSTALL ON)

# CPack takes the NSIS.template.in of this folder in place of its own, which needs an administrator and cannot add to a
# PATH of more than 1,024 characters. It hands every CPACK_ variable to the template.
set(CPACK_MODULE_PATH ${CMAKE_CURRENT_LIST_DIR})
set(CPACK_LOUPE_NSIS_TARGET ${LOUPE_NSIS_TARGET})
set(CPACK_LOUPE_SOURCE_DIR ${PROJECT_SOURCE_DIR})
set(CPACK_LOUPE_BINARY_DIR ${PROJECT_BINARY_DIR})
cmake_path(NATIVE_PATH CPACK_LOUPE_SOURCE_DIR CPACK_LOUPE_SOURCE_DIR)
cmake_path(NATIVE_PATH CPACK_LOUPE_BINARY_DIR CPACK_LOUPE_BINARY_DIR)
