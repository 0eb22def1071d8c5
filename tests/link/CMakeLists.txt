# The daemon's transport and the client, over real sockets, with no world behind them.
orrery_add_tests(link_tests link_test.cpp redirect_test.cpp ../e2e/programs.cpp)
target_link_libraries(link_tests PRIVATE orrery_server orrery_client)
target_compile_definitions(link_tests PRIVATE TEST_PLUGIN_DIR="")
target_compile_options(link_tests PRIVATE -O0)
