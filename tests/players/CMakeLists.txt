orrery_add_plugin(playground
  playground/awkward_names.cpp playground/playground.cpp playground/stir.cpp)
orrery_add_plugin(masquerade masquerade.cpp)

# The manual's first example is built as it stands, so that it cannot rot.
set(page ${PROJECT_SOURCE_DIR}/docs/players.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} text)
string(REGEX MATCH "```cpp\n([^`]*)```" text "${text}")
file(CONFIGURE OUTPUT hello.cpp CONTENT "${CMAKE_MATCH_1}" @ONLY)
orrery_add_plugin(hello ${CMAKE_CURRENT_BINARY_DIR}/hello.cpp)
set_target_properties(hello PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

set_target_properties(playground PROPERTIES UNITY_BUILD ON)
foreach(plugin hello masquerade playground)
  set_target_properties(${plugin} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${plugin} PRIVATE -O0)
endforeach()

find_program(ORRERY_TEST_NODE node)
if(NOT ORRERY_TEST_NODE)
  set(name "Node.js is installed")
  add_test(NAME ${name} COMMAND sh -c "test -z \"$REQUIRE_TEST_TOOLS\" && exit 77")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

add_test(NAME "players: the client builds" COMMAND npm run --silent ready
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties("players: the client builds" PROPERTIES FIXTURES_SETUP players_client)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.test.js)
# A sanitizer sees only the C++ side, which these barely use.
if(ORRERY_SANITIZE)
  list(REMOVE_ITEM suites package.test.js redirection.test.js reconnection.test.js smoothing.test.js)
endif()
orrery_add_node_tests(players_client ${suites})
