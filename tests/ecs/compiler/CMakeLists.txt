# What g++ and Clang make of game code. These tests set their own flags, so a sanitizer build would
# only repeat them.
if(ORRERY_SANITIZE)
  return()
endif()

set(here ${CMAKE_CURRENT_SOURCE_DIR})
get_target_property(inherited orrery_ecs INTERFACE_COMPILE_OPTIONS)
set(game_flags -std=c++20 -I${PROJECT_SOURCE_DIR}/ecs/include -I${here}/.. ${inherited})

# What game code inherits from the library, under each compiler.
set(gnu_only "^\\$<\\$<CXX_COMPILER_ID:GNU>:(.*)>$")
list(TRANSFORM game_flags REPLACE ${gnu_only} "\\1" OUTPUT_VARIABLE gcc_flags)
list(FILTER game_flags EXCLUDE REGEX ${gnu_only})
set(clang_flags ${game_flags})

set(gcc_misuse -fno-diagnostics-show-caret)
set(clang_misuse -fno-caret-diagnostics -ferror-limit=0)
# g++ must manage at -O2 too, which many projects build with.
set(gcc_report -O2 -fopt-info-vec-optimized)
set(clang_report -O2 -Rpass=loop-vectorize)

find_program(ORRERY_TEST_gcc g++)
find_program(ORRERY_TEST_clang clang++-19)

foreach(name gcc clang)
  if(NOT ORRERY_TEST_${name})
    add_test(NAME "${name} is installed" COMMAND sh -c "test -z \"$REQUIRE_TEST_TOOLS\" && exit 77")
    set_tests_properties("${name} is installed" PROPERTIES SKIP_RETURN_CODE 77)
    continue()
  endif()
  set(compile ${ORRERY_TEST_${name}} ${${name}_flags})

  add_test(NAME "misuse is a static_assert with a message (${name})"
    COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${compile};${${name}_misuse}" -P ${here}/misuse.cmake)

  add_test(NAME "a type that cannot be stored gives one error, with its field and what to use (${name})"
    COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${compile};${${name}_misuse}" -P ${here}/unstorable.cmake)

  add_test(NAME "the headers give game code no warnings (${name})"
    COMMAND ${compile} -Wall -Wextra -Wpedantic -Wshadow -fsyntax-only ${here}/../busy_game.cpp)
  set_tests_properties("the headers give game code no warnings (${name})"
    PROPERTIES FAIL_REGULAR_EXPRESSION "include/orrery/[^ ]*: warning")

  foreach(loop nested_structs count_and_sqrt row_despawn bool_branch)
    set(options ${${name}_report} -DLOOP=${loop} -S -o /dev/null ${here}/vectorised.cpp)
    add_test(NAME "each vectorises ${loop} (${name})"
      COMMAND ${CMAKE_COMMAND} "-DCOMPILE=${compile};${options}" -P ${here}/vectorises.cmake)
  endforeach()

  set(object ${CMAKE_CURRENT_BINARY_DIR}/optimised_${name}.o)
  add_custom_command(OUTPUT ${object} DEPENDS optimised_test.cpp DEPFILE ${object}.d VERBATIM
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${compile} -O3 -fPIE -DCOMPILER="${name}"
      -MD -MF ${object}.d -c ${here}/optimised_test.cpp -o ${object})
  set(enums ${CMAKE_CURRENT_BINARY_DIR}/enums_${name}.o)
  add_custom_command(OUTPUT ${enums} DEPENDS ../schema/enum_test.cpp DEPFILE ${enums}.d VERBATIM
    COMMAND ${CMAKE_CXX_COMPILER_LAUNCHER} ${compile} -fPIE -DCOMPILER="${name}"
      -MD -MF ${enums}.d -c ${here}/../schema/enum_test.cpp -o ${enums})
  orrery_add_tests(optimised_${name}_tests ${object} ${enums})
  set_target_properties(optimised_${name}_tests PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(optimised_${name}_tests PRIVATE orrery::ecs)
endforeach()
