/* Tally's components, under PAPI's numbers and names. */
#ifndef PAPI_COMPONENTS_H
#define PAPI_COMPONENTS_H

#include "library.h"

enum { PAPI_MAX_EVENTS = 384 }; /* in one set */

struct papi_event;

struct papi_component {
    PAPI_component_info_t info;
    char name[PAPI_MAX_STR_LEN]; /* Tally's */
    bool is_disabled;            /* by PAPI_disable_component() */
    bool is_described;           /* `info` is complete */
    bool is_listed;              /* its events are linked, from `first_event` */
    bool has_masks;
    struct papi_event *first_event;
};

/* NULL, with PAPI_ENOCMP recorded, if there is none. */
struct papi_component *papi_component(int index);

/* The index of the first of "a+b" in Tally's names, or 0. */
int papi_component_index(const char *names);

/* Tally's name for what PAPI calls `name`. */
const char *papi_tally_component_name(const char *name);

/* Loads it. NULL if it cannot count for this process, with the reason in `error`. */
const struct tally_component_info *papi_load_component(const struct papi_component *component,
                                                       struct tally_error *error);

/* The PAPI_DOM_* bits that this user may count. Without the kernel's, `error` says why. */
int papi_available_domains(const struct papi_component *component, struct tally_error *error);

size_t papi_list_disabled_components(const char **names, size_t capacity);
void papi_release_components(void);

#endif
