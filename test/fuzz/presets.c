/* The input is a preset file, which is checked, loaded, and planned row by row. */
#include "harness.h"

#include <string.h>

static int take_fault(const char *fault, void *path)
{
    REQUIRE(strstr(fault, path));
    return 0;
}

static int plan_definition(const struct tally_definition *definition, void *context)
{
    if (!definition->component)
        fuzz_plan(context, definition->name);
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* With no other presets and a machine with no PMU, the time goes into the parser. */
    struct tally_config config = {.size = sizeof config,
                                  .sysroot = fuzz_directory(),
                                  .base_presets = fuzz_write("input.csv", data, size)};
    struct tally_context *context = tally_context_create(&config, NULL);
    if (!context)
        return 0;
    (void)tally_list_faults(context, config.base_presets, take_fault, (void *)"input.csv:", NULL);
    (void)tally_list_definitions(context, plan_definition, context, NULL);
    tally_context_destroy(context);
    return 0;
}
