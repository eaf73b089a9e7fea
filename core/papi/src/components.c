#include "components.h"

#include "events.h"
#include "system_file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>

static struct papi_component *components;
static int component_count;

static bool is_perf_event(const struct papi_component *component)
{
    return strcmp(component->name, "perf_event") == 0;
}

const char *papi_tally_component_name(const char *name)
{
    return strcasecmp(name, "perf_event_uncore") == 0 ? "uncore" : name;
}

struct gathering {
    int first; /* the one that counts the presets */
    bool has_selected;
    bool is_short_of_memory;
};

static int gather(const struct tally_component_info *manifest, void *data)
{
    struct gathering *gathering = data;
    struct papi_component *grown =
        reallocarray(components, (size_t)component_count + 1, sizeof *grown);
    gathering->is_short_of_memory = !grown;
    if (!grown)
        return 1;
    components = grown;

    struct papi_component *component = memset(&grown[component_count], 0, sizeof *grown);
    bool is_uncore = strcmp(manifest->name, "uncore") == 0;
    PAPI_COPY(component->name, manifest->name);
    PAPI_COPY(component->info.name, is_uncore ? "perf_event_uncore" : manifest->name);
    PAPI_COPY(component->info.short_name, manifest->name);
    PAPI_COPY(component->info.description, manifest->description);
    PAPI_COPY(component->info.version, tally_version());
    component->info.default_domain = PAPI_DOM_USER;
    component->info.default_granularity = PAPI_GRN_THR;
    component->has_masks = is_uncore || is_perf_event(component) || !strcmp(manifest->name, "knl");

    if (manifest->flags & TALLY_COMPONENT_SELECTED)
        *gathering = (struct gathering){.first = component_count, .has_selected = true};
    else if (is_perf_event(component) && !gathering->has_selected)
        gathering->first = component_count;
    component_count++;
    return 0;
}

/* Programs look for it before they ask about devices. It has no events. */
static const struct tally_component_info sysdetect = {
    .name = "sysdetect", .description = "Describes the CPUs; part of libpapi"};

static void number_components(void)
{
    struct tally_context *context = papi_context();
    struct gathering gathering = {0};
    struct tally_error error;
    if (!context)
        return;
    if (tally_list_components(context, gather, &gathering, &error) != TALLY_OK ||
        gathering.is_short_of_memory || gather(&sysdetect, &gathering)) {
        papi_release_components();
        return;
    }
    struct papi_component first = components[gathering.first];
    memmove(components + 1, components, (size_t)gathering.first * sizeof first);
    components[0] = first;
    for (int i = 0; i < component_count; i++)
        components[i].info.CmpIdx = i;
}

int PAPI_num_components(void)
{
    papi_lock();
    if (!components)
        number_components();
    int count = component_count;
    papi_unlock();
    return count;
}

void papi_release_components(void)
{
    free(components);
    components = NULL;
    component_count = 0;
}

struct papi_component *papi_component(int index)
{
    if (index >= 0 && index < PAPI_num_components())
        return &components[index];
    papi_fail(PAPI_ENOCMP, "there is no component %d", index);
    return NULL;
}

static int find_component(const char *name, size_t length)
{
    for (int i = 0, count = PAPI_num_components(); i < count; i++)
        if (strncasecmp(components[i].name, name, length) == 0 && !components[i].name[length])
            return i;
    return PAPI_ENOCMP;
}

int papi_component_index(const char *names)
{
    int index = names ? find_component(names, strcspn(names, "+")) : 0;
    return index < 0 ? 0 : index;
}

int PAPI_get_component_index(const char *name)
{
    if (!name)
        return papi_fail_null("name");
    name = papi_tally_component_name(name);
    return find_component(name, strlen(name));
}

int PAPI_disable_component(int index)
{
    if (PAPI_is_initialized())
        return papi_fail(PAPI_ENOINIT, "disable components before PAPI_library_init()");
    struct papi_component *component = papi_component(index);
    if (!component)
        return PAPI_ENOCMP;
    component->is_disabled = true;
    component->info.disabled = PAPI_ECMP_DISABLED;
    PAPI_COPY(component->info.disabled_reason, "disabled by PAPI_disable_component()");
    return PAPI_OK;
}

int PAPI_disable_component_by_name(const char *name)
{
    int index = PAPI_get_component_index(name);
    if (index == PAPI_ENOCMP)
        return papi_fail(PAPI_ENOCMP, "there is no component %s", name);
    return index < 0 ? index : PAPI_disable_component(index);
}

size_t papi_list_disabled_components(const char **names, size_t capacity)
{
    size_t count = 0;
    for (int i = 0; i < component_count && count < capacity; i++)
        if (components[i].is_disabled)
            names[count++] = components[i].name;
    return count;
}

