# Fails unless COMPILE, a command as a list, gives exactly the errors that unstorable.cpp asks for.
# It must not quote source lines, where a message may stand without having been given.
set(source ${CMAKE_CURRENT_LIST_DIR}/unstorable.cpp)
execute_process(COMMAND ${CMAKE_COMMAND} -E env LC_ALL=C ${COMPILE} -fsyntax-only ${source}
  ERROR_VARIABLE output)

# Clang names the field in the error's line, and g++ in a note on the next.
string(REPLACE ";" "," lines "${output}")
string(REGEX MATCHALL "error: [^\n]*(\n[^\n]*note: [^\n]*can_store[^\n]*)?" errors "${lines}")

file(STRINGS ${source} wishes REGEX "^// says: ")
list(LENGTH wishes expected)
list(LENGTH errors count)
if(expected EQUAL 0 OR NOT count EQUAL expected)
  message(FATAL_ERROR "there are ${count} errors, and not ${expected}:\n${output}")
endif()

foreach(wish IN LISTS wishes)
  string(REGEX MATCH "says: ([^ ]+) (.*)" wish "${wish}")
  set(field ${CMAKE_MATCH_1})
  set(advice ${CMAKE_MATCH_2})
  set(error ${errors})
  list(FILTER error INCLUDE REGEX "&${field}>")
  string(FIND "${error}" "${advice}" position)
  if(position EQUAL -1)
    message(SEND_ERROR "the error about ${field} does not say '${advice}': ${error}")
  endif()
endforeach()
