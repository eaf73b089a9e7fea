tally_add_test(uncore SOURCES uncore_test.cpp LABELS asan LIBRARIES simulated_kernel)
