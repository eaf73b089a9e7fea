/* The input is an infix formula, over terms at the edges of their range. */
#include "harness.h"

#include <math.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const struct tally_value terms[] = {
        {.count = 1000, .real = 1000, .coverage = 1},
        {.coverage = 1},
        {.count = INT64_MAX, .real = 0x1p63, .coverage = 1},
        {.count = INT64_MIN, .real = -0x1p63, .coverage = 1},
        {.count = 7, .real = 7, .coverage = 0.5, .status = TALLY_SCALED},
        {.real = 1e-300, .coverage = 1, .is_real = 1},
        {.real = NAN, .status = TALLY_NOT_COUNTED},
    };
    char *text = fuzz_text(data, size);
    struct tally_value value = {0};
    struct tally_error error = {0};
    if (tally_formula_evaluate(text, terms, sizeof terms / sizeof *terms, 2, &value, &error))
        REQUIRE(error.message[0]);
    else
        REQUIRE(value.status <= TALLY_SCALED ? isfinite(value.real) : isnan(value.real));
    free(text);
    return 0;
}
