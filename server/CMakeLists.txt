find_package(absl REQUIRED)
find_package(Boost 1.81 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(spdlog REQUIRED)
find_package(tomlplusplus REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET prometheus-cpp-core)
pkg_check_modules(curl REQUIRED IMPORTED_TARGET libcurl>=7.87)
pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(microhttpd REQUIRED IMPORTED_TARGET libmicrohttpd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# The messages that a data directory holds.
add_custom_command(
  OUTPUT generated/stored.pb.cc generated/stored.pb.h
  COMMAND ${CMAKE_COMMAND} -E make_directory generated
  COMMAND protobuf::protoc -I ${CMAKE_CURRENT_SOURCE_DIR}/journal --cpp_out=generated stored.proto
  DEPENDS journal/stored.proto)
add_custom_target(orrery_stored_sources DEPENDS generated/stored.pb.cc)
add_dependencies(orrery_proto_sources orrery_stored_sources)
add_library(orrery_stored STATIC generated/stored.pb.cc)
target_include_directories(orrery_stored SYSTEM PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(orrery_stored PUBLIC protobuf::libprotobuf)
add_dependencies(orrery_stored orrery_stored_sources)
set_target_properties(orrery_stored PROPERTIES UNITY_BUILD OFF COMPILE_OPTIONS "-w;$<$<CONFIG:Release>:-O1>")

# All of the daemon but main(), so that tests can link it.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/main.cpp)
add_library(orrery_server STATIC ${sources})
target_include_directories(orrery_server PUBLIC .)
target_compile_definitions(orrery_server PRIVATE ORRERY_VERSION="${PROJECT_VERSION}")
target_link_libraries(orrery_server
  PUBLIC orrery::ecs orrery_proto fmt::fmt
  PRIVATE orrery_stored absl::flat_hash_map absl::status absl::strings CLI11::CLI11 gRPC::grpc++
          OpenSSL::SSL PkgConfig::dw PkgConfig::microhttpd PkgConfig::prometheus PkgConfig::xxhash
          PkgConfig::zstd spdlog::spdlog tomlplusplus::tomlplusplus Boost::headers
          nlohmann_json::nlohmann_json PkgConfig::curl ${CMAKE_DL_LIBS})

orrery_unity_groups(orrery_server base+journal+state node+players+views cluster+http)

# From the code that runs for every row to the code that runs once.
orrery_merge_sources(orrery_server interest views/broadphase_grid.cpp views/copy_search.cpp
  views/interest_manager.cpp views/nearest.cpp views/position_scan.cpp
  views/sharded_index.cpp views/sweep.cpp)
orrery_merge_sources(orrery_server reads views/capture*.cpp views/cop*.cpp views/matches.cpp
  views/row_picker.cpp views/table_copy.cpp)
orrery_merge_sources(orrery_server views views/*.cpp)
orrery_merge_sources(orrery_server frames players/*_records.cpp players/byte_edits.cpp
  players/frame_encoder.cpp players/replica_*.cpp players/shared_changes.cpp players/visibility.cpp)
orrery_merge_sources(orrery_server players players/*.cpp OPTIMISE 2)
orrery_merge_sources(orrery_server state state/*.cpp)
orrery_merge_sources(orrery_server streams grpc/*_source.cpp grpc/column_codec.cpp
  grpc/*_encoder.cpp)
orrery_merge_sources(orrery_server codecs
  grpc/*_codec.cpp grpc/request_parser.cpp base/text.cpp OPTIMISE 2)
orrery_merge_sources(orrery_server messaging messaging/*.cpp OPTIMISE 1)
orrery_merge_sources(orrery_server node node/*.cpp daemon.cpp OPTIMISE 1)
orrery_merge_sources(orrery_server journal journal/*.cpp OPTIMISE 1)
orrery_merge_sources(orrery_server handlers grpc/*_service.cpp grpc/dispatcher.cpp OPTIMISE 1)
orrery_merge_sources(orrery_server transport grpc/*.cpp OPTIMISE 1)
orrery_merge_sources(orrery_server player_access port/access/*.cpp OPTIMISE 0)
orrery_merge_sources(orrery_server port port/*.cpp OPTIMISE 1)
orrery_merge_sources(orrery_server base
  base/budget.cpp base/executor.cpp base/listener.cpp base/log.cpp base/metrics_exporter.cpp
  base/page_server.cpp base/status.cpp OPTIMISE 1)
orrery_merge_sources(orrery_server coordinators cluster/coordinators/*.cpp http/*.cpp OPTIMISE 0)
orrery_merge_sources(orrery_server agones agones/*.cpp OPTIMISE 0)
orrery_merge_sources(orrery_server cluster cluster/*.cpp cluster_thread.cpp OPTIMISE 1)
orrery_merge_sources(orrery_server settings base/*.cpp OPTIMISE 0)

add_executable(orreryd main.cpp)
target_link_libraries(orreryd PRIVATE orrery_server)
target_compile_options(orreryd PRIVATE $<$<CONFIG:Release>:-O1>)
# Workers allocate what an encoder frees, at which glibc's allocator is slow. A sanitizer
# brings its own.
if(NOT ORRERY_SANITIZE)
  pkg_check_modules(jemalloc REQUIRED IMPORTED_TARGET jemalloc)
  target_link_libraries(orreryd PRIVATE PkgConfig::jemalloc)
endif()
