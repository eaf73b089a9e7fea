/* Walks presets, user events and native events. Tally lists native events flat, and PAPI as events
 * with unit masks. */
#include "energy_names.h"
#include "events.h"

#include <stdio.h>
#include <string.h>

struct listing {
    struct papi_component *component;
    struct papi_event **tail;
    bool is_short_of_memory;
};

/* Where "pmu::EVENT.MASK" or "EVENT:MASK" divides, or NULL. */
static char *mask_separator(char *name)
{
    char *event = name;
    for (char *prefix = strstr(name, "::"); prefix; prefix = strstr(prefix + 1, "::"))
        event = prefix + 2;
    return strchr(event, '/') ? NULL : strpbrk(event, ".:");
}

static struct papi_event *link_event(struct listing *listing, const struct papi_event *listed)
{
    struct papi_event *event = papi_register_event(listed);
    if (event && !event->is_linked && IS_NATIVE(event->code)) {
        event->is_linked = true;
        event->component = listed->component;
        /* A walk may start from the bare mask, so the event that has that code leads. */
        struct papi_event **place =
            event->code == PAPI_NATIVE_MASK ? &listing->component->first_event : listing->tail;
        event->next = *place;
        *place = event;
        if (!event->next)
            listing->tail = &event->next;
    }
    return event;
}

static bool link_mask(struct listing *listing, const struct papi_event *listed, char *separator)
{
    *separator = '\0';
    struct papi_event bare = {
        .name = listed->name,
        .spelling =
            listed->name + strlen(listing->component->info.name) - strlen(listing->component->name),
        .component = listed->component,
    };
    struct papi_event *event = link_event(listing, &bare);
    *separator = ':';
    struct papi_event *mask = event ? papi_register_event(listed) : NULL;
    if (mask && !mask->is_linked && IS_NATIVE(mask->code)) {
        mask->is_linked = mask->is_mask = true;
        mask->component = listed->component;
        *(event->last_mask ? &event->last_mask->next : &event->first_mask) = mask;
        event->last_mask = mask;
    }
    return mask != NULL;
}

/* PAPI knows the kernel's generic events, such as page-faults, as perf::PAGE-FAULTS. */
static void name_cpu_event(const char *native, char *name, size_t capacity)
{
    bool is_generic = !strpbrk(native, "/:._") && strpbrk(native, "aeiou");
    snprintf(name, capacity, "%s%s", is_generic ? "perf::" : "", native);
    for (char *letter = name + strlen("perf::"); is_generic && *letter; letter++)
        if (*letter >= 'a' && *letter <= 'z')
            *letter -= 'a' - 'A';
}

static int link_native(const struct tally_native_event *native, void *data)
{
    struct listing *listing = data;
    const struct papi_component *component = listing->component;
    char name[PAPI_HUGE_STR_LEN], spelling[PAPI_HUGE_STR_LEN];
    struct papi_event event = {.name = name,
                               .spelling = spelling,
                               .component = component->info.CmpIdx,
                               .description = native->description};
    if (native->reason)
        return 0;
    snprintf(spelling, sizeof spelling, "%s:::%s", component->name, native->name);
    if (strcmp(component->name, "rapl") == 0) {
        if (!papi_energy_name(native->name, name, sizeof name))
            return 0;
        papi_translate_energy_name(&event, spelling, sizeof spelling);
    } else if (event.component == 0 && strcmp(component->name, "perf_event") == 0) {
        name_cpu_event(native->name, name, sizeof name);
    } else {
        snprintf(name, sizeof name, "%s:::%s", component->info.name, native->name);
    }
    char *separator = component->has_masks ? mask_separator(name) : NULL;
    listing->is_short_of_memory =
        separator ? !link_mask(listing, &event, separator) : !link_event(listing, &event);
    return listing->is_short_of_memory;
}

