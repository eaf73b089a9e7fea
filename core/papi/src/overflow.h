/* Triggers: on the counter's interrupt where it has one, and otherwise on a timer of the thread's
 * CPU time that reads the set. */
#ifndef PAPI_OVERFLOW_H
#define PAPI_OVERFLOW_H

#include "eventset.h"

/* PAPI_DEF_ITIMER: the timer's signal and interval. */
extern PAPI_itimer_option_t papi_timer_option;

/* Gives an event of a stopped set this trigger, in place of any other. Takes over its profile. */
int papi_set_trigger(int handle, int code, struct papi_trigger trigger);

/* For struct tally_options; `data` is the set. */
void papi_on_sample(const struct tally_sample *sample, void *data);

/* These do nothing for a set with no timed trigger. */
int papi_start_timer(struct papi_set *set);
void papi_stop_timer(struct papi_set *set);

/* Gives the signal back to its earlier handler. */
void papi_release_timer_signal(void);

/* Counts a sample that stands for `weight` thresholds. */
void papi_record_sample(struct papi_profile *profile, void *address, long long weight);

#endif
