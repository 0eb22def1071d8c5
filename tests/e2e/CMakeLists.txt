file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# These mostly run Prometheus and the example clients, which a sanitizer does not see.
if(ORRERY_SANITIZE)
  list(FILTER sources EXCLUDE REGEX "/(examples|monitoring)_test\\.cpp$")
endif()
add_executable(e2e_tests ${sources})
target_link_libraries(e2e_tests PRIVATE orrery_client Catch2::Catch2WithMain)
add_dependencies(e2e_tests orreryctl orreryd orrery-load bank million million_players skirmish
  traders)

set(plugin_dir ${CMAKE_CURRENT_BINARY_DIR}/plugins)
file(GLOB plugin_sources CONFIGURE_DEPENDS plugins/*.cpp)
foreach(source IN LISTS plugin_sources)
  cmake_path(GET source STEM name)
  orrery_add_plugin(e2e_${name} ${source})
  set_target_properties(e2e_${name} PROPERTIES
    OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${plugin_dir})
  target_compile_options(e2e_${name} PRIVATE -O0)
  add_dependencies(e2e_tests e2e_${name})
endforeach()
# Its faults must reach the daemon, and not a sanitizer.
target_compile_options(e2e_hazards PRIVATE -fno-sanitize=all)
# As a plugin is built without orrery_add_plugin.
set_target_properties(e2e_ledger1 e2e_ledger2 PROPERTIES
  CXX_VISIBILITY_PRESET default VISIBILITY_INLINES_HIDDEN OFF COMPILE_OPTIONS -O0)
# The same code as `payroll`, linked to a library with no soname that it finds by $ORIGIN.
add_library(e2e_bonus MODULE plugins/libraries/bonus.cpp)
orrery_add_plugin(e2e_payroll_linked $<TARGET_OBJECTS:e2e_payroll>)
foreach(name IN ITEMS bonus payroll_linked)
  set_target_properties(e2e_${name} PROPERTIES
    PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${plugin_dir} LINKER_LANGUAGE CXX)
endforeach()
set_target_properties(e2e_payroll_linked PROPERTIES
  BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH $ORIGIN)
target_link_libraries(e2e_payroll_linked PRIVATE -L${plugin_dir} -Wl,--no-as-needed -l:bonus.so)
add_dependencies(e2e_payroll_linked e2e_bonus e2e_payroll)
add_dependencies(e2e_tests e2e_payroll_linked)

target_compile_definitions(e2e_tests PRIVATE
  ORRERYCTL="$<TARGET_FILE:orreryctl>"
  ORRERYD="$<TARGET_FILE:orreryd>"
  ORRERY_LOAD="$<TARGET_FILE:orrery-load>"
  ORRERY_VERSION="${PROJECT_VERSION}"
  ECS_LIBRARY="$<TARGET_FILE:orrery_ecs>"
  SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  TEST_PLUGIN_DIR="${plugin_dir}")

# The daemon does the work, so the tests are built the quickest way: merged and unoptimised.
target_compile_options(e2e_tests PRIVATE -O0)
orrery_skip_sanitizer_checks(e2e_tests)
set_target_properties(e2e_tests PROPERTIES
  UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0 RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/bin)
catch_discover_tests(e2e_tests PROPERTIES TIMEOUT 300 SKIP_REGULAR_EXPRESSION "SKIPPED:")
