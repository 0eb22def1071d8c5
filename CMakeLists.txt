cmake_minimum_required(VERSION 3.25)
project(orrery VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Authoritative simulation server for games")

option(ORRERY_SERVER "Build the daemon and its clients, which need gRPC" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(ORRERY_PORTABLE "Build for any x86-64 CPU instead of AVX2; results keep their bits" OFF)
option(ORRERY_WERROR "Treat compiler warnings as errors" OFF)
set(ORRERY_SANITIZE "" CACHE STRING "A value for -fsanitize=, such as address,undefined")

include(cmake/compiler.cmake)
include(cmake/merge_sources.cmake)
include(cmake/plugin.cmake)

add_subdirectory(ecs)

if(ORRERY_SERVER)
  # gRPC's CMake package needs it.
  enable_language(C)
  add_subdirectory(plugins)
  add_subdirectory(proto)
  add_subdirectory(server)
  add_subdirectory(client)
  add_subdirectory(cli)
  add_subdirectory(loadtest)
  if(PROJECT_IS_TOP_LEVEL)
    # What scripts/run builds, and the package carries.
    add_custom_target(programs)
    add_dependencies(programs
      bank million million_players orrery-load orreryctl orreryd outpost skirmish traders)
  endif()
endif()

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
  if(ORRERY_SERVER)
    include(cmake/deb.cmake)
  endif()
endif()

if(ORRERY_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
