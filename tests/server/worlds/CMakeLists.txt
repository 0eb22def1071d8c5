add_library(audited_traders STATIC audited_traders.cpp)
target_include_directories(audited_traders PUBLIC ${PROJECT_SOURCE_DIR}/plugins)
target_link_libraries(audited_traders PUBLIC hive)
target_compile_definitions(audited_traders PRIVATE TRADERS_PLUGIN="$<TARGET_FILE:traders>")
target_compile_options(audited_traders PRIVATE -O0)
add_dependencies(audited_traders traders)

# One program has both simulations, so that what they share is compiled once.
target_sources(cluster_simulation_tests PRIVATE exchange_test.cpp lost_history_test.cpp)
target_link_libraries(cluster_simulation_tests PRIVATE audited_traders)
