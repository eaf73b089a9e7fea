tally_add_component(uncore uncore.c)
target_link_libraries(component_uncore PRIVATE tally_boxes)
