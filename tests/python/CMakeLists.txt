function(has_numpy_and_pytest result python)
    execute_process(COMMAND ${python} -c "import numpy, pytest" RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
    if(NOT status EQUAL 0)
        set(${result} FALSE PARENT_SCOPE)
    endif()
endfunction()
# The system's comes first, as that is where `./dev` installs the packages.
find_program(LOUPE_PYTHON python3 HINTS /usr/bin VALIDATOR has_numpy_and_pytest)

foreach(folder python servers)
    if(LOUPE_PYTHON)
        add_test(NAME ${folder} COMMAND ${LOUPE_PYTHON} -B -m pytest -q -rs -p no:cacheprovider ${PROJECT_SOURCE_DIR}/tests/${folder})
        set_tests_properties(${folder} PROPERTIES
            ENVIRONMENT "TENSORLOUPE=$<TARGET_FILE:tensorloupe>;no_proxy=127.0.0.1,localhost")
    else()
        add_test(NAME ${folder} COMMAND ${CMAKE_COMMAND} -E echo "SKIPPED: there is no Python with NumPy and pytest")
    endif()
    # That is also how pytest ends when it has skipped every test.
    set_tests_properties(${folder} PROPERTIES SKIP_REGULAR_EXPRESSION "^SKIPPED: there;\n[0-9]+ skipped in")
endforeach()
