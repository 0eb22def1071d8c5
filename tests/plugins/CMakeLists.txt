orrery_add_plugin(rockets ${PROJECT_SOURCE_DIR}/examples/plugin/rockets.cpp)
orrery_add_plugin(survival ${PROJECT_SOURCE_DIR}/loadtest/compile/survival.cpp)

add_executable(rockets_test ${PROJECT_SOURCE_DIR}/examples/plugin/rockets_test.cpp)
target_link_libraries(rockets_test PRIVATE orrery::ecs)
target_compile_options(rockets_test PRIVATE -O0)
add_test(NAME "the tutorial's test passes" COMMAND rockets_test)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
orrery_add_tests(plugin_tests ${sources})
target_link_libraries(plugin_tests PRIVATE allocation_counter orrery_client orrery_plugin_file)
target_compile_definitions(plugin_tests PRIVATE
  MILLION_FILE="$<TARGET_FILE:million>"
  OUTPOST_FILE="$<TARGET_FILE:outpost>"
  SKIRMISH_FILE="$<TARGET_FILE:skirmish>"
  ROCKETS_FILE="$<TARGET_FILE:rockets>"
  SURVIVAL_FILE="$<TARGET_FILE:survival>"
  ORRERYCTL_FILE="$<TARGET_FILE:orreryctl>"
  ORRERYD_FILE="$<TARGET_FILE:orreryd>"
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
add_dependencies(plugin_tests million orreryctl orreryd outpost rockets skirmish survival)

# It fails if the plugin, in process or in the daemon, disagrees with the yardsticks. Times are not
# judged.
if(TARGET orrery-bench)
  add_test(NAME "every benchmark runs, and million agrees with its yardsticks"
    COMMAND orrery-bench --entities 9973 --units 1000 --rounds 2 --ticks 5)
endif()
