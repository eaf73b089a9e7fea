#include "tool.h"

#include <string.h>

enum { FLOPS = 40000000, BUFFER_SIZE = 16 << 20, CACHE_LINE = 64 };

/* Scalar double-precision multiplications and additions, in equal numbers. Going through memory
 * keeps the compiler from fusing or vectorising them. */
static void compute(void)
{
    volatile double left = 0.5, right = 2.2, product, sum = 0;
    for (int i = 0; i < FLOPS / 2; i++) {
        product = left * right;
        sum += product;
    }
    (void)sum;
}

/* Gives cache, TLB and fault events something to count. */
static void sweep_memory(void)
{
    static volatile char buffer[BUFFER_SIZE];
    for (size_t i = 0; i < sizeof buffer; i += CACHE_LINE)
        buffer[i]++;
}

static void print_value(const struct invocation *call, int code, long long value)
{
    const PAPI_event_info_t *info = event_info(code);
    double real;
    memcpy(&real, &value, sizeof real);
    printf("%s : \t", info->symbol);
    if (option_value(call, "hex"))
        printf("%#llX\n", (unsigned long long)value);
    else if (info->data_type == PAPI_DATATYPE_FP64)
        printf("%0.3f %s\n", real, info->units);
    else if (option_value(call, "unsigned"))
        printf("%llu\n", (unsigned long long)value);
    else
        printf("%lld %s\n", value, info->units);
}

static int measure(const struct invocation *call, int set, int *codes, long long *values)
{
    int count = (int)call->operand_count;
    if (PAPI_list_events(set, codes, &count) != PAPI_OK || PAPI_start(set) != PAPI_OK)
        return complain_of_papi();
    compute();
    sweep_memory();
    if (PAPI_stop(set, values) != PAPI_OK)
        return complain_of_papi();
    putchar('\n');
    for (int i = 0; i < count; i++)
        print_value(call, codes[i], values[i]);
    puts("\n----------------------------------");
    return EXIT_SUCCESS;
}

static int run(struct invocation *call)
{
    if (call->operand_count == 0)
        return usage_error(call, "name an event, such as PAPI_TOT_CYC");
    int set = PAPI_NULL, status = start_papi(call, false);
    if (status)
        return status;
    if (PAPI_create_eventset(&set) != PAPI_OK)
        return complain_of_papi();
    puts("\nCounting over 40,000,000 double-precision flops and a sweep of 16 MiB.\n");
    for (char **name = call->operands; *name; name++) {
        int result = PAPI_add_named_event(set, *name);
        if (result == PAPI_OK) {
            printf("Successfully added: %s\n", *name);
        } else {
            printf("Failed adding: %s\nbecause: %s\n", *name, PAPI_strerror(result));
            complain_of_papi();
        }
    }
    if (PAPI_num_events(set) == 0)
        return EXIT_FAILURE;

    int *codes = calloc(call->operand_count, sizeof *codes);
    long long *values = calloc(call->operand_count, sizeof *values);
    status = codes && values ? measure(call, set, codes, values) : complain("out of memory");
    free(codes);
    free(values);
    return status;
}

const struct command tool = {
    .name = "papi_command_line",
    .operands = "EVENT...",
    .summary = "Count events over a fixed piece of work",
    .options = (const struct command_option[]){{"unsigned", 'u', NULL, "Show values as unsigned"},
                                               {"hex", 'x', NULL, "Show values in hexadecimal"},
                                               {0}},
    .examples = "papi_command_line PAPI_DP_OPS perf::PAGE-FAULTS",
    .run = run,
};
