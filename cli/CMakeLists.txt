find_package(absl REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED)

add_subdirectory(inspector)

file(GLOB sources CONFIGURE_DEPENDS *.cpp commands/*.cpp project/*.cpp syntax/*.cpp terminal/*.cpp)
add_executable(orreryctl ${sources})
target_link_libraries(orreryctl PRIVATE
  orrery_client orrery_inspector absl::strings CLI11::CLI11 fmt::fmt nlohmann_json::nlohmann_json OpenSSL::Crypto)
# It takes only inline headers of the library, so that it runs on any CPU.
target_include_directories(orreryctl PRIVATE ${PROJECT_SOURCE_DIR}/ecs/include)
target_compile_definitions(orreryctl PRIVATE ORRERY_VERSION="${PROJECT_VERSION}")

# Merged, protobuf's headers are read once. The files with CLI11, cpp-jwt and JSON stay apart, and
# are not worth optimising.
set_target_properties(orreryctl PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
target_compile_options(orreryctl PRIVATE $<$<CONFIG:Release>:-O1>)
set_source_files_properties(command_line.cpp typescript_emitter.cpp signing_key.cpp PROPERTIES
  COMPILE_OPTIONS -O0 SKIP_UNITY_BUILD_INCLUSION ON)
