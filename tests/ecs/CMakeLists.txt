add_library(allocation_counter OBJECT allocation_counter.cpp)
target_include_directories(allocation_counter INTERFACE .)

add_library(busy_game OBJECT busy_game.cpp)
target_include_directories(busy_game PUBLIC .)
target_link_libraries(busy_game PUBLIC orrery::ecs)
# Optimising these tests, or parsing the headers anew for each file, takes far longer than running
# them. The tests that need an optimiser are in compiler/.
target_compile_options(busy_game PUBLIC -O0)

file(GLOB sources CONFIGURE_DEPENDS
  image/*.cpp jobs/*.cpp model/*.cpp query/*.cpp schedule/*.cpp schema/*.cpp storage/*.cpp
  world/*.cpp)
orrery_add_tests(ecs_tests ${sources})
target_include_directories(ecs_tests PRIVATE ${PROJECT_SOURCE_DIR}/ecs/src)
target_link_libraries(ecs_tests PRIVATE busy_game)
set_target_properties(ecs_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 7)

# Apart, so that the rest keep ASan's own operator new, which checks each delete against it.
orrery_add_tests(ecs_memory_tests memory/steady_state_test.cpp)
target_link_libraries(ecs_memory_tests PRIVATE busy_game allocation_counter)

add_subdirectory(compiler)
add_subdirectory(toolkit)
