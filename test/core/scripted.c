#include "scripted.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

TALLY_API struct script script;

struct set {
    size_t count;
    uint64_t codes[];
};

static const char *const tags[] = {"mode_a", NULL};

static struct tally_native_event describe(uint64_t code, char name[16])
{
    static const char *const special[] = {"level", "joules", "refused"};
    if (code < SCRIPTED_EVENTS)
        (void)snprintf(name, 16, "e%d", (int)code);
    return (struct tally_native_event){
        .size = sizeof(struct tally_native_event),
        .name = code < SCRIPTED_EVENTS ? name : special[code - SCRIPTED_EVENTS],
        .code = code,
        .flags = code == SCRIPTED_LEVEL ? TALLY_EVENT_GAUGE : 0,
        .unit = code == SCRIPTED_JOULES ? "J" : NULL,
        .scale = code == SCRIPTED_JOULES ? 0.5 : 0,
        .scope = code == SCRIPTED_JOULES ? TALLY_SCOPE_SOCKET : TALLY_SCOPE_TARGET,
    };
}

static int init(const struct tally_host *host, struct tally_init_report *report,
                struct tally_error *error)
{
    if (host->option(host, "absent"))
        return tally_fail(error, TALLY_ERROR_NO_HARDWARE, "%s", host->option(host, "absent"));
    script.host = host;
    report->tags = tags;
    return TALLY_OK;
}

static int list(void *state, tally_native_callback *callback, void *data, struct tally_error *error)
{
    (void)state;
    (void)error;
    for (uint64_t code = 0; code < SCRIPTED_ALL; code++) {
        char name[16];
        struct tally_native_event event = describe(code, name);
        if (callback(&event, data))
            break;
    }
    return TALLY_OK;
}

static int resolve(void *state, const struct tally_query *query, tally_native_callback *callback,
                   void *data, struct tally_error *error)
{
    (void)state;
    size_t length = strcspn(query->name, ":");
    for (uint64_t code = 0; code < SCRIPTED_ALL; code++) {
        char name[16];
        char canonical[256];
        struct tally_native_event event = describe(code, name);
        if (strlen(event.name) != length || strncasecmp(event.name, query->name, length) != 0)
            continue;
        (void)snprintf(canonical, sizeof canonical, "%s%s", event.name, query->name + length);
        event.name = canonical;
        (void)callback(&event, data);
        return TALLY_OK;
    }
    return tally_fail(error, TALLY_ERROR_UNKNOWN_EVENT, "no such event");
}

static bool assign(const struct tally_request *request, size_t index, uint32_t taken)
{
    if (index == request->count)
        return true;
    uint32_t allowed = script.counters[request->events[index]->code];
    for (uint32_t bit = 1; bit && bit <= allowed; bit <<= 1)
        if ((allowed & ~taken & bit) && assign(request, index + 1, taken | bit))
            return true;
    return !allowed && assign(request, index + 1, taken);
}

static int open_set(void *state, const struct tally_request *request, void **opened,
                    struct tally_error *error)
{
    (void)state;
    for (size_t index = 0; index < request->count; index++) {
        if (request->events[index]->code == SCRIPTED_REFUSED) {
            tally_describe(error, TALLY_ERROR_PERMISSION, "it is forbidden");
            error->index = (int)index;
            return TALLY_ERROR_PERMISSION;
        }
    }
    if (!(request->flags & TALLY_REQUEST_MULTIPLEX) && !assign(request, 0, 0))
        return tally_fail(error, TALLY_ERROR_CONFLICT, "there are too few counters");
    struct set *set = malloc(sizeof *set + request->count * sizeof *set->codes);
    if (!set)
        return tally_fail(error, TALLY_ERROR_MEMORY, "out of memory");
    set->count = request->count;
    for (size_t index = 0; index < request->count; index++)
        set->codes[index] = request->events[index]->code;
    __atomic_add_fetch(&script.open_sets, 1, __ATOMIC_RELAXED);
    *opened = set;
    return TALLY_OK;
}

static int read_set(void *opened, struct tally_reading *readings, struct tally_error *error)
{
    (void)error;
    const struct set *set = opened;
    for (size_t index = 0; index < set->count; index++)
        readings[index] = script.readings[set->codes[index]];
    return TALLY_OK;
}

static int read_counts(void *opened, int64_t *counts, const struct tally_fast_read *fast,
                       struct tally_error *error)
{
    const struct set *set = opened;
    for (size_t index = 0; index < set->count; index++) {
        const struct tally_reading *reading = &script.readings[set->codes[index]];
        if (!script.has_fast_path || reading->running_ns != reading->enabled_ns)
            return fast->decline(fast, counts, error);
        counts[index] = (int64_t)(reading->value - fast->baselines[index]);
    }
    script.fast_reads++;
    return TALLY_OK;
}

static void close_set(void *set, int forked)
{
    (void)forked;
    __atomic_sub_fetch(&script.open_sets, 1, __ATOMIC_RELAXED);
    free(set);
}

const struct tally_component *tally_component_v1(void)
{
    static const struct tally_component component = {
        .size = sizeof component,
        .list = list,
        .open = open_set,
        .read = read_set,
        .close = close_set,
        .init = init,
        .resolve = resolve,
        .read_counts = read_counts,
    };
    return &component;
}
