# Fails unless COMPILE, a command as a list, reports that it vectorised the loop of the kernel.
execute_process(COMMAND ${COMPILE} RESULT_VARIABLE failed ERROR_VARIABLE report)
if(failed OR NOT report MATCHES "kernel\\.hpp:[0-9:]+ (optimized: loop vectorized|remark: vectorized loop)")
  message(FATAL_ERROR "the loop was not vectorised:\n${report}")
endif()
