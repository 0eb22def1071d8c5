orrery_add_plugin(guild guild.cpp)
target_compile_options(guild PRIVATE -O0)

orrery_add_tests(harness_tests determinism_test.cpp test_game_test.cpp)
target_link_libraries(harness_tests PRIVATE orrery::ecs)
target_compile_definitions(harness_tests PRIVATE
  GUILD_FILE="$<TARGET_FILE:guild>"
  LIBRARY_FILE="$<TARGET_FILE:orrery_ecs>")
# g++ takes a merged file for a header, and warns of its unnamed namespaces.
target_compile_options(harness_tests PRIVATE -O0 $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
add_dependencies(harness_tests guild)