static int list_component(struct papi_component *component)
{
    struct listing listing = {.component = component, .tail = &component->first_event};
    struct tally_error error;
    int result = PAPI_OK;
    papi_lock();
    if (!component->is_listed) {
        while (*listing.tail)
            listing.tail = &(*listing.tail)->next;
        if (!papi_load_component(component, &error) ||
            tally_list_native_events(papi_context(), component->name, link_native, &listing,
                                     &error) != TALLY_OK)
            result = papi_deny(&error);
        else if (listing.is_short_of_memory)
            result = papi_fail_memory();
        component->is_listed = result == PAPI_OK;
    }
    papi_unlock();
    return result;
}

int papi_count_native_events(struct papi_component *component)
{
    int count = 0;
    if (list_component(component) == PAPI_OK)
        for (const struct papi_event *event = component->first_event; event; event = event->next)
            count++;
    return count;
}

static int next_native(int *code, int modifier, int index)
{
    struct papi_component *component = papi_component(index);
    if (!component)
        return PAPI_ENOCMP;
    int result = list_component(component);
    if (result != PAPI_OK)
        return result == PAPI_ECMP_DISABLED ? PAPI_ENOCMP : result;

    struct tally_error error;
    const struct papi_event *event = papi_event_of_code(*code, &error), *next = NULL;
    bool wants_masks = modifier == PAPI_NTV_ENUM_UMASKS || modifier == PAPI_NTV_ENUM_UMASK_COMBOS;
    /* The bare mask is the code of the first name that was met, which need not be listed. */
    bool is_bare = *code == PAPI_NATIVE_MASK && modifier == PAPI_ENUM_EVENTS && event &&
                   (!event->is_linked || event->is_mask);
    if (modifier == PAPI_ENUM_FIRST || is_bare)
        next = component->first_event;
    else if (event && wants_masks)
        next = event->is_mask ? event->next : event->first_mask;
    else if (event && !event->is_mask && event->component == index && modifier == PAPI_ENUM_EVENTS)
        next = event->next;
    if (!next)
        return PAPI_ENOEVNT;
    *code = next->code;
    return PAPI_OK;
}

static bool is_selected(const struct papi_event *event, int modifier)
{
    if (modifier == PAPI_PRESET_ENUM_AVAIL || modifier == PAPI_PRESET_ENUM_CPU_AVAIL)
        return papi_is_available(event->code);
    if (modifier >= PAPI_PRESET_ENUM_MSC && modifier <= PAPI_PRESET_ENUM_FP)
        return event->classes & (1u << modifier);
    return modifier == PAPI_ENUM_EVENTS || modifier == PAPI_ENUM_FIRST ||
           modifier == PAPI_PRESET_ENUM_CPU;
}

static int next_defined(int *code, int modifier)
{
    struct tally_error error;
    int next = modifier == PAPI_ENUM_FIRST ? *code & PAPI_UE_MASK : *code + 1;
    for (const struct papi_event *event; (event = papi_event_of_code(next, &error)); next++) {
        if (is_selected(event, modifier)) {
            *code = next;
            return PAPI_OK;
        }
    }
    return PAPI_ENOEVNT;
}

int PAPI_enum_cmp_event(int *code, int modifier, int component)
{
    if (!code)
        return papi_fail_null("code");
    int result = IS_PRESET(*code) ? PAPI_OK : papi_require_init();
    if (result != PAPI_OK)
        return result;
    if (IS_NATIVE(*code))
        return next_native(code, modifier, component);
    if (*code & PAPI_PRESET_MASK)
        return component == 0 ? next_defined(code, modifier) : PAPI_ENOEVNT;
    return papi_fail(PAPI_EINVAL, "%#x is no event's code", (unsigned)*code);
}

int PAPI_enum_event(int *code, int modifier)
{
    struct tally_error error;
    const struct papi_event *event = NULL;
    if (code && IS_NATIVE(*code) && !(*code == PAPI_NATIVE_MASK && modifier == PAPI_ENUM_FIRST))
        event = papi_event_of_code(*code, &error);
    return PAPI_enum_cmp_event(code, modifier, event ? event->component : 0);
}
