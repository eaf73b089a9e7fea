file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(tally_report STATIC ${sources})
target_link_libraries(tally_report PUBLIC tally_cli tally_render)
