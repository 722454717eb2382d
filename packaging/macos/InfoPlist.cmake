include(${PROJECT_SOURCE_DIR}/packaging/FileTypes.cmake)

function(loupe_plist_file_type id role description extensions)
    list(JOIN extensions "</string><string>" extensions)
    set(extensions "<array><string>${extensions}</string></array>")
    set(is_package false)
    set(parent public.data)
    if(role STREQUAL folder)
        # Finder opens a package on a double click, where it would enter a folder.
        set(is_package true)
        set(parent com.apple.package)
    endif()
    set(start "
    <dict>
      <key>CFBundleTypeName</key><string>${description}</string>
      <key>CFBundleTypeRole</key><string>Editor</string>
      <key>LSTypeIsPackage</key><${is_package}/>")

    # By extension, which also matches where the system or another program has its own identifier for it.
    string(APPEND document_types "${start}
      <key>LSHandlerRank</key><string>Alternate</string>
      <key>CFBundleTypeExtensions</key>${extensions}
    </dict>")
    if(NOT role STREQUAL offer)
        string(APPEND document_types "${start}
      <key>LSHandlerRank</key><string>Default</string>
      <key>LSItemContentTypes</key><array><string>org.tensorloupe.${id}</string></array>
    </dict>")
        string(APPEND type_declarations "
    <dict>
      <key>UTTypeIdentifier</key><string>org.tensorloupe.${id}</string>
      <key>UTTypeDescription</key><string>${description}</string>
      <key>UTTypeConformsTo</key><array><string>${parent}</string><string>public.content</string></array>
      <key>UTTypeTagSpecification</key><dict><key>public.filename-extension</key>${extensions}</dict>
    </dict>")
    endif()
    return(PROPAGATE document_types type_declarations)
endfunction()

function(loupe_write_info_plist path)
    set(document_types "")
    set(type_declarations "")
    loupe_file_types(loupe_plist_file_type)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/Info.plist.in ${path} @ONLY)
endfunction()
