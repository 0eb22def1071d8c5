# How Orrery's own targets are compiled. What game code inherits is in ecs/CMakeLists.txt.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
# The plugins here are built once, so precompiling a header for each would only add to the time.
set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)

if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
  set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
  add_compile_options(-Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers)
else()
  # The library marks no exports, so it cannot follow a parent project that hides its symbols.
  set(CMAKE_CXX_VISIBILITY_PRESET default)
endif()

if(ORRERY_WERROR)
  add_compile_options(-Werror)
endif()

if(ORRERY_SANITIZE)
  add_compile_options(-fsanitize=${ORRERY_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${ORRERY_SANITIZE})
  # These check nearly every use of a pointer, and AddressSanitizer reports the accesses that go
  # wrong. The fuzz targets are small enough to afford them.
  if(NOT ORRERY_SANITIZE MATCHES fuzzer)
    add_compile_options(-fno-sanitize=null,pointer-overflow,vptr)
  endif()
endif()

# orrery_skip_sanitizer_checks(TARGET...) is for code that only drives the daemon, where the checks
# would double the time to compile. The code still sees __SANITIZE_ADDRESS__, so that it agrees with
# the libraries that it links, and knows what kind of daemon it runs.
function(orrery_skip_sanitizer_checks)
  if(ORRERY_SANITIZE MATCHES address AND CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    set(checks globals instrument-reads instrument-writes stack)
    list(TRANSFORM checks REPLACE ".+" "--param=asan-\\0=0")
    foreach(target IN LISTS ARGN)
      target_compile_options(${target} PRIVATE -fno-sanitize=undefined ${checks})
    endforeach()
  endif()
endfunction()
