#include "cli/records.h"
#include "terminal/text.h"

#include <string.h>

struct linter {
    struct invocation *call;
    const char *file; /* NULL for those in force */
    struct tally_context *context;
    json_t *faults;
    size_t count;
    int status;
};

/* Where ":LINE: " starts in "file:LINE: message", or NULL. */
static const char *find_line(const char *fault)
{
    for (const char *colon = strchr(fault, ':'); colon; colon = strchr(colon + 1, ':')) {
        size_t digits = strspn(colon + 1, "0123456789");
        if (digits > 0 && strncmp(colon + 1 + digits, ": ", 2) == 0)
            return colon;
    }
    return NULL;
}

static int add_fault(const char *fault, void *data)
{
    struct linter *linter = data;
    linter->count++;
    if (linter->call->format == FORMAT_TEXT) {
        text_write(stdout, STYLE_PLAIN, fault, strlen(fault));
        putchar('\n');
        return 0;
    }
    const char *colon = find_line(fault);
    char *file = colon ? strndup(fault, (size_t)(colon - fault)) : NULL;
    json_t *record =
        json_pack("{so so so}", "file", result_string(colon ? file : linter->file), "line",
                  colon ? json_integer(strtol(colon + 1, NULL, 10)) : json_null(), "message",
                  colon && !file ? NULL : result_string(colon ? strchr(colon, ' ') + 1 : fault));
    free(file);
    linter->status |= append_record(linter->faults, record);
    return linter->status;
}

static bool is_same_file(const char *one, const char *other)
{
    char *first = realpath(one, NULL);
    char *second = realpath(other, NULL);
    bool same = first && second && strcmp(first, second) == 0;
    free(first);
    free(second);
    return same;
}

static void report_misnamed(struct linter *linter, const struct tally_definition *definition,
                            const struct tally_error *error)
{
    if (!error || (error->code != TALLY_ERROR_UNKNOWN_EVENT &&
                   error->code != TALLY_ERROR_UNIT_MASK && error->code != TALLY_ERROR_MODIFIER))
        return;
    /* The library names the row of a term in its message; a fault starts with that. */
    const char *row = find_line(error->message);
    char fault[8192];
    snprintf(fault, sizeof fault, "%s:%u: %s%s%.*s", linter->file ? linter->file : definition->file,
             definition->line, row ? strchr(row, ' ') + 1 : error->message,
             *error->remedy ? "; " : "", (int)strcspn(error->remedy, "\n"), error->remedy);
    add_fault(fault, linter);
}

static int resolve_row(const struct tally_definition *definition, void *data)
{
    struct linter *linter = data;
    if (linter->file ? !is_same_file(linter->file, definition->file) : definition->is_shipped)
        return 0;
    struct tally_options options = {
        .size = sizeof options, .context = linter->context, .flags = TALLY_KEEP_GOING};
    struct tally_error error;
    struct tally_plan *plan = tally_plan_create(definition->name, &options, &error);
    if (!plan) {
        report_misnamed(linter, definition, &error);
        return linter->status;
    }
    for (size_t i = 0; i < tally_plan_event_count(plan); i++)
        report_misnamed(linter, definition, tally_plan_event(plan, i)->error);
    tally_plan_destroy(plan);
    return linter->status;
}

/* Looks up the terms of the rows that apply here, in a context where the file is in force. */
static int resolve_rows(struct linter *linter, struct tally_error *error)
{
    struct tally_config config = linter->call->config;
    size_t count = 0;
    while (config.presets[count])
        count++;
    const char **files = calloc(count + 2, sizeof *files);
    if (!files) {
        linter->status = complain("out of memory");
        return TALLY_OK;
    }
    memcpy(files, config.presets, count * sizeof *files);
    files[count] = linter->file;
    config.presets = files;
    linter->context = tally_context_create(&config, error);
    free(files);
    if (!linter->context)
        return error->code;
    int code = tally_list_definitions(linter->context, resolve_row, linter, error);
    tally_context_destroy(linter->context);
    return code;
}

static int lint_file(struct linter *linter)
{
    struct tally_error error;
    if (tally_list_faults(linter->call->context, linter->file, add_fault, linter, &error) ||
        (option_value(linter->call, "resolve") && resolve_rows(linter, &error)))
        return complain_of(&error);
    return linter->status;
}

static int run(struct invocation *call)
{
    static const char *const columns[] = {"file", "line", "message", NULL};
    struct tally_error error;
    /* Not invocation_context(), which would warn of the very faults that are listed here. */
    call->context = tally_context_create(&call->config, &error);
    if (!call->context)
        return complain_of(&error);
    struct linter linter = {.call = call, .faults = json_array()};
    int status = EXIT_SUCCESS;
    for (size_t i = 0; i == 0 || i < call->operand_count; i++) {
        linter.file = call->operands[i];
        status |= lint_file(&linter);
    }
    if (call->format != FORMAT_TEXT)
        status |= print_records(call, "faults", linter.faults, columns);
    json_decref(linter.faults);
    return status || linter.count > 0;
}

const struct command command_lint = {
    .name = "lint",
    .operands = "[FILE]...",
    .summary = "Check preset files",
    .details = "Prints `file:line: message` for each faulty row, whatever CPU it is for, and "
               "nothing for a sound file. Without FILE it checks the rows that are in force here. "
               "The exit status is 1 if there is a fault.",
    .examples = "tally lint site.csv\n"
                "tally lint --resolve --sysroot node site.csv",
    .options =
        (const struct command_option[]){
            {"resolve", 0, NULL, "Also look up the event names in rows that apply to this machine"},
            {0}},
    .run = run,
};
