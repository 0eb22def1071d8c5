cmake_minimum_required(VERSION 3.25)
project(starter CXX)

find_package(orrery 0.1 REQUIRED)
orrery_add_plugin(game game.cpp)

enable_testing()
add_executable(game_test game_test.cpp)
target_link_libraries(game_test PRIVATE orrery::ecs)
target_compile_definitions(game_test PRIVATE PLUGIN_FILE="$<TARGET_FILE:game>")
add_test(NAME game COMMAND game_test)
