find_library(PRESETS_PFM_LIBRARY pfm REQUIRED)
tally_add_test(presets SOURCES presets_test.cpp vendor.cpp
  LIBRARIES test_machines ${PRESETS_PFM_LIBRARY})
