set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${LOUPE_WERROR})

# The target `autogen` runs moc without compiling anything, which is all that clang-tidy needs.
set(CMAKE_GLOBAL_AUTOGEN_TARGET ON)
set(CMAKE_AUTOGEN_ORIGIN_DEPENDS OFF)

find_program(LOUPE_CCACHE ccache)
if(LOUPE_CCACHE AND NOT MSVC AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # With a base folder and one locale, checkouts in different places share their cached objects. The depend mode
    # spares a miss the preprocessor, and the inode cache spares every call hashing the precompiled header.
    set(CMAKE_CXX_COMPILER_LAUNCHER
        ${CMAKE_COMMAND} -E env LC_ALL=C LANG=C CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1
        CCACHE_DEPEND=1 CCACHE_INODECACHE=1
        CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime ${LOUPE_CCACHE})
    if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
        add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU>:-fpch-preprocess>)
    endif()
    if(LOUPE_WERROR AND UNIX)
        set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
        list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER ${PROJECT_SOURCE_DIR}/tools/fail-on-warning)
    endif()
endif()

# Parsing these is half of the time that most sources take. The lint preset goes without, and so finds missing includes.
set(LOUPE_STANDARD_HEADERS
    <algorithm> <array> <atomic> <bit> <chrono> <cmath> <complex> <condition_variable> <cstring> <deque> <filesystem>
    <functional> <future> <list> <map> <memory> <mutex> <numeric> <optional> <set> <span> <stop_token> <string>
    <thread> <unordered_map> <variant> <vector> <fmt/core.h>)

if(WIN32)
    add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00 _CRT_SECURE_NO_WARNINGS)
endif()

if(APPLE)
    include(CheckCXXSymbolExists)
    check_cxx_symbol_exists(__cpp_lib_jthread version LOUPE_HAS_JTHREAD)
    if(NOT LOUPE_HAS_JTHREAD)
        message(FATAL_ERROR "This standard library lacks std::jthread. Use Xcode 26 or later.")
    endif()
endif()

if(MSVC)
    # 4068 is about the pragmas for GCC, 4244 and 4267 about conversions that -Wall allows too.
    add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:/W3;/utf-8;/bigobj;/Zc:preprocessor;/wd4068;/wd4244;/wd4267>")
    add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:/permissive-;/Zc:__cplusplus>")
    add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=/utf-8,/bigobj,/Zc:preprocessor>")
    # The parsers' limits on nesting count on the stack that a thread has on Linux.
    add_link_options(/STACK:8388608)
else()
    add_compile_options(-Wall -Wextra -Wshadow -Wnon-virtual-dtor -Woverloaded-virtual -Wno-missing-field-initializers)
    add_compile_options($<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:-fno-semantic-interposition>)
endif()

# g++ 12 reports overlaps that do not exist in std::string's operator+ (GCC bug 105329).
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-Wno-restrict)
endif()

# g++ 13 takes every reference that a temporary handle returns, such as Device's backend(), for a dangling one.
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
    add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>)
endif()

if(LOUPE_SANITIZE)
    add_compile_options(-fsanitize=${LOUPE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
    add_link_options(-fsanitize=${LOUPE_SANITIZE})
endif()

# Under AddressSanitizer, g++ 12 takes a local std::stop_source for uninitialised in its own constructor.
function(loupe_allow_local_stop_source source)
    if(LOUPE_SANITIZE MATCHES "address" AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
        set_source_files_properties(${source} TARGET_DIRECTORY loupe_core PROPERTIES COMPILE_OPTIONS -Wno-maybe-uninitialized)
    endif()
endfunction()
