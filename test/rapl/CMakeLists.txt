tally_add_test(rapl SOURCES rapl_test.cpp LABELS asan tsan LIBRARIES simulated_kernel)
