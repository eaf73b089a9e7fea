set(examples ${PROJECT_BINARY_DIR}/test/papi-examples)

# Builds those of PAPI's own programs that `list` marks quick, for `test` to run.
function(papi_add_examples test list)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${list})
  file(STRINGS ${list} names REGEX "^[^#].* quick$")
  list(TRANSFORM names REPLACE " +quick$" "")
  find_program(GFORTRAN gfortran)
  if(NOT GFORTRAN)
    list(FILTER names EXCLUDE REGEX ^ftests/)
  endif()
  find_file(PAPI_EXAMPLES papi_test.h PATHS /usr/share/doc/papi-examples/examples/testlib
    NO_CMAKE_FIND_ROOT_PATH)
  find_file(PAPI_PEER libpapi.so.7.0 NO_CMAKE_FIND_ROOT_PATH PATHS
    ${CMAKE_FIND_ROOT_PATH}/opt/papi/usr/lib/aarch64-linux-gnu /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
  if(NOT PAPI_EXAMPLES OR NOT PAPI_PEER OR NOT CMAKE_C_COMPILER_ID STREQUAL GNU)
    set(names "")
  else()
    list(TRANSFORM names PREPEND ${examples}/ OUTPUT_VARIABLE programs)
    add_custom_command(OUTPUT ${programs} COMMENT "Building PAPI's own test programs"
      COMMAND ${CMAKE_COMMAND} -E env CC=${CMAKE_C_COMPILER} PAPI_SYSROOT=${CMAKE_FIND_ROOT_PATH}
        ${CMAKE_CURRENT_SOURCE_DIR}/build-examples ${examples} ${names})
    target_sources(${test} PRIVATE ${programs})
  endif()
  list(JOIN names " " names)
  set_source_files_properties(examples_test.cpp PROPERTIES COMPILE_DEFINITIONS
    "EXAMPLES=\"${names}\";IN_VM=$<BOOL:${CMAKE_CROSSCOMPILING}>")
  add_dependencies(${test} papi_7_0)
endfunction()

tally_add_test(papi SOURCES library_test.cpp LIBRARIES papi LABELS asan tsan)
tally_add_test(papi_hardware SOURCES hardware_test.cpp LIBRARIES simulated_kernel papi)
tally_add_test(papi_programs SOURCES programs_test.cpp LIBRARIES simulated_kernel)

add_executable(papi_regions_program regions_program.c)
target_link_libraries(papi_regions_program PRIVATE papi tally_options Threads::Threads)
set_target_properties(papi_regions_program PROPERTIES EXCLUDE_FROM_ALL ON)
add_dependencies(papi_programs_test papi_regions_program papi_tools papi_7_1)

if(CMAKE_CROSSCOMPILING)
  tally_add_test(papi_examples SOURCES examples_test.cpp LABELS vm)
  papi_add_examples(papi_examples_test vm.txt)
elseif(NOT TALLY_SANITIZE)
  tally_add_test(papi_examples SOURCES examples_test.cpp)
  papi_add_examples(papi_examples_test sim.txt)
  add_test(NAME papi_headers
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/compare-headers ${PROJECT_BINARY_DIR}/lib/tally/papi)
  set_tests_properties(papi_headers PROPERTIES SKIP_RETURN_CODE 77)
endif()
