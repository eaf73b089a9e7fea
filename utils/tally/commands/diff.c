#include "cli/command.h"
#include "report/compare.h"
#include "report/inputs.h"
#include "terminal/cells.h"

#include <math.h>
#include <render/grid.h>
#include <render/render.h>
#include <string.h>

static bool has_verdict(const json_t *row, const char *verdict)
{
    return strcmp(result_text(row, "verdict"), verdict) == 0;
}

static bool fails(const json_t *row)
{
    return has_verdict(row, "exceeded") || has_verdict(row, "unknown");
}

static void add_side(struct grid *grid, const json_t *value)
{
    grid_cell(grid, STYLE_PLAIN, "%s%s",
              strcmp(result_text(value, "status"), "scaled") == 0 ? "~" : "",
              json_is_object(value) ? render_number(value).text : "");
}

static void add_change(struct grid *grid, const json_t *row)
{
    const json_t *before = json_object_get(row, "before"), *after = json_object_get(row, "after");
    const char *reason = result_text(row, "reason");
    double percent = 100 * result_number(row, "change");
    enum style style = fails(row) ? STYLE_BAD : STYLE_PLAIN;
    add_side(grid, before);
    add_side(grid, after);
    grid_text(grid, result_text(row, "unit"));
    if (isnan(percent))
        grid_cell(grid, style, "%s", *reason ? "" : "from 0");
    else
        grid_cell(grid, style, fabs(percent) < 0.005 && percent != 0 ? "%+.1e%%" : "%+.2f%%",
                  percent);
    bool is_emulated = json_is_true(json_object_get(after, "emulated"));
    const char *verdict = has_verdict(row, "exceeded")  ? "PAST THE THRESHOLD"
                          : has_verdict(row, "unknown") ? "CANNOT BE CHECKED: "
                                                        : "";
    grid_cell(grid, fails(row) ? STYLE_BAD : STYLE_DIM, "%s%s%s", verdict, reason,
              is_emulated && !*verdict && !*reason ? "emulated" : "");
}

static int print_table(const json_t *rows, const json_t *notices)
{
    static const char *const headings[] = {"Event", "Before", "After", "", "Change", "Remarks"};
    struct grid grid = {.ends_with_prose = true};
    grid_row(&grid, (struct grid_row){0});
    for (size_t i = 0; i < sizeof headings / sizeof *headings; i++)
        grid_text(&grid, headings[i]);
    const json_t *region = json_null();
    for (size_t i = 0; i < json_array_size(rows); i++) {
        const json_t *row = json_array_get(rows, i);
        if (strcmp(result_text(row, "reason"), "no numbers") == 0 && !fails(row))
            continue;
        if (!json_equal(region, json_object_get(row, "region"))) {
            region = json_object_get(row, "region");
            grid_row(&grid, (struct grid_row){0});
            grid_cell(&grid, STYLE_BOLD, "region %s", json_string_value(region));
        }
        grid_row(&grid, (struct grid_row){.depth = json_is_string(region)});
        grid_text(&grid, result_text(row, "name"));
        add_change(&grid, row);
    }
    int status = grid_print(&grid, stdout);
    for (size_t i = 0; i < json_array_size(notices); i++) {
        fputs(i ? "" : "\n", stdout);
        text_paragraph(stdout, STYLE_PLAIN, 2, json_string_value(json_array_get(notices, i)));
    }
    return status;
}

static void print_csv_rows(const json_t *rows)
{
    static const char *const columns[] = {"region", "name", "unit", "change", "verdict", "reason"};
    static const char *const members[] = {"value", "status", "coverage", "emulated"};
    for (size_t i = 0; i <= json_array_size(rows); i++) {
        const json_t *row = i ? json_array_get(rows, i - 1) : NULL;
        struct cells cells = {stdout, 0};
        for (size_t k = 0; k < sizeof columns / sizeof *columns; k++)
            row ? render_cell(&cells, json_object_get(row, columns[k]))
                : cells_text(&cells, columns[k]);
        for (size_t k = 0; k < 2 * sizeof members / sizeof *members; k++) {
            const char *side = k % 2 ? "after" : "before", *member = members[k / 2];
            char heading[32];
            snprintf(heading, sizeof heading, "%s_%s", side, member);
            row ? render_cell(&cells, json_object_get(json_object_get(row, side), member))
                : cells_text(&cells, heading);
        }
        cells_end(&cells);
    }
}

/* The caveats of either result, once each. */
static json_t *notices_of(const json_t *before, const json_t *after)
{
    json_t *holder = json_pack("{s:o}", "warnings", render_notices(before));
    json_t *more = render_notices(after);
    int failed = !holder || !more;
    for (size_t i = 0; !failed && i < json_array_size(more); i++)
        failed = result_warn(holder, "%s", json_string_value(json_array_get(more, i)));
    if (!failed && strcmp(result_text(before, "cpu"), result_text(after, "cpu")) != 0)
        failed = result_warn(holder, "Warning: the runs were on different kinds of CPU");
    if (!failed && result_integer(before, "ranks") != result_integer(after, "ranks"))
        failed = result_warn(holder, "Warning: the runs had different numbers of ranks");
    json_t *notices = failed ? NULL : json_incref(json_object_get(holder, "warnings"));
    json_decref(holder);
    json_decref(more);
    return notices;
}

