cmake_minimum_required(VERSION 3.25)
project(rockets CXX)

find_package(orrery 0.1 REQUIRED)
orrery_add_plugin(rockets rockets.cpp)

add_executable(rockets_test rockets_test.cpp)
target_link_libraries(rockets_test PRIVATE orrery::ecs)
