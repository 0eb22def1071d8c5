file(GLOB sources CONFIGURE_DEPENDS *.cpp)
orrery_add_tests(load_tests ${sources})
target_link_libraries(load_tests PRIVATE orrery_load_checks)
