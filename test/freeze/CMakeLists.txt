if(CMAKE_CROSSCOMPILING OR TALLY_SANITIZE)
  return()
endif()

# These two see the frozen headers, not today's.
add_library(frozen MODULE plugin.c)
set_target_properties(frozen PROPERTIES PREFIX "")
add_executable(frozen_client client.c)
set_target_properties(frozen_client PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test/bin)
target_link_libraries(frozen_client PRIVATE $<TARGET_LINKER_FILE:tally>)
add_dependencies(frozen_client tally)
foreach(target frozen frozen_client)
  target_include_directories(${target} PRIVATE include)
  target_link_libraries(${target} PRIVATE tally_warnings)
endforeach()

tally_add_test(freeze SOURCES freeze_test.cpp)
add_dependencies(freeze_test frozen frozen_client tally_command papi_7_0 region_scenarios)
