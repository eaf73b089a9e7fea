#include "listed.h"

static json_t *component_record(const struct probed_component *component)
{
    bool ready = component->state == TALLY_COMPONENT_READY;
    return json_pack(
        "{so ss so so so so so so so sb sb sb sb so so so}", "name", result_string(component->name),
        "state", component_state_name(component->state), "reason",
        optional_string(component->error.message), "remedy",
        optional_string(component->error.remedy), "description",
        optional_string(component->description), "detail", optional_string(component->detail),
        "events", ready ? json_integer((json_int_t)component->event_count) : json_null(),
        "counters", component->counters ? json_integer(component->counters) : json_null(),
        "priority", component->priority >= 0 ? json_integer(component->priority) : json_null(),
        "selected", (component->flags & TALLY_COMPONENT_SELECTED) != 0, "emulated",
        (component->flags & TALLY_COMPONENT_EMULATES) != 0, "samples",
        (component->flags & TALLY_COMPONENT_SAMPLES) != 0, "needs_launcher",
        (component->flags & TALLY_COMPONENT_NEEDS_LAUNCHER) != 0, "manifest",
        optional_string(component->manifest), "library", optional_string(component->library),
        "launcher", optional_string(component->launcher));
}

static int print_component_records(struct invocation *call, const struct component_survey *survey)
{
    static const char *const columns[] = {
        "name",           "state",    "reason",   "remedy",   "description", "detail",
        "events",         "counters", "priority", "selected", "emulated",    "samples",
        "needs_launcher", "manifest", "library",  "launcher", NULL};
    json_t *records = json_array();
    int status = EXIT_SUCCESS;
    for (size_t i = 0; !status && i < survey->count; i++)
        status = append_record(records, component_record(&survey->components[i]));
    status = status || print_records(call, "components", records, columns);
    json_decref(records);
    return status;
}

static void add_fact(struct table *table, const char *label, const char *text)
{
    if (!*text)
        return;
    table_text(table, STYLE_DIM, label);
    table_text(table, STYLE_PLAIN, text);
}

static int print_component(const struct probed_component *component)
{
    static const struct column columns[] = {{NULL, 0}, {NULL, COLUMN_WRAP}};
    bool ready = component->state == TALLY_COMPONENT_READY;
    enum style style = component->state == TALLY_COMPONENT_BROKEN ? STYLE_BAD : STYLE_WARNING;
    text_print(stdout, STYLE_BOLD, "%s: ", component->name);
    text_print(stdout, ready ? STYLE_GOOD : style, "%s", component_state_name(component->state));
    printf("%s%s\n", component->flags & TALLY_COMPONENT_EMULATES ? ", emulated" : "",
           component->flags & TALLY_COMPONENT_SELECTED ? ", selected" : "");

    struct table table = {.columns = columns, .column_count = 2, .indent = 2};
    add_fact(&table, "about", component->description);
    add_fact(&table, "reason", component->error.message);
    add_fact(&table, "remedy", component->error.remedy);
    add_fact(&table, "found", component->detail);
    add_fact(&table, "events", ready ? grouped_count((int64_t)component->event_count).text : "");
    add_fact(&table, "counters",
             component->counters ? grouped_count(component->counters).text : "");
    if (ready && (component->flags & TALLY_COMPONENT_NEEDS_LAUNCHER)) {
        table_text(&table, STYLE_DIM, "needs");
        table_cell(&table, STYLE_PLAIN, "its launcher: tally stat --component %s -- COMMAND",
                   component->name);
    }
    add_fact(&table, "manifest", component->manifest);
    add_fact(&table, "library", component->library);
    add_fact(&table, "launcher", component->launcher);
    return table_print(&table, stdout);
}

static int print_components(struct invocation *call, const struct component_survey *survey)
{
    size_t ready = 0;
    if (print_machine(call))
        return EXIT_FAILURE;
    for (size_t i = 0; i < survey->count; i++) {
        if (print_component(&survey->components[i]))
            return EXIT_FAILURE;
        putchar('\n');
        ready += survey->components[i].state == TALLY_COMPONENT_READY;
    }
    printf("%zu of %zu components are ready.\n", ready, survey->count);
    return EXIT_SUCCESS;
}

static int run(struct invocation *call)
{
    struct component_survey survey;
    struct tally_error error;
    if (!invocation_context(call))
        return EXIT_FAILURE;
    if (survey_components(call->context, &survey, &error))
        return complain_of(&error);
    int status = call->format == FORMAT_TEXT ? print_components(call, &survey)
                                             : print_component_records(call, &survey);
    free(survey.components);
    return status;
}

const struct command command_components = {
    .name = "components",
    .summary = "List the components, and why any cannot count here",
    .details = "A component is ready, unavailable (it loads, but cannot count here), disabled, or "
               "broken. Each is loaded in a child process, so one that crashes or hangs is "
               "reported as broken and hides no other. component_avail is the same command.",
    .examples = "tally components\n"
                "component_avail --json --plugins ./build",
    .run = run,
};
