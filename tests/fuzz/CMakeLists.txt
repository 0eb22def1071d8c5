# libFuzzer comes with Clang. The presets that use it are fuzz, and tidy, which only lints these.
foreach(name journal player request snapshot)
  add_executable(fuzz_${name} EXCLUDE_FROM_ALL ${name}.cpp)
  target_link_libraries(fuzz_${name} PRIVATE hive crypto zstd)
  target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
endforeach()
