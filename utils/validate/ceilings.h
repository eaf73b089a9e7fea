/* The ceilings of a roofline, measured with the kernels of `tally validate`. */
#ifndef VALIDATE_CEILINGS_H
#define VALIDATE_CEILINGS_H

#include <stddef.h>

/* Each is a rate per second, of all threads together. */
struct ceilings {
    double double_flops; /* with the fastest instruction that the CPU has */
    double single_flops;
    double memory_bytes; /* read in order, from a region that no cache holds */
};

/* Runs `threads` threads at once, or if that is 0, one for each CPU that this process may use.
 * Takes about a second. Gives 0, or complains and gives EXIT_FAILURE. */
int measure_ceilings(size_t threads, struct ceilings *ceilings);

#endif
