/* Reads the table of native events. */
#include "bgl_upc.h"

#include <csv.h>
#include <engine/settings.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define TABLE_FILE "bgl_upc-events.csv"

enum { NAME, PERMITTED, SIGNAL, DESCRIPTION, COLUMNS };
enum { MOST_ROWS = 4096, LONGEST_NAME = 100 };

struct reader {
    struct unit *unit;
    const char *path;
    unsigned line;
    char *fields[COLUMNS];
    unsigned field_count;
    int code;
    struct tally_error *error;
};

static bool parse_counters(const char *text, uint64_t *counters)
{
    for (uint64_t counter; *text; *counters |= 1ULL << counter)
        if (!engine_parse_number(&text, &counter) || counter >= COUNTERS)
            return false;
    return true;
}

void table_format_counters(uint64_t counters, char *text, size_t capacity)
{
    size_t used = 0;
    *text = '\0';
    for (int counter = 0; counter < COUNTERS && used < capacity; counter++)
        if (counters >> counter & 1)
            used +=
                (size_t)snprintf(text + used, capacity - used, "%s%d", used ? " " : "", counter);
}

/* Gives what is wrong with the row, or NULL. */
static const char *add_row(struct reader *reader)
{
    char **fields = reader->fields;
    struct unit *unit = reader->unit;
    struct row row = {.name = fields[NAME], .description = fields[DESCRIPTION]};
    if (reader->field_count < COLUMNS)
        return "expected name,counters,signal,description, separated by commas";
    if (strlen(row.name) > LONGEST_NAME || strpbrk(row.name, ":., "))
        return "a name has at most 100 characters, and no blank or punctuation";
    if (!parse_counters(fields[PERMITTED], &row.counters))
        return "counters are numbers from 0 to 52, separated by blanks";
    if (*fields[SIGNAL] && !signal_parse(fields[SIGNAL], &row))
        return "the model has no such signal, core or link";
    if (unit->row_count == MOST_ROWS)
        return "there are more than 4096 events";
    unit->rows[unit->row_count++] = row;
    fields[NAME] = fields[DESCRIPTION] = NULL;
    return NULL;
}

static void take_field(void *text, size_t length, void *data)
{
    struct reader *reader = data;
    if (reader->code || reader->field_count == COLUMNS)
        return;
    char *field = strndup(text ? text : "", length);
    reader->fields[reader->field_count++] = field;
    if (!field)
        reader->code = tally_fail(reader->error, TALLY_ERROR_MEMORY, "out of memory");
}

static void end_row(int terminator, void *data)
{
    (void)terminator;
    struct reader *reader = data;
    const char *name = reader->code || !reader->field_count ? "" : reader->fields[NAME];
    const char *fault =
        *name && *name != '#' && strcasecmp(name, "name") != 0 ? add_row(reader) : NULL;
    if (fault)
        reader->code = tally_fail(reader->error, TALLY_ERROR_FILE, "%s:%u: %s", reader->path,
                                  reader->line, fault);
    while (reader->field_count)
        free(reader->fields[--reader->field_count]);
}

static int read_rows(struct reader *reader, FILE *file)
{
    struct csv_parser parser;
    char *line = NULL;
    size_t capacity = 0;
    csv_init(&parser, 0);
    while (!reader->code && getline(&line, &capacity, file) > 0) {
        const char *text = line + (strncmp(line, "\xef\xbb\xbf", 3) == 0 ? 3 : 0);
        reader->line++;
        if (csv_parse(&parser, text, strlen(text), take_field, end_row, reader) != strlen(text))
            reader->code = tally_fail(reader->error, TALLY_ERROR_MEMORY, "out of memory");
    }
    if (!reader->code && !feof(file))
        reader->code = tally_fail(reader->error, TALLY_ERROR_FILE, "cannot read %s: %s",
                                  reader->path, strerror(errno));
    csv_fini(&parser, take_field, end_row, reader);
    csv_free(&parser);
    free(line);
    if (!reader->code && !reader->unit->row_count)
        return tally_fail(reader->error, TALLY_ERROR_FILE, "%s has no events", reader->path);
    return reader->code;
}

int table_load(struct unit *unit, const struct tally_host *host, struct tally_error *error)
{
    char path[PATH_MAX];
    FILE *file = host->find_file(host, TABLE_FILE, path, sizeof path) ? NULL : fopen(path, "re");
    if (!file)
        return tally_fail(error, TALLY_ERROR_FILE, "cannot open " TABLE_FILE ": %s",
                          strerror(errno));
    struct reader reader = {.unit = unit, .path = path, .error = error};
    unit->rows = calloc(MOST_ROWS, sizeof *unit->rows);
    int code = unit->rows ? read_rows(&reader, file)
                          : tally_fail(error, TALLY_ERROR_MEMORY, "out of memory");
    (void)fclose(file);
    return code;
}

void table_free(struct unit *unit)
{
    for (size_t i = 0; i < unit->row_count; i++) {
        free(unit->rows[i].name);
        free(unit->rows[i].description);
    }
    free(unit->rows);
}
