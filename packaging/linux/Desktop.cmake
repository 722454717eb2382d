# What a freedesktop.org desktop needs to list the window and to open files with it.
block()
    set(id org.tensorloupe.Tensorloupe)
    set(source ${CMAKE_CURRENT_LIST_DIR}/desktop/${id})
    set(share ${CMAKE_INSTALL_DATAROOTDIR})

    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source}.desktop)
    file(READ ${source}.desktop entry)
    string(REGEX MATCHALL "application/[^;]+" media_types "${entry}")
    list(TRANSFORM media_types REPLACE "^.+$" "    <mediatype>\\0</mediatype>")
    list(JOIN media_types "\n" media_types)
    set(window_license "MIT AND GPL-3.0-only")
    if(LOUPE_HAS_CUDA)
        string(APPEND window_license " AND LicenseRef-proprietary")
    endif()
    string(TIMESTAMP release_date %Y-%m-%d UTC)
    configure_file(${source}.metainfo.xml.in ${id}.metainfo.xml @ONLY)

    install(FILES ${source}.desktop DESTINATION ${share}/applications COMPONENT window)
    install(FILES ${source}.xml DESTINATION ${share}/mime/packages COMPONENT window)
    install(FILES ${PROJECT_BINARY_DIR}/${id}.metainfo.xml DESTINATION ${share}/metainfo COMPONENT window)
    install(FILES resources/icons/tensorloupe.svg DESTINATION ${share}/icons/hicolor/scalable/apps RENAME ${id}.svg
        COMPONENT window)
    foreach(size 16 22 24 32 48 64 128 256 512)
        install(FILES resources/icons/tensorloupe-${size}.png DESTINATION ${share}/icons/hicolor/${size}x${size}/apps
            RENAME ${id}.png COMPONENT window)
    endforeach()
endblock()
