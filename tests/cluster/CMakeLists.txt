# tests/players reports a missing Node.js.
if(NOT ORRERY_TEST_NODE)
  return()
endif()

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.test.js)
# Between them, these two take a member through every role, and close and reopen its node.
if(ORRERY_SANITIZE)
  set(suites history.test.js updates.test.js)
endif()
foreach(suite IN LISTS suites)
  add_test(NAME "cluster: ${suite}" COMMAND ${ORRERY_TEST_NODE} ${suite}
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties("cluster: ${suite}" PROPERTIES
    FIXTURES_REQUIRED players_client ENVIRONMENT BUILD_DIR=${PROJECT_BINARY_DIR} TIMEOUT 300)
endforeach()
