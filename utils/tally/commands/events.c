#include "listed.h"

/* The component that bare names try first, or NULL. */
static const struct probed_component *first_tried(const struct component_survey *survey)
{
    const struct probed_component *first = NULL;
    for (size_t i = 0; i < survey->count; i++) {
        const struct probed_component *component = &survey->components[i];
        if (component->flags & TALLY_COMPONENT_SELECTED)
            return component;
        if (!first && component->priority >= 0 && component->state == TALLY_COMPONENT_READY)
            first = component;
    }
    return first;
}

static int list_events(struct invocation *call, const struct component_survey *survey,
                       struct listing *listing)
{
    const char *pattern = call->operands[0];
    const struct probed_component *first = first_tried(survey);
    bool selected = first && (first->flags & TALLY_COMPONENT_SELECTED);
    if (selected && first->state != TALLY_COMPONENT_READY)
        return complain_of(&first->error);

    struct tally_error error;
    if (list_definitions(call->context, VENDOR_NAMES, pattern, listing, &error))
        return complain_of(&error);
    for (size_t i = 0; i < survey->count; i++) {
        const struct probed_component *component = &survey->components[i];
        if (component->state != TALLY_COMPONENT_READY || (selected && component != first))
            continue;
        if (list_native_events(call->context, component->name, component == first, pattern, listing,
                               &error))
            return complain_of(&error);
    }
    return EXIT_SUCCESS;
}

static void print_silent_components(const struct component_survey *survey)
{
    putchar('\n');
    for (size_t i = 0; i < survey->count; i++) {
        const struct probed_component *component = &survey->components[i];
        if (component->state != TALLY_COMPONENT_READY)
            text_print(stdout, STYLE_DIM, "No events from %s: %s\n", component->name,
                       component->error.message);
    }
}

static int run(struct invocation *call)
{
    if (call->operand_count > 1)
        return usage_error(call, "give one pattern at most");
    struct component_survey survey;
    struct listing listing = {0};
    int status = prepare_listing(call, &survey) || list_events(call, &survey, &listing) ||
                 print_events(call, &listing, "events");
    if (!status && call->format == FORMAT_TEXT && option_value(call, "all"))
        print_silent_components(&survey);
    listing_free(&listing);
    free(survey.components);
    return status;
}

const struct command command_events = {
    .name = "events",
    .operands = "[PATTERN]",
    .summary = "List the native events that can be counted here",
    .details = "Lists the events of every component that is ready, or of the one selected with "
               "--component. Each is tried before it is called available. PATTERN is a part of a "
               "name, or a wildcard with * and ?. Case does not matter, and : and . are alike.",
    .examples = "tally events L2_RQSTS\n"
                "tally events --all 'rapl:::*'\n"
                "tally events --sysroot node --vendor-events perfmon",
    .options =
        (const struct command_option[]){
            {"all", 'a', NULL, "Add those that cannot, each with its reason"}, {0}},
    .run = run,
};
