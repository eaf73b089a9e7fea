/* The uncore component: every PMU that counts for a whole socket. */
#include "boxes/boxes.h"

#include <stdlib.h>
#include <string.h>

struct uncore {
    struct perf_machine machine;
    struct boxes boxes;
    char detail[512];
    const char *tags[2];
};

/* Intel's names for the kernel's events, which have the right codes for every server. These are
 * counts of lines, where the kernel's are scaled to MiB. */
static const struct perf_entry intel_entries[] = {
    {.name = "UNC_M_CAS_COUNT.RD",
     .terms = "cas_count_read",
     .description = "64-byte lines read from DRAM",
     .pmu = "uncore_imc"},
    {.name = "UNC_M_CAS_COUNT.WR",
     .terms = "cas_count_write",
     .description = "64-byte lines written to DRAM",
     .pmu = "uncore_imc"},
};

/* Ways to count memory traffic that depend on the kernel as much as on the CPU. The first that
 * this machine has is a tag, for a section of uncore.csv. */
static const struct {
    const char *tag;
    const char *family;
    const char *directory;
    const char *file;
    const char *content;
} memory_layouts[] = {
    {"subchannels", "uncore_imc", "events/", "cas_count_read_sch0", ""},
    {"free_running", "uncore_imc_free_running", "events/", "data_read", ""},
    {"umc", "amd_umc", "", "type", ""},
    {"fabric", "amd_df", "format/", "umask", "24-27"},
};

static int find_memory_layout(struct uncore *uncore, struct tally_error *error)
{
    for (size_t i = 0; i < sizeof memory_layouts / sizeof *memory_layouts; i++) {
        const struct perf_pmu *pmu = boxes_find(&uncore->machine, memory_layouts[i].family);
        if (!pmu)
            continue;
        char text[256];
        int code = perf_pmu_read(&uncore->machine, pmu, memory_layouts[i].directory,
                                 memory_layouts[i].file, text, sizeof text, error);
        if (code && code != TALLY_ERROR_UNKNOWN_EVENT)
            return code;
        if (!code && strstr(text, memory_layouts[i].content)) {
            uncore->tags[0] = memory_layouts[i].tag;
            break;
        }
    }
    return TALLY_OK;
}

/* Whether this user may count for a whole CPU does not depend on the PMU, so a software event
 * finds that out without guessing at an encoding. */
static int check_permission(struct uncore *uncore, const struct perf_pmu *pmu,
                            struct tally_error *error)
{
    enum { SOFTWARE_TYPE = 1 };
    if (uncore->machine.host->machine->flags & TALLY_MACHINE_DESCRIBED)
        return TALLY_OK;
    struct perf_counter counter = {.type = SOFTWARE_TYPE, .cpu = pmu->cpu_count ? pmu->cpus[0] : 0};
    return perf_counter_probe(&uncore->machine, &counter, error);
}

/* A guest may show a power PMU that has no events, so that one alone does not make an uncore. */
static int survey(struct uncore *uncore, struct tally_error *error)
{
    const struct perf_pmu *found = NULL;
    struct family family = {0};
    int code = TALLY_OK;
    while (!(code = boxes_next_family(&uncore->machine, &family, error)) && family.count) {
        perf_append(uncore->detail, sizeof uncore->detail, "%s%s", *uncore->detail ? ", " : "",
                    family.stem);
        if (family.count > 1)
            perf_append(uncore->detail, sizeof uncore->detail, " (%zu)", family.count);
        char text[256];
        if (strcmp(family.stem, "power") != 0 ||
            !perf_pmu_read(&uncore->machine, family.first, "events/", "energy-pkg", text,
                           sizeof text, error))
            found = family.first;
    }
    if (code)
        return code;
    if (!found)
        return boxes_refuse_missing(uncore->machine.host, "uncore", error);
    return check_permission(uncore, found, error);
}

static void uncore_fini(void *state)
{
    struct uncore *uncore = state;
    perf_catalogue_free(&uncore->boxes.catalogue);
    perf_machine_fini(&uncore->machine);
    free(uncore);
}

static int uncore_init(const struct tally_host *host, struct tally_init_report *report,
                       struct tally_error *error)
{
    struct uncore *uncore = calloc(1, sizeof *uncore);
    if (!uncore)
        return tally_fail(error, TALLY_ERROR_MEMORY, "out of memory");
    uncore->boxes.machine = &uncore->machine;
    uncore->boxes.sockets.host = host;
    int code = perf_machine_init(&uncore->machine, host, error);
    if (!code)
        code = survey(uncore, error);
    if (!code)
        code = find_memory_layout(uncore, error);
    if (code) {
        uncore_fini(uncore);
        return code;
    }
    if (!perf_machine_is(&uncore->machine, "AuthenticAMD") &&
        !perf_machine_is(&uncore->machine, "arm"))
        uncore->boxes.table =
            (struct perf_table){intel_entries, sizeof intel_entries / sizeof *intel_entries};
    report->state = uncore;
    report->detail = uncore->detail;
    report->tags = uncore->tags;
    return TALLY_OK;
}

static int uncore_list(void *state, tally_native_callback *callback, void *data,
                       struct tally_error *error)
{
    struct uncore *uncore = state;
    return boxes_list(&uncore->boxes, callback, data, error);
}

static int uncore_resolve(void *state, const struct tally_query *query,
                          tally_native_callback *callback, void *data, struct tally_error *error)
{
    struct uncore *uncore = state;
    return boxes_resolve(&uncore->boxes, query->name, callback, data, error);
}

const struct tally_component *tally_component_v1(void)
{
    static const struct tally_component component = {
        .size = sizeof component,
        .init = uncore_init,
        .fini = uncore_fini,
        .list = uncore_list,
        .resolve = uncore_resolve,
        PERF_SET_SLOTS,
    };
    return &component;
}
