find_package(Protobuf REQUIRED)
find_package(gRPC CONFIG REQUIRED)

# orrery_proto holds the messages, and orrery_grpc the services, so that most code needs no gRPC.
set(out ${CMAKE_CURRENT_BINARY_DIR})
file(GLOB_RECURSE protos CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.proto)
# The services whose streams client/ opens. The daemon serves without generated stubs.
set(called orrery/v1/world.proto orrery/v1/control.proto)
list(TRANSFORM protos REPLACE "(.*)\\.proto" "${out}/\\1.pb.cc" OUTPUT_VARIABLE messages)
list(TRANSFORM called REPLACE "(.*)\\.proto" "${out}/\\1.grpc.pb.cc" OUTPUT_VARIABLE services)
list(TRANSFORM messages REPLACE "cc$" "h" OUTPUT_VARIABLE message_headers)
list(TRANSFORM services REPLACE "cc$" "h" OUTPUT_VARIABLE service_headers)

set(protoc $<TARGET_FILE:protobuf::protoc> -I . -I ${Protobuf_INCLUDE_DIRS})
add_custom_command(
  OUTPUT ${messages} ${services} ${message_headers} ${service_headers}
  COMMAND ${protoc} --cpp_out=${out} ${protos}
  COMMAND ${protoc} --grpc_out=${out}
          --plugin=protoc-gen-grpc=$<TARGET_FILE:gRPC::grpc_cpp_plugin> ${called}
  DEPENDS ${protos}
  WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
  COMMENT "Generating C++ from the protos")
add_custom_target(orrery_proto_sources DEPENDS ${messages} ${services})

# The linker keeps the first copy of a template, so the messages that are optimised come first.
set(hot_messages ${out}/orrery/v1/types.pb.cc ${out}/orrery/v1/world.pb.cc)
set(cold_messages ${messages})
list(REMOVE_ITEM cold_messages ${hot_messages})
add_library(orrery_proto STATIC ${hot_messages} ${cold_messages})
target_include_directories(orrery_proto SYSTEM PUBLIC ${out})
target_link_libraries(orrery_proto PUBLIC protobuf::libprotobuf)
add_dependencies(orrery_proto orrery_proto_sources)
set_source_files_properties(${cold_messages} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
# Generated messages cannot be merged, because each file defines the same static names.
set_target_properties(orrery_proto PROPERTIES UNITY_BUILD OFF COMPILE_OPTIONS -w)

# A stub only forwards to gRPC's library, and most of each file is the server's half, which only a
# benchmark uses.
add_library(orrery_grpc STATIC ${services})
target_link_libraries(orrery_grpc PUBLIC orrery_proto gRPC::grpc++)
set_target_properties(orrery_grpc PROPERTIES
  UNITY_BUILD ON COMPILE_OPTIONS "-w;$<$<CONFIG:Release>:-O1>")
