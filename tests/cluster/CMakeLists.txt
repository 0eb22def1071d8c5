# tests/players reports a missing Node.js.
if(NOT ORRERY_TEST_NODE)
  return()
endif()

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.test.js)
# Between them, these two take a member through every role, and close and reopen its node.
if(ORRERY_SANITIZE)
  set(suites history.test.js updates.test.js)
endif()
orrery_add_node_tests(players_client ${suites})
