file(GLOB sources CONFIGURE_DEPENDS *.cpp)
orrery_add_tests(server_tests ${sources})
target_link_libraries(server_tests PRIVATE orrery_server allocation_counter)
target_compile_definitions(server_tests PRIVATE MILLION_PLUGIN="$<TARGET_FILE:million>")
add_dependencies(server_tests million)

# The code under test is in the library, so these are built the quickest way.
target_compile_options(server_tests PRIVATE -O0)
set_target_properties(server_tests PROPERTIES UNITY_BUILD ON)
