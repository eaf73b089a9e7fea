#include "terminal/text.h"
#include "tool.h"

#define INDENT "                                "

static void print_name(const PAPI_component_info_t *component)
{
    text_print(stdout, STYLE_PLAIN, "Name:   %-23s %s\n", component->name, component->description);
}

static void print_compiled(const PAPI_component_info_t *component, bool in_detail)
{
    print_name(component);
    if (component->disabled)
        text_print(stdout, STYLE_PLAIN, "   \\-> Disabled: %s\n", component->disabled_reason);
    if (in_detail)
        printf(INDENT "Version:\t\t\t%s\n" INDENT "Number of native events:\t%d\n" INDENT
                      "Number of preset events:\t%d\n\n",
               component->version, component->num_native_events, component->num_preset_events);
}

static void print_active(const PAPI_component_info_t *component, bool in_detail)
{
    print_name(component);
    printf(INDENT "Native: %d, Preset: %d, Counters: %d\n", component->num_native_events,
           component->num_preset_events, component->num_cntrs);
    for (int i = 0; i < PAPI_PMU_MAX && component->pmu_names[i]; i++)
        printf("%s%s", i ? ", " : INDENT "PMUs supported: ", component->pmu_names[i]);
    printf("%s\n", component->pmu_names[0] ? "\n" : "");
    if (in_detail)
        printf(INDENT "Version:\t\t\t%s\n" INDENT "Fast counter read:\t\t%d\n\n",
               component->version, component->fast_counter_read);
}

static int run(struct invocation *call)
{
    int status = start_papi(call, true);
    if (status)
        return status;
    bool in_detail = option_value(call, "detail");
    print_machine("Available components and hardware information.");
    puts("Compiled-in components:");
    for (int i = 0; i < PAPI_num_components(); i++)
        print_compiled(PAPI_get_component_info(i), in_detail);
    puts("\nActive components:");
    for (int i = 0; i < PAPI_num_components(); i++)
        if (!PAPI_get_component_info(i)->disabled)
            print_active(PAPI_get_component_info(i), in_detail);
    putchar('\n');
    print_rule('-');
    return EXIT_SUCCESS;
}

const struct command tool = {
    .name = "papi_component_avail",
    .summary = "List the components, with the reason and the remedy for each that is disabled",
    .options = (const struct command_option[]){{"detail", 'd', NULL, "Show more of each"}, {0}},
    .run = run,
};
