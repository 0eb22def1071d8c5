# orrery_add_plugin(NAME SOURCES...) builds NAME.so, which `orreryd --plugin` loads.
function(orrery_add_plugin name)
  add_library(${name} MODULE ${ARGN})
  target_link_libraries(${name} PRIVATE orrery::ecs)
  # A plugin exports its entry point alone, so that its statics are its own and go away with it.
  set_target_properties(${name} PROPERTIES
    PREFIX "" CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  target_compile_options(${name} PRIVATE $<$<CXX_COMPILER_ID:GNU>:-fno-gnu-unique>)
endfunction()
