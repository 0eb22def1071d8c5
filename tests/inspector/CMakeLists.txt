foreach(plugin hoard oddities)
  orrery_add_plugin(${plugin} ${plugin}.cpp)
  set_target_properties(${plugin} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_options(${plugin} PRIVATE -O0)
endforeach()

find_program(ORRERY_TEST_CHROMIUM NAMES chromium-headless-shell chromium)
find_program(ORRERY_TEST_NODE node)
if(NOT ORRERY_TEST_CHROMIUM OR NOT ORRERY_TEST_NODE)
  set(name "Chromium and Node.js are installed")
  add_test(NAME ${name} COMMAND sh -c "test -z \"$REQUIRE_TEST_TOOLS\" && exit 77")
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
  return()
endif()

add_test(NAME "inspector: its test tools install" COMMAND npm run --silent ready
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties("inspector: its test tools install" PROPERTIES FIXTURES_SETUP inspector_tools)

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.test.js)
# A sanitizer sees only the C++ side, which these cover.
if(ORRERY_SANITIZE)
  set(suites large_values.test.js map.test.js server.test.js)
endif()
orrery_add_node_tests(inspector_tools ${suites})
