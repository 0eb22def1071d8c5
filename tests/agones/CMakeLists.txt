orrery_add_plugin(duel duel.cpp)
set_target_properties(duel PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
target_compile_options(duel PRIVATE -O0)

# tests/players reports a missing Node.js.
if(ORRERY_TEST_NODE)
  orrery_add_node_tests(players_client agones.test.js)
endif()
