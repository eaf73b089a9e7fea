// Work whose counts follow from arithmetic, and what the process holds.
#pragma once

#include <cstddef>

// Causes exactly `count` page faults, under the sanitizers too.
void touch_fresh_pages(size_t count);

size_t open_descriptors();
