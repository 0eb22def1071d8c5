find_package(absl REQUIRED)

# What orreryctl, orrery-load and the tests share: calling a daemon, and starting one.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(orrery_client STATIC ${sources})
target_include_directories(orrery_client PUBLIC ..)
target_link_libraries(orrery_client PUBLIC orrery_grpc PRIVATE absl::strings)
orrery_merge_sources(orrery_client client *.cpp OPTIMISE 1)
