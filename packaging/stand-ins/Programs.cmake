# Takes the place of app/CMakeLists.txt: the targets that are installed, made of almost nothing.
set(sources ${PROJECT_SOURCE_DIR}/packaging/stand-ins)

add_library(loupe_core STATIC ${sources}/library.c)
add_library(loupe_gpu STATIC ${sources}/library.c)
add_library(dependency SHARED ${sources}/library.c)
foreach(program tensorloupe tensorloupe-hdf5 tensorloupe-window)
    add_executable(${program} ${sources}/program.c)
    target_link_libraries(${program} PRIVATE dependency)
endforeach()
