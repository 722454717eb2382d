# The platform layer, the saves above it and their tests, for Windows with MinGW. `./dev windows` builds and runs them.
cmake_minimum_required(VERSION 3.25)
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
project(TensorloupePlatform LANGUAGES CXX)

cmake_path(SET root NORMALIZE ${CMAKE_CURRENT_SOURCE_DIR}/../../..)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_COMPILE_WARNING_AS_ERROR ON)
add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers -Wa,-mbig-obj)
add_compile_definitions(NOMINMAX WIN32_LEAN_AND_MEAN _WIN32_WINNT=0x0A00 FMT_HEADER_ONLY)
add_link_options(-static)

# Only fmt may be seen of the host's headers.
find_path(fmt_parent fmt/core.h PATHS /usr/include REQUIRED)
file(COPY ${fmt_parent}/fmt DESTINATION include)

file(GLOB sources CONFIGURE_DEPENDS ${root}/core/io/*.cpp ${root}/core/io/save/*.cpp)
list(FILTER sources EXCLUDE REGEX "_posix.cpp$")
add_library(loupe_core STATIC ${sources} ${root}/core/jobs/machine.cpp ${root}/core/tensor/error.cpp)
target_include_directories(loupe_core PUBLIC ${root})
target_include_directories(loupe_core SYSTEM PUBLIC ${PROJECT_BINARY_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(loupe_core PUBLIC z advapi32 shell32)
target_precompile_headers(loupe_core PUBLIC
    <algorithm> <atomic> <chrono> <filesystem> <functional> <map> <mutex> <random> <set> <thread> <fmt/core.h>)

add_subdirectory(.. platform)
