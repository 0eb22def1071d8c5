# What orrery-load and the end-to-end tests share: starting a daemon, and calling it.
add_library(orrery_client STATIC client.cpp local_daemon.cpp process.cpp)
target_include_directories(orrery_client PUBLIC ..)
target_link_libraries(orrery_client PUBLIC orrery_grpc)
