# A script that prints "EXTENSION ROLE" for each registered extension.
include(${CMAKE_CURRENT_LIST_DIR}/../FileTypes.cmake)

function(print_file_type id role description extensions)
    foreach(extension IN LISTS extensions)
        message(NOTICE "${extension} ${role}")
    endforeach()
endfunction()
loupe_file_types(print_file_type)
