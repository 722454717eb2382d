add_library(loupe_web_server STATIC web_server.cpp)
target_link_libraries(loupe_web_server PUBLIC loupe_core)
target_compile_options(loupe_web_server PRIVATE ${test_options})
