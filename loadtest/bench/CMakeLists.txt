# Loads a built plugin into an App with no daemon. The plugins' tests use it too.
add_library(orrery_plugin_file INTERFACE)
target_include_directories(orrery_plugin_file INTERFACE .. ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(orrery_plugin_file INTERFACE orrery::ecs ${CMAKE_DL_LIBS})

find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# The yardsticks get their compiler flags from orrery::ecs, as the plugins do.
add_executable(orrery-bench
  despawn.cpp main.cpp million.cpp recovery.cpp simulation.cpp skirmish.cpp table.cpp
  through_daemon.cpp yardstick/limit.cpp yardstick/structs.cpp yardstick/yardstick.cpp)
target_link_libraries(orrery-bench PRIVATE orrery_client orrery_load_checks orrery_plugin_file
  PkgConfig::zstd)
add_dependencies(orrery-bench million orreryd skirmish)
