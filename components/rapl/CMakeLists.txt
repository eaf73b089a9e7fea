tally_add_component(rapl events.c meter.c msr.c power_pmu.c powercap.c rapl.c set.c source.c)
target_link_libraries(component_rapl PRIVATE tally_boxes)
