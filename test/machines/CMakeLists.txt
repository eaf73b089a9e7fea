# Each NAME.machine becomes the sysroot test/machines/NAME. A test links test_machines to use them.
file(GLOB descriptions CONFIGURE_DEPENDS *.machine)
file(GLOB words CONFIGURE_DEPENDS *.sh)
foreach(description IN LISTS descriptions)
  cmake_path(GET description STEM name)
  set(root ${CMAKE_CURRENT_BINARY_DIR}/${name})
  add_custom_command(OUTPUT ${root}.done
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/generate ${name} ${root}
    COMMAND ${CMAKE_COMMAND} -E touch ${root}.done
    DEPENDS generate ${description} ${words} COMMENT "Describing ${name}")
  list(APPEND roots ${root}.done)
endforeach()
add_custom_target(machines DEPENDS ${roots})

add_library(test_machines STATIC EXCLUDE_FROM_ALL machine.cpp)
target_link_libraries(test_machines PRIVATE test_support)
add_dependencies(test_machines machines)
