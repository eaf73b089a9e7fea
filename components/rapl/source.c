#include "rapl/source.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int source_add(struct source *source, const struct tally_host *host, struct zone zone,
               const char *path, struct tally_error *error)
{
    if (zone.domain == DOMAIN_PLATFORM) {
        zone.socket = -1;
        zone.part = 0;
    }
    for (size_t i = 0; i < source->count; i++) {
        const struct zone *other = &source->zones[i];
        if (other->domain == zone.domain && other->socket == zone.socket &&
            other->part == zone.part)
            return TALLY_OK;
    }
    struct zone *zones = reallocarray(source->zones, source->count + 1, sizeof zone);
    if (zones)
        source->zones = zones;
    if (!zones || (path && asprintf(&zone.path, "%s%s", host->machine->sysroot, path) < 0))
        return tally_fail(error, TALLY_ERROR_MEMORY, "out of memory");
    zones[source->count++] = zone;
    return TALLY_OK;
}

void source_free(struct source *source)
{
    for (size_t i = 0; i < source->count; i++)
        free(source->zones[i].path);
    free(source->zones);
    *source = (struct source){0};
}

static int read_register(int descriptor, uint32_t address, uint64_t *raw)
{
    ssize_t length = pread(descriptor, raw, sizeof *raw, (off_t)address);
    if (length != sizeof *raw)
        return length < 0 ? errno : EIO;
    *raw &= UINT32_MAX;
    return 0;
}

static int read_number(int descriptor, uint64_t *raw)
{
    char text[20];
    ssize_t length = read(descriptor, text, sizeof text);
    if (length < 0)
        return errno;
    ssize_t digits = 0;
    for (*raw = 0; digits < length && text[digits] >= '0' && text[digits] <= '9'; digits++)
        *raw = *raw * 10 + (uint64_t)(text[digits] - '0');
    if (digits == 0 || digits == sizeof text)
        return EBADMSG;
    return digits == length || (unsigned char)text[digits] <= ' ' ? 0 : EBADMSG;
}

/* The file is opened each time: the kernel makes a zone anew when its CPUs come back online. */
int zone_read(const struct zone *zone, uint64_t *raw)
{
    int descriptor = open(zone->path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return errno;
    int number = zone->address ? read_register(descriptor, zone->address, raw)
                               : read_number(descriptor, raw);
    close(descriptor);
    return number;
}

int zone_refuse(const struct zone *zone, int number, struct tally_error *error)
{
    int code = TALLY_ERROR_FILE;
    if (number == EACCES || number == EPERM)
        code = TALLY_ERROR_PERMISSION;
    else if (number == EMFILE)
        code = TALLY_ERROR_DESCRIPTORS;
    tally_describe(error, code, "cannot read %s: %s", zone->path,
                   number == EBADMSG ? "it holds no number" : strerror(number));
    error->system_error = number;
    if (code == TALLY_ERROR_DESCRIPTORS)
        tally_advise(error, "raise the limit with ulimit -n; one descriptor is enough");
    else if (code == TALLY_ERROR_PERMISSION && zone->address)
        tally_advise(error, "the MSRs need read access (sudo chmod o+r /dev/cpu/*/msr) and "
                            "CAP_SYS_RAWIO (sudo setcap cap_sys_rawio=ep PROGRAM); "
                            "sudo modprobe rapl gives the power PMU, which needs neither");
    else if (code == TALLY_ERROR_PERMISSION)
        tally_advise(error, "Linux lets only root read it; until the next boot, allow others with: "
                            "sudo chmod o+r /sys/class/powercap/intel-rapl:*/energy_uj");
    return code;
}
