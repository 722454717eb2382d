# The disk image. It holds the component `macos`: Tensorloupe.app, which is put together only when it is installed, so
# that the build folder has the same plain programs as on the other systems.
if(NOT LOUPE_WINDOW)
    return()
endif()
include(${CMAKE_CURRENT_LIST_DIR}/InfoPlist.cmake)
include(${PROJECT_SOURCE_DIR}/packaging/Notices.cmake)

set(in_package COMPONENT macos EXCLUDE_FROM_ALL)
set(contents Tensorloupe.app/Contents)
set(installed_app "\$ENV{DESTDIR}\${CMAKE_INSTALL_PREFIX}/Tensorloupe.app")

loupe_write_info_plist(${PROJECT_BINARY_DIR}/macos/Info.plist)
install(FILES ${PROJECT_BINARY_DIR}/macos/Info.plist DESTINATION ${contents} ${in_package})
install(FILES ${PROJECT_SOURCE_DIR}/resources/icons/tensorloupe.icns DESTINATION ${contents}/Resources ${in_package})
install(TARGETS tensorloupe tensorloupe-hdf5 tensorloupe-window RUNTIME DESTINATION ${contents}/MacOS ${in_package})
loupe_install_notices(${contents}/Resources macos)

find_package(Qt6 6.4 REQUIRED COMPONENTS Core)
get_target_property(qt_linkage Qt6::Core TYPE)
if(qt_linkage STREQUAL SHARED_LIBRARY)
    # macdeployqt finds the frameworks through this path, and replaces it with the bundle's own.
    set_target_properties(tensorloupe-window PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
    install(CODE "execute_process(COMMAND \"$<TARGET_FILE:Qt6::macdeployqt>\" \"${installed_app}\"
        \"-executable=${installed_app}/Contents/MacOS/tensorloupe\"
        \"-executable=${installed_app}/Contents/MacOS/tensorloupe-hdf5\" COMMAND_ERROR_IS_FATAL ANY)" ${in_package})
endif()
# Last, since any change to the bundle breaks its signature.
install(CODE "execute_process(COMMAND \"${CMAKE_CURRENT_LIST_DIR}/sign\" \"${installed_app}\" COMMAND_ERROR_IS_FATAL ANY)"
    ${in_package})

set(CPACK_GENERATOR DragNDrop)
set(CPACK_PACKAGE_FILE_NAME tensorloupe-${PROJECT_VERSION}-macos-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} macos /)
set(CPACK_MONOLITHIC_INSTALL ON)
set(CPACK_DMG_VOLUME_NAME Tensorloupe)
set(CPACK_DMG_FORMAT ULFO)
set(CPACK_DMG_SLA_USE_RESOURCE_FILE_LICENSE OFF)
