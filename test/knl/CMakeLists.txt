tally_add_test(knl SOURCES knl_test.cpp LABELS asan LIBRARIES simulated_kernel)