const struct tally_component_info *papi_load_component(const struct papi_component *component,
                                                       struct tally_error *error)
{
    const struct tally_component_info *loaded =
        tally_component_load(papi_context(), component->name, error);
    if (!loaded)
        return NULL;
    if (loaded->error)
        *error = *loaded->error;
    else if (loaded->flags & TALLY_COMPONENT_NEEDS_LAUNCHER)
        papi_describe(error, TALLY_ERROR_LAUNCHER,
                      "it counts only under its launcher; use: tally run --papi --component %s -- "
                      "COMMAND",
                      component->name);
    else
        return loaded;
    return NULL;
}

int papi_available_domains(const struct papi_component *component, struct tally_error *error)
{
    const struct tally_component_info *loaded = papi_load_component(component, error);
    if (!loaded)
        return PAPI_DOM_USER;
    if (loaded->flags & TALLY_COMPONENT_EMULATES) {
        papi_describe(error, TALLY_ERROR_UNSUPPORTED, "%s sees user mode only", component->name);
        return PAPI_DOM_USER;
    }
    if (is_perf_event(component) &&
        papi_try("perf_event:::page-faults", TALLY_DOMAIN_KERNEL, error) != TALLY_OK)
        return PAPI_DOM_USER;
    return PAPI_DOM_USER | PAPI_DOM_KERNEL;
}

int PAPI_num_cmp_hwctrs(int index)
{
    int result = papi_require_init();
    if (result != PAPI_OK)
        return result;
    struct papi_component *component = papi_component(index);
    if (!component)
        return PAPI_ENOCMP;
    struct tally_error error;
    const struct tally_component_info *loaded = papi_load_component(component, &error);
    if (!loaded)
        return 0;
    /* With no fixed number it counts all its events at once, but 0 from a CPU means no PMU. */
    if (loaded->counters || is_perf_event(component))
        return (int)loaded->counters;
    int events = papi_count_native_events(component);
    return events < PAPI_MAX_EVENTS ? events : PAPI_MAX_EVENTS;
}

int PAPI_num_hwctrs(void)
{
    return PAPI_num_cmp_hwctrs(0);
}

static void describe_perf_event(PAPI_component_info_t *info)
{
    static char generic[] = "perf", raw[] = "perf_raw";
    const struct tally_machine *machine = tally_context_machine(papi_context(), NULL);
    info->pmu_names[0] = generic;
    info->pmu_names[1] = raw;
    if (machine && info->num_cntrs > 0)
        info->pmu_names[2] = (char *)machine->tags[0];
    info->kernel_multiplex = info->attach = info->cpu = info->inherit = 1;
    /* Tally needs no ptrace, but programs rely on this flag's path to keep in step with a child. */
    info->attach_must_ptrace = 1;
    info->available_granularities |= PAPI_GRN_PROC | PAPI_GRN_SYS | PAPI_GRN_SYS_CPU;
    info->fast_counter_read =
        info->num_cntrs > 0 &&
        (papi_read_number("/sys/bus/event_source/devices/cpu/rdpmc") > 0 ||
         papi_read_number("/sys/bus/event_source/devices/cpu_core/rdpmc") > 0 ||
         papi_read_number("/proc/sys/kernel/perf_user_access") > 0);
}

static int count_presets(void)
{
    int count = 0, code = PAPI_PRESET_MASK;
    do
        count += papi_is_available(code);
    while (PAPI_enum_event(&code, PAPI_ENUM_EVENTS) == PAPI_OK);
    return count;
}

/* This lists and tries events, so it waits until somebody asks. */
static void describe(struct papi_component *component)
{
    PAPI_component_info_t *info = &component->info;
    struct tally_error error;
    const struct tally_component_info *loaded = papi_load_component(component, &error);
    component->is_described = true;
    if (strcmp(component->name, sysdetect.name) == 0) {
        info->initialized = 1;
        return;
    }
    if (!loaded) {
        info->disabled = PAPI_ECMP_DISABLED;
        papi_explain(&error, info->disabled_reason, sizeof info->disabled_reason);
        return;
    }
    struct utsname system;
    if (uname(&system) == 0)
        PAPI_COPY(info->kernel_version, system.release);
    info->initialized = 1;
    info->num_cntrs = PAPI_num_cmp_hwctrs(info->CmpIdx);
    info->num_mpx_cntrs = PAPI_MAX_EVENTS;
    info->num_native_events = papi_count_native_events(component);
    info->num_preset_events = info->CmpIdx == 0 ? count_presets() : 0;
    info->available_domains = papi_available_domains(component, &error);
    info->available_granularities = PAPI_GRN_THR;
    info->hardware_intr = (loaded->flags & TALLY_COMPONENT_SAMPLES) != 0;
    info->hardware_intr_sig = info->hardware_intr ? SIGURG : SIGPROF;
    info->posix1b_timers = info->fast_real_timer = 1;
    info->cntr_umasks = component->has_masks;
    if (is_perf_event(component))
        describe_perf_event(info);
}

const PAPI_component_info_t *PAPI_get_component_info(int index)
{
    struct papi_component *component = papi_component(index);
    if (!component)
        return NULL;
    papi_lock();
    if (PAPI_is_initialized() && !component->is_described && !component->is_disabled)
        describe(component);
    papi_unlock();
    return &component->info;
}
