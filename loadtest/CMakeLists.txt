add_subdirectory(bench)
add_subdirectory(client)
add_subdirectory(load)
