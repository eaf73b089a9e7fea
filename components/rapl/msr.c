/* The zones behind /dev/cpu/N/msr, and each model's units. */
#include "rapl/source.h"

#include <errno.h>
#include <limits.h>
#include <string.h>

struct registers {
    uint32_t unit;
    uint32_t energy[DOMAIN_COUNT]; /* 0 for none */
};

static const struct registers intel_registers = {0x606,
                                                 {[DOMAIN_PACKAGE] = 0x611,
                                                  [DOMAIN_DRAM] = 0x619,
                                                  [DOMAIN_CORES] = 0x639,
                                                  [DOMAIN_GPU] = 0x641,
                                                  [DOMAIN_PLATFORM] = 0x64d}};
static const struct registers amd_registers = {
    0xc0010299, {[DOMAIN_PACKAGE] = 0xc001029b, [DOMAIN_CORES] = 0xc001029a}};

/* Models of Intel's family 6 that depart from the unit register, or always have a DRAM zone. */
static const struct quirk {
    uint8_t models[9]; /* end with 0 */
    bool has_dram;
    bool counts_microjoules;     /* the unit is 2^E microjoules, not 2^-E joules */
    double joules[DOMAIN_COUNT]; /* 0 for the unit register's */
} quirks[] = {
    /* Servers from Haswell to Ice Lake, and Xeon Phi */
    {.models = {0x3f, 0x4f, 0x56, 0x55, 0x6a, 0x6c, 0x57, 0x85},
     .has_dram = true,
     .joules[DOMAIN_DRAM] = 0x1p-16},
    /* Sapphire and Emerald Rapids */
    {.models = {0x8f, 0xcf}, .has_dram = true, .joules[DOMAIN_PLATFORM] = 1},
    /* Silvermont and Airmont */
    {.models = {0x37, 0x4a, 0x4c, 0x5a}, .counts_microjoules = true},
};

struct survey {
    struct sockets *sockets;
    struct source *source;
    struct tally_error *error;
    const struct registers *registers;
    struct quirk quirk;
    int code;
};

static bool has_package(const struct source *source, int socket, int die)
{
    for (size_t i = 0; i < source->count; i++)
        if (source->zones[i].domain == DOMAIN_PACKAGE && source->zones[i].socket == socket &&
            source->zones[i].part == die)
            return true;
    return false;
}

/* Adds a domain of the CPU whose device is `zone.path`, unless the CPU lacks it. Then its register
 * cannot be read, or stays at 0. */
static int add_domain(const struct survey *survey, struct zone zone, enum domain domain,
                      const char *device)
{
    uint64_t unit = 0;
    uint64_t energy = 0;
    zone.domain = domain;
    zone.address = survey->registers->unit;
    int number = zone_read(&zone, &unit);
    zone.address = survey->registers->energy[domain];
    if (!number)
        number = zone_read(&zone, &energy);
    if (number)
        return number == EIO || number == ENOENT ? TALLY_OK
                                                 : zone_refuse(&zone, number, survey->error);
    bool is_expected =
        domain == DOMAIN_PACKAGE || (domain == DOMAIN_DRAM && survey->quirk.has_dram);
    if (unit == 0 || (energy == 0 && !is_expected))
        return TALLY_OK;

    double power = (double)(UINT64_C(1) << (unit >> 8 & 0x1f));
    zone.joules = survey->quirk.counts_microjoules ? power * 1e-6 : 1 / power;
    if (survey->quirk.joules[domain] > 0)
        zone.joules = survey->quirk.joules[domain];
    return source_add(survey->source, survey->sockets->host, zone, device, survey->error);
}

/* Intel has one set of registers for each die. AMD has one for each package, and for each core. */
static int add_cpu(const struct survey *survey, int cpu)
{
    const struct tally_host *host = survey->sockets->host;
    bool is_amd = survey->registers == &amd_registers;
    char path[PATH_MAX] = "";
    perf_append(path, sizeof path, "%s/dev/cpu/%d/msr", host->machine->sysroot, cpu);
    const char *device = path + strlen(host->machine->sysroot);
    struct zone zone = {.path = path, .range = UINT64_C(1) << 32};
    int part = -1;
    int code = sockets_find(survey->sockets, cpu, &zone.socket, survey->error);
    if (!code)
        code = topology_read(host, cpu, is_amd ? "thread_siblings_list" : "die_id", &part,
                             survey->error);
    zone.socket = zone.socket < 0 ? 0 : zone.socket;
    zone.part = is_amd || part < 0 ? 0 : part;

    if (!has_package(survey->source, zone.socket, zone.part))
        for (enum domain domain = 0; !code && domain < DOMAIN_COUNT; domain++)
            if (survey->registers->energy[domain] && !(is_amd && domain == DOMAIN_CORES))
                code = add_domain(survey, zone, domain, device);
    zone.part = part;
    return code || !is_amd || part < 0 ? code : add_domain(survey, zone, DOMAIN_CORES, device);
}

static int visit(const char *entry, void *data)
{
    struct survey *survey = data;
    uint64_t cpu = 0;
    if (perf_number_parse(entry, &cpu) && cpu < SOCKETS_MAX_CPUS)
        survey->code = add_cpu(survey, (int)cpu);
    return survey->code;
}

int msr_find(struct sockets *sockets, struct source *source, struct tally_error *error)
{
    const struct tally_host *host = sockets->host;
    const struct tally_machine *cpu = host->machine;
    struct survey survey = {.sockets = sockets, .source = source, .error = error};
    if (strcmp(cpu->vendor, "GenuineIntel") == 0)
        survey.registers = &intel_registers;
    else if (strcmp(cpu->vendor, "AuthenticAMD") == 0 || strcmp(cpu->vendor, "HygonGenuine") == 0)
        survey.registers = &amd_registers;
    else
        return TALLY_OK;
    for (size_t i = 0; i < sizeof quirks / sizeof *quirks; i++)
        for (const uint8_t *model = quirks[i].models; *model; model++)
            if (cpu->family == 6 && cpu->model == *model)
                survey.quirk = quirks[i];

    if (host->list_directory(host, "/dev/cpu", visit, &survey) < 0 && errno != ENOENT)
        return tally_fail(error, TALLY_ERROR_FILE, "cannot list %s/dev/cpu: %s", cpu->sysroot,
                          strerror(errno));
    return survey.code;
}
