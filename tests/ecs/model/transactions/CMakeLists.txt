orrery_add_tests(ecs_transaction_model_tests components.cpp listener.cpp naive_world.cpp referee.cpp
  script.cpp script_loops.cpp subject.cpp systems.cpp transaction_model_test.cpp)
target_include_directories(ecs_transaction_model_tests PRIVATE ../..)
target_link_libraries(ecs_transaction_model_tests PRIVATE orrery::ecs)
# Optimising these takes far longer than running them.
target_compile_options(ecs_transaction_model_tests PRIVATE -O0)
set_target_properties(ecs_transaction_model_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 0)
