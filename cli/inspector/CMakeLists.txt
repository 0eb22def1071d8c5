find_package(absl REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(HTTPLIB REQUIRED IMPORTED_TARGET cpp-httplib)

# The page is embedded while configuring, so that linters find the source without a build.
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/page
  page/*.css page/*.html page/*.js page/*.svg)
set(page_entries "")
foreach(name IN LISTS page_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page/${name})
  file(READ page/${name} bytes HEX)
  string(REGEX REPLACE ".." "\\\\x\\0" bytes "${bytes}")
  string(APPEND page_entries "      {\"/${name}\", \"${bytes}\"},\n")
endforeach()
configure_file(page_files.cpp.in page_files.cpp @ONLY)

add_library(orrery_inspector STATIC
  api.cpp http_server.cpp inspector.cpp map_frame.cpp markers.cpp outline.cpp point_cloud.cpp
  point_cloud_cache.cpp read_values.cpp reconnecting_client.cpp region_fetch.cpp request_filter.cpp
  tick_feed.cpp view_copy.cpp watched_view.cpp watched_views.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
target_link_libraries(orrery_inspector
  PUBLIC orrery_client PRIVATE absl::strings OpenSSL::Crypto PkgConfig::HTTPLIB)

# Nearly all of the time to compile goes to headers, which merging parses once.
set_target_properties(orrery_inspector PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(orrery_inspector PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