static int print_changes(const struct invocation *call, json_t *rows, json_t *notices, bool passed)
{
    if (call->format == FORMAT_TEXT)
        return print_table(rows, notices);
    if (call->format == FORMAT_CSV) {
        print_csv_rows(rows);
        return EXIT_SUCCESS;
    }
    json_t *document = json_pack("{s:i, s:b, s:O, s:O}", "format", RESULT_FORMAT, "passed",
                                 (int)passed, "changes", rows, "warnings", notices);
    int failed = json_dumpf(document, stdout, RESULT_DUMP_FLAGS | JSON_INDENT(2));
    putchar('\n');
    json_decref(document);
    return failed && !ferror(stdout) ? complain("out of memory") : EXIT_SUCCESS;
}

/* A check that cannot be made fails: a CI job must not pass on a typo, or on a run that crashed. */
static bool explain_failures(const struct invocation *call, json_t *const reports[2],
                             const json_t *rows, const struct threshold *thresholds)
{
    size_t failures = 0, exceeded = 0, unknown = 0;
    for (size_t i = 0; i < json_array_size(rows); i++) {
        exceeded += has_verdict(json_array_get(rows, i), "exceeded");
        unknown += has_verdict(json_array_get(rows, i), "unknown");
    }
    if (exceeded)
        complain("%zu value%s past the threshold", exceeded, exceeded > 1 ? "s are" : " is");
    if (unknown)
        complain("%zu value%s cannot be checked", unknown, unknown > 1 ? "s" : "");
    for (size_t i = 0; i < call->given_count; i++) {
        if (!thresholds[i].is_applied && ++failures)
            complain("--threshold %s applies to no value of these results", call->given[i].value);
    }
    for (size_t i = 0; i < 2; i++) {
        long long status = result_integer(reports[i], "exit_status");
        if (!report_is_whole(reports[i]) && ++failures)
            complain("%s is incomplete", call->operands[i]);
        if (call->given_count > 0 && i == 1 &&
            status != result_integer(reports[0], "exit_status") && ++failures)
            complain("the command ended otherwise in %s, with status %lld", call->operands[i],
                     status);
    }
    return failures + exceeded + unknown > 0;
}

static json_t *load(const char *path)
{
    struct inputs inputs = {0};
    json_t *report = inputs_add(&inputs, path) ? NULL : report_of(&inputs);
    inputs_free(&inputs);
    return report;
}

static int compare(const struct invocation *call, struct threshold *thresholds)
{
    json_t *const reports[2] = {load(call->operands[0]), load(call->operands[1])};
    int status = EXIT_FAILURE;
    if (reports[0] && reports[1]) {
        json_t *rows = compare_results(reports[0], reports[1], thresholds, call->given_count);
        json_t *notices = notices_of(reports[0], reports[1]);
        if (!rows || !notices) {
            complain("out of memory");
        } else if (call->format == FORMAT_JSON) {
            bool failed = explain_failures(call, reports, rows, thresholds);
            status = print_changes(call, rows, notices, !failed) || failed;
        } else {
            status = print_changes(call, rows, notices, true) |
                     explain_failures(call, reports, rows, thresholds);
        }
        json_decref(rows);
        json_decref(notices);
    }
    json_decref(reports[0]);
    json_decref(reports[1]);
    return status;
}

static int run(struct invocation *call)
{
    if (call->operand_count != 2)
        return usage_error(call, "name two results: the one before, and the one after");
    struct threshold *thresholds = calloc(call->given_count + 1, sizeof *thresholds);
    if (!thresholds)
        return complain("out of memory");
    int status = EXIT_SUCCESS;
    for (size_t i = 0; !status && i < call->given_count; i++) {
        if (!threshold_parse(&thresholds[i], call->given[i].value))
            status = usage_error(call, "--threshold takes 2%% or PAPI_TOT_INS=2%%, not \"%s\"",
                                 call->given[i].value);
    }
    if (!status)
        status = compare(call, thresholds);
    free(thresholds);
    return status;
}

const struct command command_diff = {
    .name = "diff",
    .operands = "BEFORE AFTER",
    .summary = "Compare two results, and fail past a threshold",
    .details = "Each is a result file, or the directory of a job. A threshold holds for the whole "
               "run and for each region that both have. One without a name covers every count, but "
               "no metric and not `seconds`. A negative one limits a fall.\n"
               "The exit status is 1 if a value is past its threshold or cannot be checked.",
    .examples = "tally diff before.json after.json\n"
                "tally diff -t PAPI_TOT_INS=2% -t IPC=-5% before.json after.json",
    .options = (const struct command_option[]){{"threshold", 't', "[NAME=]PERCENT",
                                                "Fail if a value rises by more; may be repeated"},
                                               {0}},
    .run = run,
};
