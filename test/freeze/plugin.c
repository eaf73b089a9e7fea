/* A plugin built against the frozen headers. It has every slot but `launch`, and uses the host's
 * services, so that a moved field shows as a wrong count. Its event gains `step` at each read while
 * enabled. */
#include <stdlib.h>
#include <string.h>
#include <tally/component.h>

struct counter {
    uint64_t value, step;
    int is_enabled;
};

static int init(const struct tally_host *host, struct tally_init_report *report,
                struct tally_error *error)
{
    static const char *const tags[] = {"thawed", NULL};
    char path[4096];
    if (host->size < sizeof *host || report->size < sizeof *report || !host->now_ns() ||
        !host->machine->prefix[0] || host->find_file(host, "frozen.csv", path, sizeof path) != 0 ||
        !host->option(host, "step"))
        return tally_fail(error, TALLY_ERROR_COMPONENT, "the host is not as it was");
    report->state = (void *)host;
    report->counters = 1;
    report->detail = "as first released";
    report->tags = tags;
    return TALLY_OK;
}

static void fini(void *state)
{
    const struct tally_host *host = state;
    host->log(host, "the frozen plugin ends");
}

static int list(void *state, tally_native_callback *callback, void *data, struct tally_error *error)
{
    (void)error;
    const struct tally_host *host = state;
    struct tally_native_event event = {.size = sizeof event,
                                       .name = "reads",
                                       .description = "Reads of this counter, in steps",
                                       .unit = "steps",
                                       .code = strtoull(host->option(host, "step"), NULL, 10)};
    callback(&event, data);
    return TALLY_OK;
}

static int resolve(void *state, const struct tally_query *query, tally_native_callback *callback,
                   void *data, struct tally_error *error)
{
    if (strcmp(query->name, "reads") == 0)
        return list(state, callback, data, error);
    tally_describe(error, TALLY_ERROR_UNIT_MASK, "it is not frozen");
    tally_advise(error, "ask for reads");
    return TALLY_ERROR_UNIT_MASK;
}

static int fits(void *state, const struct tally_request *request, struct tally_error *error)
{
    (void)state;
    return request->count == 1 ? TALLY_OK : tally_fail(error, TALLY_ERROR_CONFLICT, "too many");
}

static int explain(void *state, const struct tally_native_event *event,
                   tally_encoding_callback *callback, void *data, struct tally_error *error)
{
    (void)state, (void)error;
    callback(
        &(struct tally_encoding){sizeof(struct tally_encoding), "ice", -1, .config = event->code},
        data);
    return TALLY_OK;
}

static int open_set(void *state, const struct tally_request *request, void **set,
                    struct tally_error *error)
{
    if (fits(state, request, error) || request->pid != 0 || request->cpu != -1)
        return tally_fail(error, TALLY_ERROR_UNSUPPORTED, "it counts only its own thread");
    struct counter *counter = *set = calloc(1, sizeof *counter);
    if (!counter)
        return tally_fail(error, TALLY_ERROR_MEMORY, "out of memory");
    counter->step = request->events[0]->code;
    return TALLY_OK;
}

static int enable(void *set, int on, struct tally_error *error)
{
    (void)error;
    ((struct counter *)set)->is_enabled = on;
    return TALLY_OK;
}

static int read_set(void *set, struct tally_reading *readings, struct tally_error *error)
{
    (void)error;
    struct counter *counter = set;
    readings[0].value = counter->value += counter->is_enabled ? counter->step : 0;
    return TALLY_OK;
}

static int read_counts(void *set, int64_t *counts, const struct tally_fast_read *fast,
                       struct tally_error *error)
{
    struct counter *counter = set;
    if (counter->value / counter->step % 2)
        return fast->decline(fast, counts, error);
    counter->value += counter->step;
    counts[0] = (int64_t)(counter->value - fast->baselines[0]);
    return TALLY_OK;
}

static void close_set(void *set, int forked)
{
    (void)forked;
    free(set);
}

const struct tally_component *tally_component_v1(void)
{
    static const struct tally_component component = {
        .size = sizeof component,
        .flags = TALLY_COMPONENT_EMULATES,
        .list = list,
        .open = open_set,
        .read = read_set,
        .close = close_set,
        .init = init,
        .fini = fini,
        .resolve = resolve,
        .enable = enable,
        .read_counts = read_counts,
        .fits = fits,
        .explain = explain,
    };
    return &component;
}
