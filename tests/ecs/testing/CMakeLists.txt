orrery_add_plugin(guild guild.cpp)
target_compile_options(guild PRIVATE -O0)

orrery_add_tests(harness_tests determinism_test.cpp test_game_test.cpp worlds_test.cpp)
target_link_libraries(harness_tests PRIVATE orrery::ecs)
target_compile_definitions(harness_tests PRIVATE
  GUILD_FILE="$<TARGET_FILE:guild>"
  LIBRARY_FILE="$<TARGET_FILE:orrery_ecs>")
# g++ takes a merged file for a header, and warns of its unnamed namespaces.
target_compile_options(harness_tests PRIVATE -O0 $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
add_dependencies(harness_tests guild)

# The game of worlds_test.cpp is cut from the manual, so that its examples cannot rot.
set(page ${PROJECT_SOURCE_DIR}/docs/scaling-out.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
set(types "")
set(calls "")
while(text MATCHES "```cpp\n([^`]*)```(.*)")
  set(example "${CMAKE_MATCH_1}")
  set(text "${CMAKE_MATCH_2}")
  if(example MATCHES "ORRERY_")
    string(APPEND types "${example}")
  elseif(example MATCHES "^Worlds\\(app\\)")
    string(APPEND calls "${example}")
  endif()
endwhile()
file(CONFIGURE OUTPUT manual/scaling_out.inc CONTENT "${types}void build(App& app) {\n${calls}}\n" @ONLY)
target_include_directories(harness_tests SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/manual)
