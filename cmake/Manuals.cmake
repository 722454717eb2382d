# Installs the manual, and for a Unix shell the man page and the completions.
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR}/manual COMPONENT cli)
if(NOT UNIX)
    return()
endif()

install(FILES packaging/completions/tensorloupe.bash DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/bash-completion/completions
    RENAME tensorloupe COMPONENT cli)
install(FILES packaging/completions/tensorloupe.zsh DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/zsh/site-functions
    RENAME _tensorloupe COMPONENT cli)
install(FILES packaging/completions/tensorloupe.fish DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/fish/vendor_completions.d
    COMPONENT cli)

# The program writes its own page.
if(NOT CMAKE_CROSSCOMPILING)
    set(page_folder ${CMAKE_INSTALL_MANDIR}/man1)
    set(redirection ${PROJECT_BINARY_DIR}/redirection.1)
    file(CONFIGURE OUTPUT ${redirection} CONTENT ".so man1/tensorloupe.1\n")
    install(FILES ${PROJECT_BINARY_DIR}/tensorloupe.1 DESTINATION ${page_folder} COMPONENT cli)
    install(FILES ${redirection} DESTINATION ${page_folder} RENAME tensorloupe-hdf5.1 COMPONENT cli)
    if(LOUPE_WINDOW)
        install(FILES ${redirection} DESTINATION ${page_folder} RENAME tensorloupe-window.1 COMPONENT window)
    endif()
endif()
