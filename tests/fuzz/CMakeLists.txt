add_library(loupe_fuzz_targets STATIC seeds.cpp targets.cpp)
target_link_libraries(loupe_fuzz_targets PUBLIC loupe_test_support)

loupe_test(replay LIBRARIES loupe_fuzz_targets)

# Without libFuzzer it is only compiled, so that it keeps up with the code.
add_library(loupe_libfuzzer_main OBJECT libfuzzer_main.cpp mutator.cpp)
target_link_libraries(loupe_libfuzzer_main PUBLIC loupe_fuzz_targets)
if(LOUPE_SANITIZE MATCHES "fuzzer")
    add_executable(fuzz_parsers)
    set_target_properties(fuzz_parsers PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
    target_link_libraries(fuzz_parsers PRIVATE loupe_libfuzzer_main)
    target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)
endif()
