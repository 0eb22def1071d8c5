# Loads a built plugin into an App with no daemon. The plugins' tests use it too.
add_library(orrery_plugin_file INTERFACE)
target_include_directories(orrery_plugin_file INTERFACE .. ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(orrery_plugin_file INTERFACE orrery::ecs ${CMAKE_DL_LIBS})

# Times under a sanitizer mean nothing.
if(ORRERY_SANITIZE)
  return()
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# The yardsticks get their compiler flags from orrery::ecs, as the plugins do.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "_plugin\\.cpp$")
add_executable(orrery-bench ${sources})
target_link_libraries(orrery-bench PRIVATE orrery_client orrery_load_checks orrery_plugin_file
  PkgConfig::zstd)
add_dependencies(orrery-bench changes lists many_systems million orreryd skirmish)

orrery_add_plugin(changes speed/changes_plugin.cpp)
target_link_libraries(changes PRIVATE orrery_plugin_file)
orrery_add_plugin(many_systems speed/many_systems_plugin.cpp)
orrery_add_plugin(lists lists/lists_plugin.cpp)
target_link_libraries(lists PRIVATE orrery_plugin_file)

# Optional. Its header is looked for anew each time, so that it can be fetched after a first build.
find_path(entt_headers entt/entity/registry.hpp NO_CACHE
  HINTS ${PROJECT_SOURCE_DIR}/build/tools/conda/entt/include)
if(entt_headers)
  target_include_directories(orrery-bench SYSTEM PRIVATE ${entt_headers})
  target_compile_definitions(orrery-bench PRIVATE ORRERY_HAS_ENTT)
endif()

# Optional too. Neither Debian nor conda-forge has it, so it is used only where it is installed.
find_package(flecs CONFIG QUIET)
if(TARGET flecs::flecs_static)
  target_link_libraries(orrery-bench PRIVATE flecs::flecs_static)
  set_source_files_properties(shapes/flecs_games.cpp PROPERTIES COMPILE_DEFINITIONS ORRERY_HAS_FLECS)
endif()
