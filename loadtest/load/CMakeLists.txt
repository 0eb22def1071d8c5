# The judging parts need no daemon, and have tests of their own.
add_library(orrery_load_checks STATIC audit.cpp report.cpp)
target_include_directories(orrery_load_checks PUBLIC ..)

add_executable(orrery-load churn.cpp main.cpp run.cpp tick_watcher.cpp)
target_link_libraries(orrery-load PRIVATE orrery_client orrery_load_checks)
