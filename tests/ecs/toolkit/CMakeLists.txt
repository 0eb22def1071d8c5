orrery_add_tests(toolkit_tests
  math_test.cpp nearby_test.cpp random_test.cpp spatial_index_test.cpp)
target_link_libraries(toolkit_tests PRIVATE allocation_counter orrery::ecs)
