/* Follows one zone's file through its wraps. Reads and the poll may race: nothing is locked. */
#ifndef TALLY_RAPL_METER_H
#define TALLY_RAPL_METER_H

#include "rapl/source.h"

#include <stdatomic.h>

enum meter_trouble { METER_UNREADABLE, METER_FELL, METER_OVERSLEPT, METER_TROUBLES };

struct meter {
    const struct zone *zone;
    uint64_t origin;
    _Atomic uint64_t total; /* in the zone's counts */
    _Atomic uint64_t seen_ns;
    _Atomic uint32_t gaps;
    _Atomic(const char *) gap_reason;
    char *reasons[METER_TROUBLES];
};

/* Takes the first reading, into a zeroed meter. Close it whether or not that succeeds. */
int meter_open(struct meter *meter, const struct zone *zone, uint64_t now_ns,
               struct tally_error *error);
void meter_close(struct meter *meter);

/* Brings `total` up to date, or gives false if the zone cannot be read now. */
bool meter_update(struct meter *meter, uint64_t now_ns);

/* How often to update a zone's meter. */
uint64_t meter_interval_ns(const struct zone *zone);

#endif
