foreach(version 1 2)
  orrery_add_plugin(couriers${version} couriers.cpp)
  set_target_properties(couriers${version} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  target_compile_definitions(couriers${version} PRIVATE COURIERS_VERSION=${version})
  target_compile_options(couriers${version} PRIVATE -O0)
endforeach()
set_target_properties(couriers1 PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

# tests/players reports a missing Node.js.
if(NOT ORRERY_TEST_NODE)
  return()
endif()

file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.test.js)
# This one opens and cuts links under load, and takes a daemon through every role to a clean stop.
if(ORRERY_SANITIZE)
  set(suites standbys.test.js)
endif()
orrery_add_node_tests(players_client ${suites})
