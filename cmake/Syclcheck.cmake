#[=[
syclcheck_target(<target> [SIDECAR <file>] [BASELINE <file>] [OPTIONS <flag>...] [DEPENDS <file or target>...])

Before <target> is built, checks its sources with the flags that it compiles them with, and writes
its sidecar. The target <target>_syclcheck does that alone. See docs/ci.md.
#]=]

include_guard(GLOBAL)

if(CMAKE_VERSION VERSION_LESS 3.20)
  message(FATAL_ERROR "Syclcheck.cmake needs CMake 3.20 or later")
endif()

cmake_policy(PUSH)
cmake_policy(VERSION 3.20)

find_program(SYCLCHECK_EXECUTABLE syclcheck REQUIRED DOC "The syclcheck program")

function(syclcheck_target target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SIDECAR;BASELINE" "OPTIONS;DEPENDS")
  if(arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "syclcheck_target: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  endif()
  if(NOT CMAKE_GENERATOR MATCHES "Ninja|Makefiles")
    message(FATAL_ERROR "syclcheck_target needs a Ninja or Makefile generator, not ${CMAKE_GENERATOR}")
  endif()

  if(NOT arg_SIDECAR)
    set(arg_SIDECAR "${target}.kernels.json")
  endif()
  cmake_path(ABSOLUTE_PATH arg_SIDECAR BASE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}" OUTPUT_VARIABLE sidecar)
  cmake_path(GET sidecar PARENT_PATH sidecar_folder)
  set(baseline_flag)
  if(arg_BASELINE)
    cmake_path(ABSOLUTE_PATH arg_BASELINE)
    set(baseline_flag --baseline "${arg_BASELINE}")
  endif()

  # The compile database has each source's exact flags. CMake writes it again at every
  # configuration, so depend on a copy that changes only with its content.
  set_property(TARGET ${target} PROPERTY EXPORT_COMPILE_COMMANDS ON)
  set(scratch "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${target}_syclcheck.dir")
  set(database "${scratch}/compile_commands.json")
  add_custom_command(
    OUTPUT "${database}"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${CMAKE_BINARY_DIR}/compile_commands.json" "${database}"
    DEPENDS "${CMAKE_BINARY_DIR}/compile_commands.json"
    COMMENT ""
    VERBATIM)

  set(flags -p "${database}" --cmake-target ${target} ${arg_OPTIONS})
  add_custom_command(
    OUTPUT "${sidecar}"
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${sidecar_folder}"
    COMMAND "${SYCLCHECK_EXECUTABLE}" check --format clang ${flags} ${baseline_flag}
    COMMAND "${SYCLCHECK_EXECUTABLE}" metadata ${flags} -w -o "${sidecar}" --depfile "${scratch}/sidecar.d"
    DEPENDS "${database}" "${SYCLCHECK_EXECUTABLE}" ${arg_BASELINE} ${arg_DEPENDS}
    DEPFILE "${scratch}/sidecar.d"
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
    COMMENT "Checking SYCL in ${target}"
    VERBATIM)
  add_custom_target(${target}_syclcheck DEPENDS "${sidecar}")

  # Those may generate headers.
  get_target_property(generators ${target} MANUALLY_ADDED_DEPENDENCIES)
  if(generators)
    add_dependencies(${target}_syclcheck ${generators})
  endif()
  add_dependencies(${target} ${target}_syclcheck)
  set_property(TARGET ${target} PROPERTY SYCLCHECK_SIDECAR "${sidecar}")
endfunction()

cmake_policy(POP)
