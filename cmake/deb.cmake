# The Debian package of what install.cmake lists. scripts/package builds it.

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_CONTACT "The Orrery authors" CACHE STRING "The Maintainer field of the .deb")
set(CPACK_PACKAGE_DESCRIPTION
  "Orrery runs game logic, written in C++ as plugins, at a fixed rate over
millions of entities, and serves the world over gRPC, and to players over
WebSocket.

This package holds the daemon, its command-line client and load generator,
example games, the protos, and what it takes to build a plugin.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "cmake (>= 3.25), g++ (>= 4:12), make")

# With this, a package that links the library comes to depend on this release or a later one.
get_target_property(abi_version orrery_ecs SOVERSION)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_BINARY_DIR}/installed/shlibs)
file(WRITE ${CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA}
  "liborrery_ecs ${abi_version} orrery (>= ${PROJECT_VERSION})\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)

include(CPack)
