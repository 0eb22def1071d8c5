# Fails unless COMPILE, a command as a list, gives each message that misuse.cpp asks for. It must
# not quote source lines, where a message may stand without having been given.
set(source ${CMAKE_CURRENT_LIST_DIR}/misuse.cpp)
execute_process(COMMAND ${COMPILE} -fsyntax-only ${source} ERROR_VARIABLE output)

file(STRINGS ${source} wishes REGEX "// says: ")
if(NOT wishes)
  message(FATAL_ERROR "${source} asks for no message")
endif()
foreach(wish IN LISTS wishes)
  string(REGEX REPLACE ".*// says: " "" text "${wish}")
  string(FIND "${output}" "${text}" position)
  if(position EQUAL -1)
    message(SEND_ERROR "no static_assert said: ${text}")
  endif()
endforeach()
