# A sanitizer would see only the plugin, which tests/plugins covers. tests/inspector reports a
# missing Chromium or Node.js.
if(ORRERY_SANITIZE OR NOT CMAKE_BUILD_TYPE STREQUAL Release
    OR NOT ORRERY_TEST_CHROMIUM OR NOT ORRERY_TEST_NODE)
  return()
endif()

add_test(NAME "outpost: its page builds" COMMAND npm run --silent build
  WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/plugins/outpost/page)
set_tests_properties("outpost: its page builds" PROPERTIES
  FIXTURES_SETUP outpost_page FIXTURES_REQUIRED players_client)

orrery_add_node_tests("inspector_tools;outpost_page" browser.test.js failover.test.js gate.test.js
  page.test.js)
