find_package(Threads REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
# Shared, so that the daemon and its plugins run one copy of the core on one world.
add_library(orrery_ecs SHARED ${sources})
add_library(orrery::ecs ALIAS orrery_ecs)
target_include_directories(orrery_ecs
  PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> PRIVATE src)
if(NOT PROJECT_IS_TOP_LEVEL)
  # As when they are installed, the headers are not held to the parent project's warnings.
  set_target_properties(orrery_ecs PROPERTIES SYSTEM ON)
endif()
target_compile_features(orrery_ecs PUBLIC cxx_std_20)
target_link_libraries(orrery_ecs PUBLIC Threads::Threads PRIVATE ${CMAKE_DL_LIBS})
target_compile_options(orrery_ecs PRIVATE -fno-semantic-interposition)
# Pairing neighbouring stores into vectors only slows these short runs of pointer work.
set_source_files_properties(src/world/fast_path.cpp PROPERTIES COMPILE_OPTIONS -fno-tree-slp-vectorize)
target_link_options(orrery_ecs PRIVATE -Wl,-Bsymbolic-functions)

# The soname carries the SDK's ABI version, so that plugins and programs outlive any release that
# keeps it.
file(READ include/orrery/plugin.hpp plugin_header)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/orrery/plugin.hpp)
if(NOT plugin_header MATCHES "abi_version = ([0-9]+)")
  message(FATAL_ERROR "orrery/plugin.hpp gives no abi_version, which the soname needs")
endif()
set_target_properties(orrery_ecs PROPERTIES SOVERSION ${CMAKE_MATCH_1} EXPORT_NAME ecs)

# Game code inherits these. Without fused multiply-adds, floats have the same bits on every CPU;
# the other flags let its loops vectorise, which g++ does at -O2 only with this cost model.
target_compile_options(orrery_ecs PUBLIC -ffp-contract=off -fno-trapping-math -fno-math-errno
  $<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT ORRERY_PORTABLE)
  target_compile_options(orrery_ecs PUBLIC -march=x86-64-v3)
endif()

set_target_properties(orrery_ecs PROPERTIES UNITY_BUILD_BATCH_SIZE 64)
# The files of jobs/ and toolkit/ include too little for merging to pay.
foreach(folder world schedule image storage query schema)
  orrery_merge_sources(orrery_ecs ${folder} src/${folder}/*.cpp)
endforeach()
orrery_merge_sources(orrery_ecs messages src/messages/*.cpp OPTIMISE 2)
orrery_merge_sources(orrery_ecs testing src/testing/*.cpp OPTIMISE 1)
