# orrery_add_plugin(NAME SOURCES...) builds NAME.so, which `orreryd --plugin` loads.
function(orrery_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE orrery::ecs)
  # What `orreryctl dev` builds, so that a save waits for no test.
  if(NOT TARGET orrery_plugins)
    add_custom_target(orrery_plugins)
  endif()
  add_dependencies(orrery_plugins ${name})
  # A plugin exports its entry point alone, so that its statics are its own and go away with it.
  set_target_properties(${name} PROPERTIES
    PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
  # With no build type CMake optimises nothing, and unoptimised systems are many times slower. The
  # flag comes first, so that a level among the project's own options prevails.
  if(NOT CMAKE_CXX_FLAGS MATCHES "(^| )-O")
    target_compile_options(${name} BEFORE PRIVATE $<$<CONFIG:>:-O3>)
  endif()
  # Parsing the headers takes a quarter of a rebuild. A compiler cache passes over whatever uses a
  # precompiled header, and Clang's tools cannot read that of another compiler.
  get_property(launch_rule GLOBAL PROPERTY RULE_LAUNCH_COMPILE)
  file(REAL_PATH "${CMAKE_CXX_COMPILER}" compiler)
  if(NOT (CMAKE_CXX_COMPILER_LAUNCHER OR launch_rule OR compiler MATCHES "ccache$"
      OR CMAKE_CXX_CLANG_TIDY OR CMAKE_EXPORT_COMPILE_COMMANDS))
    target_precompile_headers(${name} PRIVATE
      "$<$<COMPILE_LANGUAGE:CXX>:<orrery/orrery.hpp$<ANGLE-R>>")
  endif()
endfunction()
