/* All that differs between libpapi.so.7.0 and libpapi.so.7.1. */
#include "library.h"

const int papi_version = PAPI_VERSION_NUMBER(7, SONAME_MINOR, 0, 0);
