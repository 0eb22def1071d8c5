# orrery_merge_sources(TARGET GROUP PATTERN... [OPTIMISE LEVEL])
#
# Compiles the sources of TARGET that match a pattern as one file. Most of a file's time goes to its
# headers and their templates, which a group compiles once. The patterns are globs, relative to the
# calling folder, and reach into subfolders. A source stays in the first group that takes it. One
# that has COMPILE_OPTIONS of its own, or that no group takes, is compiled alone.
#
# OPTIMISE lowers the level of a Release build, such as to 1 for code with no loop over rows. Name
# such groups last, because the linker keeps the first copy of a template that several compiled.
function(orrery_merge_sources target group)
  # A debug build is for rebuilding one file quickly, and a unity build merges whole targets.
  if(CMAKE_BUILD_TYPE STREQUAL Debug OR CMAKE_UNITY_BUILD)
    return()
  endif()

  cmake_parse_arguments(PARSE_ARGV 2 arg "" OPTIMISE "")
  file(GLOB_RECURSE matches ${arg_UNPARSED_ARGUMENTS})
  get_target_property(sources ${target} SOURCES)

  set(includes "")
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source NORMALIZE)
    get_source_file_property(taken ${source} HEADER_FILE_ONLY)
    get_source_file_property(own_options ${source} COMPILE_OPTIONS)
    if(source IN_LIST matches AND NOT taken AND NOT own_options)
      set_source_files_properties(${source} PROPERTIES HEADER_FILE_ONLY ON)
      string(APPEND includes "#include \"${source}\"\n")
    endif()
  endforeach()
  if(NOT includes)
    message(FATAL_ERROR "No source of ${target} is left for the group ${group}")
  endif()

  # g++ takes an included source for a header, and warns of its unnamed namespaces.
  set(options $<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage>)
  if(DEFINED arg_OPTIMISE)
    list(APPEND options $<$<CONFIG:Release>:-O${arg_OPTIMISE}>)
  endif()

  set(merged ${CMAKE_CURRENT_BINARY_DIR}/merged/${group}.cpp)
  file(CONFIGURE OUTPUT ${merged} CONTENT "@includes@" @ONLY)
  set_source_files_properties(${merged} PROPERTIES COMPILE_OPTIONS "${options}")
  target_sources(${target} PRIVATE ${merged})
endfunction()

# orrery_unity_groups(TARGET GROUP...)
#
# Says which sources a unity build compiles as one file. A GROUP is folders joined by `+`, such as
# base+state, and any other folder is a group by itself. Unlike batches of a fixed size, groups do
# not shift when a file is added, which could bring two distant names together.
function(orrery_unity_groups target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source)
    cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE relative)
    string(REGEX MATCH "^[^/.]+" folder ${relative})
    set(name ${folder})
    foreach(group IN LISTS ARGN)
      if("+${group}+" MATCHES "\\+${folder}\\+")
        string(REPLACE + _ name ${group})
      endif()
    endforeach()
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${name})
  endforeach()
endfunction()
