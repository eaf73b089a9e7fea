tally_add_component(knl knl.c memory_mode.c offcore.c tables.c)
target_link_libraries(component_knl PRIVATE tally_boxes)
