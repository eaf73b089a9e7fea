#include "terminal/text.h"
#include "tool.h"

#include <string.h>

static const struct command_option options[] = {
    {"check", 'c', NULL, "Try each event, and mark with <NA> those that do not count"},
    {"event", 'e', "NAME", "Show one event with its unit masks"},
    {"include", 'i', "TEXT", "Only events whose names have this text"},
    {"exclude", 'x', "TEXT", "No events whose names have this text"},
    {"noqual", 0, NULL, "Leave out the unit masks"},
    {"nogroups", 0, NULL, "Has no effect: only POWER has groups"},
    {"darr", 0, NULL, "Has no effect: this and the next four select events of the Itanium"},
    {"dear", 0, NULL, "Has no effect"},
    {"iarr", 0, NULL, "Has no effect"},
    {"iear", 0, NULL, "Has no effect"},
    {"opcm", 0, NULL, "Has no effect"},
    {0},
};

enum { NAME_WIDTH = 73, TEXT_WIDTH = 65 };

struct view {
    const char *included, *excluded;
    bool checks, has_masks;
    int listed;
    bool has_working_mask;
};

static void print_description(const char *text)
{
    while (*text) {
        const char *line = text;
        int length = (int)text_take_line(&text, TEXT_WIDTH);
        text_print(stdout, STYLE_PLAIN, "|            %-*.*s |\n", TEXT_WIDTH, length, line);
    }
}

static void print_mask(int code, void *data)
{
    const struct view *view = data;
    const PAPI_event_info_t *info = event_info(code);
    bool fails = view->checks && PAPI_query_event(code) != PAPI_OK;
    text_print(stdout, STYLE_PLAIN, "|     %-*s%4s|\n", NAME_WIDTH - 4, mask_of(info->symbol),
               fails ? "<NA>" : "");
    print_description(info->long_descr);
}

static void try_mask(int code, void *data)
{
    struct view *view = data;
    view->has_working_mask = view->has_working_mask || PAPI_query_event(code) == PAPI_OK;
}

static void print_event(int code, void *data)
{
    struct view *view = data;
    const PAPI_event_info_t *info = event_info(code);
    if ((view->included && !strcasestr(info->symbol, view->included)) ||
        (view->excluded && strcasestr(info->symbol, view->excluded)))
        return;
    view->listed++;
    view->has_working_mask = !view->checks || PAPI_query_event(code) == PAPI_OK;
    each_mask(code, try_mask, view);
    text_print(stdout, STYLE_PLAIN, "| %-*s%4s|\n", NAME_WIDTH, info->symbol,
               view->has_working_mask ? "" : "<NA>");
    print_description(info->long_descr);
    if (*info->units)
        text_print(stdout, STYLE_PLAIN, "|     Units: %-*s |\n", TEXT_WIDTH, info->units);
    if (view->has_masks)
        each_mask(code, print_mask, view);
    print_rule('-');
}

static void print_qualifier(int code, void *data)
{
    bool *has_heading = data;
    const PAPI_event_info_t *info = event_info(code);
    if (!*has_heading)
        puts("\nQualifiers:         Name -- Description");
    *has_heading = true;
    text_print(stdout, STYLE_PLAIN, "      Info: %12s -- %s\n", mask_of(info->symbol),
               info->long_descr);
}

static int print_one(const char *name)
{
    /* An event that needs a mask has a code once its component is listed. */
    int code;
    for (int i = 0; i < PAPI_num_components() && PAPI_event_name_to_code(name, &code); i++)
        PAPI_get_component_info(i);
    if (PAPI_event_name_to_code(name, &code) != PAPI_OK)
        return complain_of_papi();
    const PAPI_event_info_t *info = event_info(code);
    text_print(stdout, STYLE_PLAIN, "Event name:     %s\nDescription:    %s\n", info->symbol,
               info->long_descr);
    if (*info->note)
        text_print(stdout, STYLE_PLAIN, "Note:           %s\n", info->note);
    bool has_heading = false;
    if (IS_NATIVE(code) && !*mask_of(name))
        each_mask(code, print_qualifier, &has_heading);
    return EXIT_SUCCESS;
}

static int run(struct invocation *call)
{
    int status = start_papi(call, true);
    if (status)
        return status;
    print_machine("Available native events and hardware information.");
    if (option_value(call, "event"))
        return print_one(option_value(call, "event"));

    struct view view = {
        .included = option_value(call, "include"),
        .excluded = option_value(call, "exclude"),
        .checks = option_value(call, "check"),
        .has_masks = !option_value(call, "noqual"),
    };
    for (int i = 0; i < PAPI_num_components(); i++) {
        const PAPI_component_info_t *component = PAPI_get_component_info(i);
        if (component->disabled)
            continue;
        print_rule('=');
        printf(" Native Events in Component: %s\n", component->name);
        print_rule('=');
        each_native_event(i, print_event, &view);
    }
    printf("\nTotal events reported: %d\n", view.listed);
    return EXIT_SUCCESS;
}

const struct command tool = {
    .name = "papi_native_avail",
    .summary = "List the native events of every component",
    .options = options,
    .run = run,
};
