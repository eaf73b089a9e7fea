/* Each line of the input is one file of a PMU in sysfs, in the order of `files`. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *const files[] = {
    "events/thing",       "format/event",      "format/umask", "type",
    "events/thing.scale", "events/thing.unit", "cpus",         "cpumask"};
enum { FILE_COUNT = sizeof files / sizeof *files };

static void describe(const char *pmu, const char *lines, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char relative[100];
        size_t length = strcspn(lines, "\n");
        snprintf(relative, sizeof relative, "sys/bus/event_source/devices/%s/%s", pmu, files[i]);
        fuzz_write(relative, lines, length);
        lines += length + (lines[length] != '\0');
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    char *text = fuzz_text(data, size);
    describe("cpu", text, FILE_COUNT - 1); /* a cpumask would make it system-wide */
    describe("uncore_box_0", text, FILE_COUNT);
    free(text);
    struct tally_config config = {.size = sizeof config,
                                  .sysroot = fuzz_directory(),
                                  .base_presets = fuzz_write("none.csv", NULL, 0)};
    struct tally_context *context = tally_context_create(&config, NULL);
    REQUIRE(context);
    fuzz_plan(context, "perf_event:::cpu/thing/");
    fuzz_plan(context, "perf_event:::cpu/event=0x18e,umask=1/");
    fuzz_plan(context, "uncore:::uncore_box/thing/");
    tally_context_destroy(context);
    return 0;
}
