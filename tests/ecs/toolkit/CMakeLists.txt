file(GLOB sources CONFIGURE_DEPENDS *.cpp)
orrery_add_tests(toolkit_tests ${sources})
target_link_libraries(toolkit_tests PRIVATE allocation_counter orrery::ecs)
# g++ takes a merged file for a header, and warns of its unnamed namespaces.
target_compile_options(toolkit_tests PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
