find_package(absl REQUIRED)

# The judging parts need no daemon, and have tests of their own.
set(checks audit.cpp census.cpp ledger.cpp player_copy.cpp report.cpp view_copy.cpp)
add_library(orrery_load_checks STATIC ${checks})
target_include_directories(orrery_load_checks PUBLIC ..)
target_link_libraries(orrery_load_checks PUBLIC absl::flat_hash_map orrery_proto)
orrery_merge_sources(orrery_load_checks checks *.cpp)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp)
list(REMOVE_ITEM sources ${checks} main.cpp)
add_executable(orrery-load ${sources} main.cpp)
target_link_libraries(orrery-load PRIVATE orrery_client orrery_load_checks)
orrery_merge_sources(orrery-load scenarios ${sources})
orrery_merge_sources(orrery-load command_line main.cpp OPTIMISE 0)
orrery_skip_sanitizer_checks(orrery-load)
