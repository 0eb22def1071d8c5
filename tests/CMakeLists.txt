# Version 2 or 3, as catch.hpp explains.
find_package(Catch2 REQUIRED)
include(Catch)

# orrery_add_tests(NAME SOURCES...) builds a Catch2 program and gives each of its cases to CTest.
function(orrery_add_tests name)
  add_executable(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE Catch2::Catch2WithMain)
  # Merged, because parsing Catch2 and the library for each file takes longer than the tests run.
  set_target_properties(${name} PROPERTIES
    UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
  catch_discover_tests(${name} PROPERTIES TIMEOUT 300)
endfunction()

# orrery_add_node_tests(FIXTURES SUITES...) gives each of this folder's Node.js suites to CTest, as
# "FOLDER: SUITE". They run after the list of CTest fixtures.
function(orrery_add_node_tests fixtures)
  get_filename_component(folder ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  foreach(suite IN LISTS ARGN)
    add_test(NAME "${folder}: ${suite}" COMMAND ${ORRERY_TEST_NODE} ${suite}
      WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties("${folder}: ${suite}" PROPERTIES
      FIXTURES_REQUIRED "${fixtures}" ENVIRONMENT BUILD_DIR=${PROJECT_BINARY_DIR} TIMEOUT 300)
  endforeach()
endfunction()

add_subdirectory(ecs)

if(ORRERY_SERVER)
  add_subdirectory(plugins)
  add_subdirectory(server)
  add_subdirectory(link)
  add_subdirectory(loadtest)
  add_subdirectory(e2e)
  add_subdirectory(inspector)
  add_subdirectory(players)
  add_subdirectory(agones)
  add_subdirectory(outpost)
  add_subdirectory(cluster)
  add_subdirectory(worlds)
  add_subdirectory(package)
  add_subdirectory(starter)
  add_subdirectory(python)
  if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    add_subdirectory(fuzz)
  endif()
endif()
