/* The input is a list of event names, for a described machine that its length selects. */
#include "harness.h"

#include <stdlib.h>

static const char *const machines[] = {MACHINES "/spr", MACHINES "/adl", MACHINES "/knl",
                                       MACHINES "/zen4", MACHINES "/n1"};
enum { MACHINE_COUNT = sizeof machines / sizeof *machines };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static struct tally_context *contexts[MACHINE_COUNT];
    size_t which = size % MACHINE_COUNT;
    struct tally_config config = {.size = sizeof config, .sysroot = machines[which]};
    if (!contexts[which])
        contexts[which] = tally_context_create(&config, NULL);
    REQUIRE(contexts[which]);
    char *text = fuzz_text(data, size);
    fuzz_plan(contexts[which], text);
    free(text);
    return 0;
}
