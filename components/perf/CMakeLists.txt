# libpfm4 and Jansson are loaded only when a name needs them, so only their headers are used.
find_path(PFM_INCLUDE_DIRECTORY perfmon/pfmlib.h REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(tally_perf STATIC ${sources})
target_include_directories(tally_perf PUBLIC ${PROJECT_SOURCE_DIR}/components)
target_include_directories(tally_perf SYSTEM PRIVATE
  ${PFM_INCLUDE_DIRECTORY} ${JANSSON_INCLUDE_DIRS})
target_compile_options(tally_perf PRIVATE -fno-plt)
# An empty measurement counts every instruction of its start and stop.
set_source_files_properties(read.c PROPERTIES COMPILE_OPTIONS -fomit-frame-pointer)
target_link_libraries(tally_perf PRIVATE tally_options Threads::Threads ${CMAKE_DL_LIBS})
