/* The cost of tally.h. */
#include "meter.h"

#include <stdlib.h>
#include <tally/tally.h>

static const char *const events =
    HAS_PMU ? "PAPI_TOT_INS,PAPI_TOT_CYC" : "task-clock,page-faults,minor-faults,major-faults";

static struct tally_set *open_set(void)
{
    struct tally_error error;
    struct tally_set *set = tally_open(events, NULL, &error);
    require(set != NULL, error.message);
    return set;
}

void measure_once(void)
{
    int64_t counts[EVENT_COUNT];
    struct tally_set *set = open_set();
    require(!tally_start(set, NULL) && !tally_stop(set, NULL) &&
                !tally_read_counts(set, counts, EVENT_COUNT, NULL),
            "a measurement");
}

static void measure_set(struct tally_set *set)
{
    int64_t counts[EVENT_COUNT];
    struct tally_value values[EVENT_COUNT];
    int failed = 0;
    MEASURE("start_stop", failed |= tally_start(set, NULL); failed |= tally_stop(set, NULL));
    failed |= tally_read_counts(set, counts, EVENT_COUNT, NULL);
    if (HAS_PMU)
        report("empty", counts[0]);
    failed |= tally_start(set, NULL);
    MEASURE("read", failed |= tally_read_counts(set, counts, EVENT_COUNT, NULL));
    MEASURE("values", failed |= tally_read(set, values, EVENT_COUNT, NULL));
    require(counts[0] > 0 && values[0].count > counts[0], "counting");
    MEASURE("accumulate", failed |= tally_accumulate(set, counts, EVENT_COUNT, NULL));
    MEASURE("reset", failed |= tally_reset(set, NULL));
    require(!failed, "a call");
}

void measure_calls(void)
{
    if (!HAS_PMU)
        MEASURE("open_close", tally_close(open_set()));
    struct tally_set *set = open_set();
    measure_set(set);
    tally_close(set);

    require(setenv("TALLY_EVENTS", events, 1) == 0, "setenv");
    int failed = tally_region_begin("first") || tally_region_end("first");
    require(!failed, "a region");
    MEASURE("region", failed |= tally_region_begin("work"); failed |= tally_region_end("work"));
    require(!failed, "a region");
}
