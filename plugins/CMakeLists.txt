# Where the daemon looks for a plugin that is given by name.
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/orrery/plugins)

orrery_add_plugin(million million/million.cpp)
orrery_add_plugin(skirmish
  skirmish/armies.cpp skirmish/combat.cpp skirmish/players.cpp skirmish/skirmish.cpp)
