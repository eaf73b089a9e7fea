tally_add_test(validate SOURCES validate_test.cpp validation.cpp
  LIBRARIES simulated_kernel tally_validate)
tally_add_test(validate_vm SOURCES validate_vm_test.cpp validation.cpp LABELS vm)
