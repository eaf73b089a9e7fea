/* PAPI's names and units for the energy that Tally's rapl component gives in joules. */
#ifndef PAPI_ENERGY_NAMES_H
#define PAPI_ENERGY_NAMES_H

#include "events.h"

/* If the event has such a name, sets its scale and unit, and its spelling, in `buffer`. */
void papi_translate_energy_name(struct papi_event *event, char *buffer, size_t capacity);

/* Writes PAPI's name for a native event of rapl, if it has one. */
bool papi_energy_name(const char *native, char *name, size_t capacity);

#endif
