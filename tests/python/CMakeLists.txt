# The work is in Python, of which a sanitizer or a debug build learns nothing.
if(NOT CMAKE_BUILD_TYPE STREQUAL Release OR ORRERY_SANITIZE)
  return()
endif()

add_test(NAME "python: install the wheel"
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install.sh ${CMAKE_CURRENT_BINARY_DIR})
set_tests_properties("python: install the wheel" PROPERTIES FIXTURES_SETUP python_wheel TIMEOUT 300)

add_test(NAME "python: the package"
  COMMAND ${CMAKE_CURRENT_BINARY_DIR}/venv/bin/python -m pytest -q -p no:cacheprovider
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
set_tests_properties("python: the package" PROPERTIES
  FIXTURES_REQUIRED python_wheel ENVIRONMENT BUILD_DIR=${PROJECT_BINARY_DIR} TIMEOUT 300)
