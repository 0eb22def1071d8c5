# Where the daemon looks for a plugin that is given by name.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/orrery/plugins)

orrery_add_plugin(bank bank/bank.cpp)
orrery_add_plugin(million million/million.cpp)
orrery_add_plugin(million_players million/million_players.cpp)
orrery_add_plugin(traders traders/traders.cpp)

file(GLOB sources CONFIGURE_DEPENDS skirmish/*.cpp)
orrery_add_plugin(skirmish ${sources})
orrery_merge_sources(skirmish skirmish skirmish/*.cpp)

file(GLOB sources CONFIGURE_DEPENDS outpost/*.cpp)
orrery_add_plugin(outpost ${sources})
orrery_merge_sources(outpost outpost outpost/*.cpp)
