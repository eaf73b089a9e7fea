# Writes the regions of a process. libtally loads it at the first marker.
add_library(region_output MODULE document.c writer.c)
set_target_properties(region_output PROPERTIES PREFIX "")
target_include_directories(region_output PRIVATE ../src)
target_link_libraries(region_output PRIVATE tally tally_results tally_render)
target_link_options(region_output PRIVATE LINKER:--exclude-libs,ALL)
tally_place(region_output lib/tally)
