add_subdirectory(toolkit)
