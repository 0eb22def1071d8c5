add_library(allocation_counter OBJECT allocation_counter.cpp)
target_include_directories(allocation_counter INTERFACE .)

add_library(busy_game OBJECT busy_game.cpp)
target_include_directories(busy_game PUBLIC .)
target_link_libraries(busy_game PUBLIC orrery::ecs)
# Optimising these tests takes far longer than running them. Those that need an optimiser are in
# compiler/.
target_compile_options(busy_game PUBLIC -O0)

file(GLOB sources CONFIGURE_DEPENDS
  image/*.cpp jobs/*.cpp model/*.cpp query/*.cpp schedule/*.cpp schema/*.cpp storage/*.cpp
  world/*.cpp)
orrery_add_tests(ecs_tests ${sources})
target_include_directories(ecs_tests PRIVATE ${PROJECT_SOURCE_DIR}/ecs/src)
target_link_libraries(ecs_tests PRIVATE busy_game)
set_target_properties(ecs_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 21)

# Apart, so that the rest keep ASan's own operator new, which checks each delete against it.
orrery_add_tests(ecs_memory_tests memory/steady_state_test.cpp)
target_link_libraries(ecs_memory_tests PRIVATE busy_game allocation_counter)

# The sanitizers do not run under the emulator.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT ORRERY_PORTABLE AND NOT ORRERY_SANITIZE)
  set(name "a CPU without AVX2 gets a message in place of a crash")
  add_test(NAME ${name} COMMAND qemu-x86_64 -cpu Nehalem $<TARGET_FILE:ecs_memory_tests>)
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "needs a CPU with AVX2")
endif()

add_subdirectory(compiler)
add_subdirectory(model/nested)
add_subdirectory(model/transactions)
add_subdirectory(testing)
add_subdirectory(toolkit)
add_subdirectory(transactions)
