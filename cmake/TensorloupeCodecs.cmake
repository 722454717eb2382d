# Defines Tensorloupe::codecs, the compression libraries, or lists those that are missing in LOUPE_MISSING_CODECS.
# It is installed too, since a program that links the static library links these as well.

# Each shared library delays every start.
option(LOUPE_STATIC_CODECS "Link the compression libraries statically where their static libraries are installed" ON)

function(loupe_find_codecs)
    set(libraries "")
    set(folders "")
    set(missing "")
    # Blosc comes before those that it calls. HDF5 loads the shared zlib and szip anyway.
    set(names blosc snappy zstd lz4 bz2 lzma lzf deflate z sz)
    set(headers blosc.h snappy-c.h zstd.h lz4.h bzlib.h lzma.h lzf.h libdeflate.h zlib.h szlib.h)
    foreach(name header IN ZIP_LISTS names headers)
        set(candidates ${name})
        if(LOUPE_STATIC_CODECS AND NOT name MATCHES "^s?z$")
            list(PREPEND candidates ${CMAKE_STATIC_LIBRARY_PREFIX}${name}${CMAKE_STATIC_LIBRARY_SUFFIX})
        endif()
        find_library(LOUPE_${name}_LIBRARY NAMES ${candidates})
        find_path(LOUPE_${name}_INCLUDE_DIR ${header})
        find_path(LOUPE_${name}_INCLUDE_DIR lib${name}/${header})
        if(LOUPE_${name}_LIBRARY AND LOUPE_${name}_INCLUDE_DIR)
            list(APPEND libraries ${LOUPE_${name}_LIBRARY})
            list(APPEND folders ${LOUPE_${name}_INCLUDE_DIR})
        else()
            list(APPEND missing ${name})
        endif()
    endforeach()
    set(LOUPE_MISSING_CODECS "${missing}" PARENT_SCOPE)
    if(NOT missing AND NOT TARGET Tensorloupe::codecs)
        list(REMOVE_DUPLICATES folders)
        add_library(Tensorloupe::codecs INTERFACE IMPORTED GLOBAL)
        target_link_libraries(Tensorloupe::codecs INTERFACE ${libraries})
        target_include_directories(Tensorloupe::codecs INTERFACE ${folders})
    endif()
endfunction()

# vcpkg's files have other names, and only its packages know the definitions that a static library needs.
function(loupe_find_vcpkg_codecs)
    foreach(package ZLIB BZip2 LibLZMA)
        find_package(${package} REQUIRED GLOBAL)
    endforeach()
    foreach(package Snappy zstd lz4 libdeflate libaec unofficial-liblzf)
        find_package(${package} CONFIG REQUIRED GLOBAL)
    endforeach()
    find_library(LOUPE_blosc_LIBRARY NAMES blosc libblosc REQUIRED)
    add_library(Tensorloupe::codecs INTERFACE IMPORTED GLOBAL)
    target_link_libraries(Tensorloupe::codecs INTERFACE ${LOUPE_blosc_LIBRARY} Snappy::snappy zstd::libzstd lz4::lz4
        BZip2::BZip2 LibLZMA::LibLZMA unofficial::liblzf::liblzf ZLIB::ZLIB libaec::sz
        $<TARGET_NAME_IF_EXISTS:libdeflate::libdeflate_static> $<TARGET_NAME_IF_EXISTS:libdeflate::libdeflate_shared>)
endfunction()

if(NOT VCPKG_TOOLCHAIN)
    loupe_find_codecs()
elseif(NOT TARGET Tensorloupe::codecs)
    loupe_find_vcpkg_codecs()
endif()
