# The fuzz targets use these games too.
add_library(hive STATIC fleet.cpp hive.cpp lobby.cpp)
target_include_directories(hive PUBLIC .)
target_link_libraries(hive PUBLIC orrery_server)
target_compile_options(hive PRIVATE -O0)

file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
orrery_add_tests(server_tests ${sources})
target_link_libraries(server_tests PRIVATE hive allocation_counter value_trees)
target_include_directories(server_tests PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(server_tests PRIVATE MILLION_PLUGIN="$<TARGET_FILE:million>")
add_dependencies(server_tests million)

# The code under test is in the library, so these are built the quickest way.
target_compile_options(server_tests PRIVATE -O0)
set_target_properties(server_tests PROPERTIES UNITY_BUILD ON)

add_subdirectory(cluster)
add_subdirectory(worlds)
