/* What a statement costs. Each subject of the benchmark is a program that links this, and prints
 * "NAME FIGURE" lines for test/bench/run.
 *
 * With two hardware events, in the VM, the meter is a perf event of its own, and a figure is
 * instructions in user and kernel mode. With four software events, on x86-64, the statement is
 * single-stepped, and there are two figures: its user instructions, and its system calls. */
#ifndef TALLY_BENCH_METER_H
#define TALLY_BENCH_METER_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __x86_64__
enum { HAS_PMU = 0, EVENT_COUNT = 4, CALLS = 20 };
#else
enum { HAS_PMU = 1, EVENT_COUNT = 2, CALLS = 2000 };
#endif

/* A subject defines these two. The first is all of a process that takes one measurement. */
void measure_once(void);
void measure_calls(void);

void meter_begin(void);
void meter_end(const char *name, int calls);

/* The first call is left out: it binds symbols and touches pages. */
#define MEASURE(name, statement)                                                                   \
    do {                                                                                           \
        statement;                                                                                 \
        meter_begin();                                                                             \
        for (int call = 0; call < CALLS; call++) {                                                 \
            statement;                                                                             \
        }                                                                                          \
        meter_end(name, CALLS);                                                                    \
    } while (0)

void report(const char *name, int64_t figure);

/* Ends the program unless `holds`. */
void require(bool holds, const char *what);

#endif
