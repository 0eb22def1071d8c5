find_package(absl REQUIRED)

# The judging parts need no daemon, and have tests of their own.
add_library(orrery_load_checks STATIC audit.cpp report.cpp view_copy.cpp)
target_include_directories(orrery_load_checks PUBLIC ..)
target_link_libraries(orrery_load_checks PUBLIC absl::flat_hash_map orrery_proto)

add_executable(orrery-load churn.cpp gateway.cpp gateways.cpp main.cpp run.cpp tick_watcher.cpp)
target_link_libraries(orrery-load PRIVATE orrery_client orrery_load_checks)
