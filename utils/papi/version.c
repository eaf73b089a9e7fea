#include "tool.h"

static int run(struct invocation *call)
{
    (void)call;
    int version = PAPI_get_opt(PAPI_LIB_VERSION, NULL);
    printf("PAPI Version: %d.%d.%d.%d\n", PAPI_VERSION_MAJOR(version), PAPI_VERSION_MINOR(version),
           PAPI_VERSION_REVISION(version), PAPI_VERSION_INCREMENT(version));
    return EXIT_SUCCESS;
}

const struct command tool = {
    .name = "papi_version",
    .summary = "Show the version of PAPI that this library stands in for",
    .run = run,
};
