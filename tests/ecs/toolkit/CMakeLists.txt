file(GLOB sources CONFIGURE_DEPENDS *.cpp)
orrery_add_tests(toolkit_tests ${sources})
target_link_libraries(toolkit_tests PRIVATE allocation_counter orrery::ecs)
