/* The zones of /sys/class/powercap. Their `name` files say what they are: the numbers in their
 * directories' names are no package numbers, and one counter can show up in several places. */
#include "rapl/source.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Looks in `directory` for the zones whose names are `parent`, a colon and a number. */
struct scan {
    const struct tally_host *host;
    struct source *source;
    struct tally_error *error;
    const char *directory;
    const char *parent;
    const struct zone *package; /* that the parent is, or NULL at the top */
    int code;
};

static int scan_directory(struct scan scan);

static int fail_on(const struct scan *scan, const char *path)
{
    int number = errno;
    if (number == ENOENT || number == ENOTDIR)
        return TALLY_OK;
    return tally_fail(scan->error, number == ENOMEM ? TALLY_ERROR_MEMORY : TALLY_ERROR_FILE,
                      "cannot read %s%s: %s", scan->host->machine->sysroot, path, strerror(number));
}

/* A file that is not there reads as "". */
static int read_text(const struct scan *scan, const char *zone, const char *file, char text[64])
{
    char path[PATH_MAX] = "";
    perf_append(path, sizeof path, "%s/%s", zone, file);
    if (scan->host->read_file(scan->host, path, text, 64) >= 0)
        return TALLY_OK;
    text[0] = '\0';
    return fail_on(scan, path);
}

/* Moves past `word` and the number after it. */
static bool take_number(const char **text, const char *word, int *number)
{
    size_t length = strlen(word);
    if (strncmp(*text, word, length) != 0)
        return false;
    size_t digits = strspn(*text + length, "0123456789");
    if (digits == 0 || digits > 4)
        return false;
    *number = (int)strtol(*text + length, NULL, 10);
    *text += length + digits;
    return true;
}

static bool identify(const char *name, const struct zone *package, struct zone *zone)
{
    static const char *const names[DOMAIN_COUNT] = {
        [DOMAIN_DRAM] = "dram", [DOMAIN_CORES] = "core", [DOMAIN_GPU] = "uncore"};
    *zone = (struct zone){.domain = DOMAIN_PACKAGE, .joules = 1e-6};
    if (strcmp(name, "psys") == 0) {
        zone->domain = DOMAIN_PLATFORM;
        return true;
    }
    if (!package)
        return take_number(&name, "package-", &zone->socket) &&
               (!*name || take_number(&name, "-die-", &zone->part));
    zone->socket = package->socket;
    zone->part = package->part;
    for (; zone->domain < DOMAIN_COUNT; zone->domain++)
        if (names[zone->domain] && strcmp(name, names[zone->domain]) == 0)
            return true;
    return false;
}

static int add_zone(const struct scan *scan, const char *entry)
{
    char path[PATH_MAX] = "";
    char text[64];
    struct zone zone;
    perf_append(path, sizeof path, "%s/%s", scan->directory, entry);
    int code = read_text(scan, path, "name", text);
    if (code || !identify(text, scan->package, &zone))
        return code;
    code = read_text(scan, path, "max_energy_range_uj", text);
    if (!perf_number_parse(text, &zone.range))
        zone.range = 0;
    char energy[PATH_MAX] = "";
    perf_append(energy, sizeof energy, "%s/energy_uj", path);
    if (!code)
        code = source_add(scan->source, scan->host, zone, energy, scan->error);
    if (code || zone.domain != DOMAIN_PACKAGE)
        return code;

    /* What belongs to a package lies beside it, or inside it. */
    struct scan inner = *scan;
    inner.parent = entry;
    inner.package = &zone;
    code = scan_directory(inner);
    inner.directory = path;
    return code ? code : scan_directory(inner);
}

static int visit(const char *entry, void *data)
{
    struct scan *scan = data;
    size_t length = strlen(scan->parent);
    if (strncmp(entry, scan->parent, length) == 0 && entry[length] == ':' &&
        !strchr(entry + length + 1, ':'))
        scan->code = add_zone(scan, entry);
    return scan->code;
}

static int scan_directory(struct scan scan)
{
    if (scan.host->list_directory(scan.host, scan.directory, visit, &scan) < 0)
        return fail_on(&scan, scan.directory);
    return scan.code;
}

int powercap_find(const struct tally_host *host, struct source *source, struct tally_error *error)
{
    static const char *const places[][2] = {
        {"/sys/class/powercap", "intel-rapl"},
        {"/sys/class/powercap/intel-rapl", "intel-rapl"},
        {"/sys/class/powercap", "intel-rapl-mmio"},
        {"/sys/class/powercap/intel-rapl-mmio", "intel-rapl-mmio"},
    };
    int code = TALLY_OK;
    for (size_t i = 0; !code && i < sizeof places / sizeof *places; i++)
        code = scan_directory((struct scan){.host = host,
                                            .source = source,
                                            .error = error,
                                            .directory = places[i][0],
                                            .parent = places[i][1]});
    return code;
}
