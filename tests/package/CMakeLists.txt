add_executable(package_tests deb_test.cpp fetch_content_test.cpp install_test.cpp)
target_link_libraries(package_tests PRIVATE orrery_client Catch2::Catch2WithMain)
target_include_directories(package_tests PRIVATE ${PROJECT_SOURCE_DIR}/ecs/include)
target_compile_definitions(package_tests PRIVATE
  BUILD_FOLDER="${PROJECT_BINARY_DIR}"
  SOURCE_FOLDER="${PROJECT_SOURCE_DIR}"
  COMPILER="${CMAKE_CXX_COMPILER}"
  ORRERY_VERSION="${PROJECT_VERSION}")
add_dependencies(package_tests bank million million_players orreryctl orreryd orrery-load outpost
  skirmish traders)

# Other programs do the work, so the tests are built the quickest way: merged and unoptimised.
target_compile_options(package_tests PRIVATE -O0)
set_target_properties(package_tests PROPERTIES
  UNITY_BUILD ON RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)

# Only a release is packaged. The other presets keep the target, for clang-tidy.
if(CMAKE_BUILD_TYPE STREQUAL Release AND PROJECT_IS_TOP_LEVEL AND NOT ORRERY_SANITIZE)
  catch_discover_tests(package_tests PROPERTIES
    TIMEOUT 600 SKIP_REGULAR_EXPRESSION "SKIPPED:" FIXTURES_REQUIRED outpost_page)
else()
  set_target_properties(package_tests PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
