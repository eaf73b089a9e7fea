if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  return()
endif()

# What runs under the engine takes no sanitizer, and is optimised whatever the build type.
add_library(sim_kernels STATIC kernels.c)
target_compile_options(sim_kernels PRIVATE -O2 -fno-tree-vectorize -fno-tree-slp-vectorize
  -ffp-contract=off)
target_link_libraries(sim_kernels PRIVATE tally_warnings)
target_include_directories(sim_kernels PUBLIC ${CMAKE_CURRENT_SOURCE_DIR}/..)

add_executable(sim_workload workload.c)
target_link_libraries(sim_workload PRIVATE sim_kernels tally_warnings Threads::Threads)
set_target_properties(sim_workload PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)

tally_add_test(sim_inside SOURCES inside_test.cpp LIBRARIES sim_kernels)
tally_add_test(sim_command SOURCES command_test.cpp)
add_dependencies(sim_inside_test component_sim tally_command sim_workload)
add_dependencies(sim_command_test component_sim tally_command sim_workload)

find_library(ZYDIS_LIBRARY Zydis)
if(ZYDIS_LIBRARY AND NOT TALLY_SANITIZE)
  add_executable(sim_oracle corpus.c oracle.c)
  target_link_libraries(sim_oracle PRIVATE sim_kernels tally tally_options ${ZYDIS_LIBRARY})
  set_target_properties(sim_oracle PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
  add_dependencies(sim_command_test sim_oracle)
endif()
