# The subjects of test/bench/run. Their meters are for x86-64 and arm64, and no sanitizer's code.
if(TALLY_SANITIZE OR NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|aarch64")
  return()
endif()

add_library(bench_meter OBJECT meter.c)
target_link_libraries(bench_meter PUBLIC tally_options)

function(add_subject name)
  add_executable(bench_${name} ${name}.c)
  target_link_libraries(bench_${name} PRIVATE bench_meter ${ARGN})
  target_link_options(bench_${name} PRIVATE LINKER:-z,now)
  set_target_properties(bench_${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
endfunction()

add_subject(floor)
add_subject(tally tally)

# Debian's PAPI, which the VM's sysroot keeps below /opt/papi.
find_path(BENCH_PAPI_INCLUDE papi.h PATHS /opt/papi/usr/include)
find_library(BENCH_PAPI_LIBRARY papi PATHS /opt/papi/usr/lib/aarch64-linux-gnu)
if(BENCH_PAPI_INCLUDE AND BENCH_PAPI_LIBRARY)
  add_subject(papi ${BENCH_PAPI_LIBRARY})
  target_include_directories(bench_papi SYSTEM PRIVATE ${BENCH_PAPI_INCLUDE})
  set_target_properties(bench_papi PROPERTIES SKIP_BUILD_RPATH ON)
endif()
