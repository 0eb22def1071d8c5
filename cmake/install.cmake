# What `cmake --install` and the .deb carry. No file names the prefix, so the tree can be moved.

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS orrery_ecs EXPORT orrery INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY ecs/include/orrery TYPE INCLUDE FILES_MATCHING PATTERN *.hpp)
install(DIRECTORY proto/orrery DESTINATION ${CMAKE_INSTALL_DATADIR}/orrery/proto
  FILES_MATCHING PATTERN *.proto)
# Debian's name for it, and the one file of that folder that its slim images keep.
install(FILES LICENSE TYPE DOC RENAME copyright)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/orrery)
write_basic_package_version_file(orrery-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT orrery NAMESPACE orrery:: FILE targets.cmake DESTINATION ${package_folder})
install(FILES cmake/orrery-config.cmake cmake/plugin.cmake
  ${PROJECT_BINARY_DIR}/orrery-config-version.cmake DESTINATION ${package_folder})

if(NOT ORRERY_SERVER)
  return()
endif()

set(programs orreryd orreryctl orrery-load)
file(RELATIVE_PATH to_library ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
set_property(TARGET ${programs} APPEND PROPERTY INSTALL_RPATH $ORIGIN/${to_library})
install(TARGETS ${programs})

# Where the daemon looks for a name. It does not follow the library's folder, so that one path
# serves every architecture and distribution.
cmake_path(SET plugin_folder NORMALIZE ${CMAKE_INSTALL_BINDIR}/../lib/orrery/plugins)
install(TARGETS bank million million_players outpost skirmish traders
  DESTINATION ${plugin_folder})

install(DIRECTORY examples/starter DESTINATION ${CMAKE_INSTALL_DATADIR}/orrery
  PATTERN build EXCLUDE PATTERN data EXCLUDE)

# The client and the page are there once scripts/build-web has run, which needs Node.js.
install(FILES clients/typescript/dist/orrery.js DESTINATION ${CMAKE_INSTALL_DATADIR}/orrery/client
  OPTIONAL)
set(outpost_folder ${CMAKE_INSTALL_DATADIR}/orrery/outpost)
install(FILES plugins/outpost/items.csv DESTINATION ${outpost_folder})
install(DIRECTORY plugins/outpost/page/dist/ DESTINATION ${outpost_folder}/page OPTIONAL)

foreach(name IN ITEMS orrery outpost outpost-north outpost-south skirmish)
  file(READ config/${name}.toml config)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS config/${name}.toml)
  # In a checkout, a world is kept beside its config. No daemon may write among installed files, so
  # there the line is only an example.
  string(REGEX REPLACE "\ndata_dir = [^\n]*" "\n# data_dir = \"/var/lib/orrery\"" config "${config}")
  string(REPLACE ../plugins/outpost ../outpost config "${config}")
  string(REPLACE /page/dist /page config "${config}")
  file(WRITE ${PROJECT_BINARY_DIR}/installed/${name}.toml "${config}")
  install(FILES ${PROJECT_BINARY_DIR}/installed/${name}.toml
    DESTINATION ${CMAKE_INSTALL_DATADIR}/orrery/config)
endforeach()
