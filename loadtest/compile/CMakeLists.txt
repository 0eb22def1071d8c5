# A user's project, which scripts/time-compile builds against each of two installed SDKs.
cmake_minimum_required(VERSION 3.25)
project(survival CXX)

find_package(orrery REQUIRED)

orrery_add_plugin(survival survival.cpp)
foreach(tiles 4 1024)
  orrery_add_plugin(tiles_${tiles} tiles.cpp)
  target_compile_definitions(tiles_${tiles} PRIVATE TILES=${tiles})
endforeach()
