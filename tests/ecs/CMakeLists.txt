add_library(allocation_counter OBJECT allocation_counter.cpp)
target_include_directories(allocation_counter INTERFACE .)

add_subdirectory(toolkit)
