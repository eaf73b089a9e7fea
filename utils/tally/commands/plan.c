#include "listed.h"

#include <string.h>

/* Each is an array of {"events", "reason"}. */
struct schedule {
    json_t *passes;
    json_t *conflicts;
    json_t *unavailable;
};

struct selections {
    json_t *records;
    int status;
};

static int add_selection(const struct tally_selection *selection, void *data)
{
    struct selections *list = data;
    json_t *names = json_array();
    for (size_t i = 0; !list->status && i < selection->count; i++)
        list->status = append_record(names, result_string(selection->names[i]));
    list->status |= append_record(list->records, json_pack("{so so}", "events", names, "reason",
                                                           optional_string(selection->reason)));
    return list->status;
}

/* The optional events that are in no pass, each with the reason. */
static int add_unavailable(struct selections *list, struct tally_context *context,
                           const struct tally_plan *plan)
{
    struct listing events = {0};
    struct tally_error error;
    if (list_plan_events(context, plan, &events, &error))
        list->status = complain_of(&error);
    for (size_t i = 0; !list->status && i < events.count; i++) {
        const char *name = events.events[i].name;
        if (!events.events[i].available)
            add_selection(&(struct tally_selection){.names = &name,
                                                    .count = 1,
                                                    .reason = events.events[i].reason},
                          list);
    }
    listing_free(&events);
    return list->status;
}

static int find_schedule(struct tally_context *context, const struct tally_plan *plan,
                         const struct schedule *schedule)
{
    struct selections passes = {schedule->passes, 0};
    struct selections conflicts = {schedule->conflicts, 0};
    struct selections unavailable = {schedule->unavailable, 0};
    struct tally_error error;
    if (tally_list_passes(plan, add_selection, &passes, &error) ||
        (json_array_size(schedule->passes) > 1 &&
         tally_list_conflicts(plan, add_selection, &conflicts, &error)))
        return complain_of(&error);
    return passes.status || conflicts.status || add_unavailable(&unavailable, context, plan);
}

/* Each selection as a list that -e takes, with its reason under it. */
static void print_selections(const char *title, const json_t *selections, bool numbered)
{
    if (json_array_size(selections) > 0)
        text_print(stdout, STYLE_BOLD, "%s", title);
    for (size_t i = 0; i < json_array_size(selections); i++) {
        const json_t *selection = json_array_get(selections, i);
        const json_t *names = json_object_get(selection, "events");
        const char *name = "";
        fputs("  ", stdout);
        if (numbered)
            printf("%zu  ", i + 1);
        for (size_t k = 0; k < json_array_size(names); k++) {
            name = json_string_value(json_array_get(names, k));
            text_print(stdout, STYLE_PLAIN, "%s%s", k ? "," : "", name);
        }
        putchar('\n');
        text_paragraph(stdout, STYLE_DIM, 6, bare_reason(record_text(selection, "reason"), name));
    }
}

static int print_text(struct invocation *call, const struct schedule *schedule)
{
    size_t passes = json_array_size(schedule->passes);
    if (print_machine(call))
        return EXIT_FAILURE;
    if (passes == 0)
        puts("None of these can be counted here.");
    else
        text_print(stdout, STYLE_BOLD, "%zu %s:\n", passes, passes == 1 ? "pass" : "passes");
    print_selections("", schedule->passes, true);
    print_selections("\nThese do not fit together:\n", schedule->conflicts, false);
    print_selections("\nLeft out:\n", schedule->unavailable, false);
    if (passes > 1)
        puts(
            "\n`tally stat --passes` counts them exactly; `tally stat` estimates them in one run.");
    return EXIT_SUCCESS;
}

static int add_rows(json_t *rows, const char *kind, const json_t *selections)
{
    for (size_t i = 0; i < json_array_size(selections); i++) {
        const json_t *selection = json_array_get(selections, i);
        const json_t *names = json_object_get(selection, "events");
        for (size_t k = 0; k < json_array_size(names); k++)
            if (append_record(rows, json_pack("{ss sI sO sO}", "kind", kind, "number",
                                              (json_int_t)i + 1, "name", json_array_get(names, k),
                                              "reason", json_object_get(selection, "reason"))))
                return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}

static int print_data(struct invocation *call, const struct schedule *schedule)
{
    static const char *const columns[] = {"kind", "number", "name", "reason", NULL};
    json_t *list = json_array();
    int status = EXIT_SUCCESS;
    if (call->format == FORMAT_CSV) {
        status = add_rows(list, "pass", schedule->passes) ||
                 add_rows(list, "conflict", schedule->conflicts) ||
                 add_rows(list, "unavailable", schedule->unavailable) ||
                 print_csv(call, list, columns);
    } else {
        for (size_t i = 0; !status && i < json_array_size(schedule->passes); i++)
            status = append_record(
                list, json_incref(json_object_get(json_array_get(schedule->passes, i), "events")));
        status = status || print_json(call, json_pack("{sO sO sO}", "passes", list, "conflicts",
                                                      schedule->conflicts, "unavailable",
                                                      schedule->unavailable));
    }
    json_decref(list);
    return status;
}

/* The names of every option and operand, as one list to free; or NULL. */
static char *join_names(const struct invocation *call)
{
    char *names = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&names, &length);
    if (!stream)
        return NULL;
    for (size_t i = 0; i < call->given_count; i++)
        if (call->given[i].option->argument)
            fprintf(stream, "%s%s", ftell(stream) ? "," : "", call->given[i].value);
    for (size_t i = 0; i < call->operand_count; i++)
        fprintf(stream, "%s%s", ftell(stream) ? "," : "", call->operands[i]);
    if (fclose(stream) == 0)
        return names;
    free(names);
    return NULL;
}

static int plan_names(struct invocation *call, const char *names)
{
    struct tally_options options = {.size = sizeof options,
                                    .context = invocation_context(call),
                                    .flags =
                                        option_value(call, "keep-going") ? TALLY_KEEP_GOING : 0};
    if (!options.context)
        return EXIT_FAILURE;
    struct tally_error error;
    struct tally_plan *plan = tally_plan_create(names, &options, &error);
    if (!plan)
        return complain_of(&error);
    struct schedule schedule = {json_array(), json_array(), json_array()};
    int status =
        find_schedule(call->context, plan, &schedule) ||
        (call->format == FORMAT_TEXT ? print_text(call, &schedule) : print_data(call, &schedule)) ||
        json_array_size(schedule.passes) == 0;
    json_decref(schedule.passes);
    json_decref(schedule.conflicts);
    json_decref(schedule.unavailable);
    tally_plan_destroy(plan);
    return status;
}

static int run(struct invocation *call)
{
    char *names = join_names(call);
    if (!names)
        return complain("out of memory");
    int status = *names ? plan_names(call, names) : usage_error(call, "name events with -e or -g");
    free(names);
    return status;
}

const struct command command_plan = {
    .name = "plan",
    .operands = "[NAME]...",
    .summary = "Divide events into the fewest passes that count exactly",
    .details = "Shows what fits on the counters together, and what conflicts with what: by trial "
               "runs here, and by known constraints for a --sysroot. An event whose own terms do "
               "not fit together appears as those terms.",
    .examples = "tally plan -e PAPI_TOT_INS,PAPI_DP_OPS -g L2\n"
                "tally plan --sysroot node -g TOPDOWN",
    .options =
        (const struct command_option[]){
            {"events", 'e', "LIST", "Events, presets and metrics, separated by commas"},
            {"group", 'g', "GROUP", "The members of a group"},
            {"keep-going", 0, NULL, "Leave out an event that cannot be counted, and plan the rest"},
            {0}},
    .run = run,
};
