/* What a test dictates to the scripted component, and what it can see of it.
 *
 * Its events are e0 to e63, with any modifiers; `level`, a gauge; `joules`, socket-wide and scaled
 * by 0.5; and `refused`, which resolves but does not open. */
#ifndef SCRIPTED_H
#define SCRIPTED_H

#include <tally/component.h>

enum { SCRIPTED_EVENTS = 64, SCRIPTED_LEVEL = 64, SCRIPTED_JOULES, SCRIPTED_REFUSED, SCRIPTED_ALL };

struct script {
    struct tally_reading readings[SCRIPTED_ALL];
    uint32_t counters[SCRIPTED_ALL]; /* a bit for each that the event may use; 0 if it needs none */
    int has_fast_path;
    int open_sets;
    int fast_reads;
    const struct tally_host *host;
};

#endif
