cmake_minimum_required(VERSION 3.25)
project(rockets CXX)

if(NOT TARGET orrery::ecs)
  add_subdirectory(${ORRERY_CHECKOUT} orrery)
endif()

orrery_add_plugin(rockets rockets.cpp)
