enable_language(RC)

# loupe_windows_resources(target description) gives a program the manifest, the icon and a version.
function(loupe_windows_resources target description)
    set(manifest ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/program.manifest)
    set(icon ${PROJECT_SOURCE_DIR}/resources/icons/tensorloupe.ico)
    set(script ${PROJECT_BINARY_DIR}/windows/${target}.rc)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/program.rc.in ${script} @ONLY)
    target_sources(${target} PRIVATE ${script})
    set_source_files_properties(${script} TARGET_DIRECTORY ${target} PROPERTIES OBJECT_DEPENDS "${manifest};${icon}")
    if(MSVC)
        # The linker's own manifest would be a second one.
        target_link_options(${target} PRIVATE /MANIFEST:NO)
    endif()
endfunction()
