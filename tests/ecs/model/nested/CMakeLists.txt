# The server's tests use the trees too.
add_library(value_trees OBJECT tree.cpp random_migration.cpp random_trees.cpp)
target_include_directories(value_trees PUBLIC ../..)
target_link_libraries(value_trees PUBLIC orrery::ecs)
set_target_properties(value_trees PROPERTIES UNITY_BUILD ON)

# A program of its own, since it counts allocations.
orrery_add_tests(ecs_nested_tests nested_model.cpp nested_model_calls.cpp nested_model_ticks.cpp
  nested_test.cpp subject.cpp type_access.cpp)
target_link_libraries(ecs_nested_tests PRIVATE value_trees allocation_counter)
# Optimising these takes far longer than running them.
target_compile_options(value_trees PRIVATE -O0)
target_compile_options(ecs_nested_tests PRIVATE -O0)
