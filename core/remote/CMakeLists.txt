target_sources(loupe_core PRIVATE
    aws_settings.cpp
    concurrently.cpp
    curl_library.cpp
    download.cpp
    http.cpp
    hub_site.cpp
    location.cpp
    object.cpp
    s3_site.cpp
    transfer.cpp
    url.cpp
    web_site.cpp
)

# 7.86 is the first to sign every header that S3 wants signed.
find_package(CURL 7.86 REQUIRED GLOBAL)
if(VCPKG_TOOLCHAIN OR WIN32)
    target_link_libraries(loupe_core PRIVATE CURL::libcurl)
else()
    # Loading it and the thirty libraries that it needs would slow every start, so that waits for the first URL.
    set_source_files_properties(curl_library.cpp TARGET_DIRECTORY loupe_core PROPERTIES COMPILE_DEFINITIONS LOUPE_LOADS_CURL)
    target_include_directories(loupe_core SYSTEM PRIVATE ${CURL_INCLUDE_DIRS})
    target_link_libraries(loupe_core PRIVATE ${CMAKE_DL_LIBS})
endif()
