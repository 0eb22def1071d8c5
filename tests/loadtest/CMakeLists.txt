file(GLOB sources CONFIGURE_DEPENDS *.cpp)
orrery_add_tests(load_tests ${sources})
target_link_libraries(load_tests PRIVATE orrery_load_checks)

# The program's own gates judge these runs: no copy, verdict or count of inputs may be wrong.
set(players orrery-load players --players 30 --seconds 1 --no-timing-gates)
set(small_world -- --set million.entities=5000)
add_test(NAME "orrery-load players ends with every copy correct and every input applied once"
  COMMAND ${players} ${small_world})
add_test(NAME "orrery-load players ends with every copy correct when all players are in one spot"
  COMMAND ${players} --crowd --held 20 ${small_world})
add_test(NAME "orrery-load players ends with every copy correct when players share their changes"
  COMMAND ${players} --held 50 -- --set million.entities=200)
add_test(NAME "orrery-load players ends with every copy correct when they share them from one spot"
  COMMAND ${players} --crowd --held 20 -- --set million.entities=200)
add_test(NAME "orrery-load players ends with every copy correct when frames spread over ticks"
  COMMAND orrery-load players --players 360 --held 4 --inputs 1 --seconds 1 --no-timing-gates
          ${small_world})
