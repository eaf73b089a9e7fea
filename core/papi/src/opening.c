/* Turns a set's events and options into a native set. */
#include "eventset.h"
#include "overflow.h"
#include "threads.h"

#include <sched.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_PROOFS = 4096 };

/* Lists that have opened before, with their options. PAPI refuses an event as it is added, which
 * takes a trial; threads that each build the same set need only one. */
static void *proofs;
static size_t proof_count;

/* The CPU whose whole activity the set counts, or -1. */
static int chosen_cpu(const struct papi_settings *settings)
{
    return settings->cpu < 0 && settings->granularity == PAPI_GRN_SYS ? sched_getcpu()
                                                                      : settings->cpu;
}

/* PAPI counts an uncore event on the socket of the set's CPU, where Tally would sum all sockets. */
static bool follows_set_cpu(const struct papi_event *event)
{
    const struct papi_component *component = papi_component(event->component);
    return component && strcmp(component->name, "uncore") == 0 &&
           !strcasestr(event->spelling, "cpu=") && !strcasestr(event->spelling, "socket=");
}

char *papi_spell_set(const struct papi_set *set, size_t first)
{
    size_t size = 1;
    for (size_t i = first; i < set->count; i++)
        size += strlen(set->members[i].event->spelling) + sizeof ",:cpu=2147483647";
    char *list = calloc(size, 1), *end = list;
    for (size_t i = first; list && i < set->count; i++) {
        const struct papi_event *event = set->members[i].event;
        end = stpcpy(stpcpy(end, i > first ? "," : ""), event->spelling);
        if (set->settings.cpu >= 0 && follows_set_cpu(event))
            end += sprintf(end, ":cpu=%d", set->settings.cpu);
    }
    return list;
}

/* What `options` points to. */
struct request {
    struct tally_options options;
    char cpus[16];
    uint64_t periods[PAPI_MAX_EVENTS];
};

static void fill_request(struct papi_set *set, struct request *request)
{
    const struct papi_settings *settings = &set->settings;
    struct tally_options *options = &request->options;
    *options = (struct tally_options){
        .size = sizeof *options,
        .context = papi_context(),
        .flags = settings->is_multiplexed ? TALLY_MULTIPLEX : 0,
        .pid = settings->thread,
    };
    /* Tally's default is user mode too, but does not read 0 for context switches. */
    if (settings->domain & PAPI_DOM_KERNEL)
        options->domain =
            TALLY_DOMAIN_KERNEL | (settings->domain & PAPI_DOM_USER ? TALLY_DOMAIN_USER : 0);

    int cpu = chosen_cpu(settings);
    if (cpu >= 0) {
        snprintf(request->cpus, sizeof request->cpus, "%d", cpu);
        options->cpus = request->cpus;
    }
    if (cpu >= 0 || settings->granularity == PAPI_GRN_SYS_CPU)
        options->target = TALLY_TARGET_CPUS;
    else if (settings->granularity == PAPI_GRN_PROC)
        options->target = TALLY_TARGET_PROCESS;
    else if (settings->inherits)
        options->flags |= TALLY_INHERIT;

    for (size_t i = 0; i < set->count; i++) {
        const struct papi_trigger *trigger = &set->members[i].trigger;
        request->periods[i] = trigger->is_timed ? 0 : (uint64_t)trigger->threshold;
        if (request->periods[i]) {
            options->periods = request->periods;
            options->on_sample = papi_on_sample;
            options->sample_data = set;
        }
    }
}

struct papi_shortcut papi_shortcuts[PAPI_SLOTS];

void papi_drop_shortcut(const struct papi_set *set)
{
    papi_shortcuts[set->last_handle % PAPI_SLOTS].key = 0;
}

void papi_choose_path(const struct papi_set *set)
{
    const struct tally_plan *plan = tally_set_plan(set->native);
    bool is_direct = true;
    for (size_t i = 0; i < set->count; i++) {
        const struct papi_member *member = &set->members[i];
        if (member->offset || member->trigger.is_timed || member->event->scale != 0 ||
            tally_plan_event(plan, i)->flags & TALLY_EVENT_REAL)
            is_direct = false;
    }
    struct papi_shortcut *shortcut = &papi_shortcuts[set->handle % PAPI_SLOTS];
    shortcut->native = set->native;
    shortcut->key = is_direct ? papi_shortcut_key(set->handle) : 0;
}

void papi_close_set(struct papi_set *set)
{
    papi_drop_shortcut(set);
    set->has_started = false;
    if (set->native)
        tally_close(set->native);
    free(set->values);
    set->native = NULL;
    set->values = NULL;
    for (size_t i = 0; i < set->count; i++)
        set->members[i].offset = 0;
}

static int no_memory(struct tally_error *error)
{
    return papi_describe(error, TALLY_ERROR_MEMORY, "an allocation failed");
}

int papi_open_set(struct papi_set *set, struct tally_error *error)
{
    papi_close_set(set);
    if (set->count == 0)
        return papi_describe(error, TALLY_ERROR_ARGUMENT, "event set %d is empty", set->handle);
    struct request request;
    fill_request(set, &request);
    char *list = papi_spell_set(set, 0);
    set->values = calloc(set->count, sizeof *set->values);
    if (list && set->values)
        set->native = tally_open(list, &request.options, error);
    else
        no_memory(error);
    free(list);
    if (!set->native)
        return error->code;
    set->opener = papi_thread_serial();
    papi_choose_path(set);
    return TALLY_OK;
}

static int compare_proofs(const void *left, const void *right)
{
    return strcmp(left, right);
}

static bool is_proven(const char *proof)
{
    papi_lock();
    bool is_found = tfind(proof, &proofs, compare_proofs) != NULL;
    papi_unlock();
    return is_found;
}

/* Takes over `proof`. */
static void remember(char *proof)
{
    papi_lock();
    char **kept = proof_count < MAX_PROOFS ? tsearch(proof, &proofs, compare_proofs) : NULL;
    if (kept && *kept == proof)
        proof_count++;
    else
        free(proof);
    papi_unlock();
}

void papi_forget_proofs(void)
{
    tdestroy(proofs, free);
    proofs = NULL;
    proof_count = 0;
}

static int try_list(const char *list, const struct tally_options *options,
                    struct tally_error *error)
{
    struct tally_set *trial = tally_open(list, options, error);
    if (!trial)
        return error->code;
    tally_close(trial);
    return TALLY_OK;
}

int papi_prove_set(struct papi_set *set, size_t first_new, struct tally_error *error)
{
    papi_close_set(set);
    if (set->count == 0)
        return TALLY_OK;
    struct request request;
    fill_request(set, &request);
    const struct tally_options *options = &request.options;
    if (options->target != TALLY_TARGET_THREAD || options->pid || options->periods)
        return papi_open_set(set, error);

    /* Multiplexed events cannot conflict, so the new one is tried alone. */
    size_t first = set->settings.is_multiplexed ? first_new : 0;
    char *list = papi_spell_set(set, first), *proof = NULL;
    int result = TALLY_OK;
    if (!list || asprintf(&proof, "%u %u %s", options->flags, options->domain, list) < 0) {
        free(list);
        return no_memory(error);
    }
    if (!is_proven(proof))
        result = first == 0 ? papi_open_set(set, error) : try_list(list, options, error);
    if (result == TALLY_OK)
        remember(proof);
    else
        free(proof);
    free(list);
    return result;
}
