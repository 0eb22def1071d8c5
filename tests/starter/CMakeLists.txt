# Only a release is installed. tests/inspector reports a missing Chromium or Node.js.
if(ORRERY_SANITIZE OR NOT CMAKE_BUILD_TYPE STREQUAL Release OR NOT PROJECT_IS_TOP_LEVEL
    OR NOT ORRERY_TEST_CHROMIUM OR NOT ORRERY_TEST_NODE)
  return()
endif()

orrery_add_node_tests("inspector_tools;players_client" starter.test.js)
