/* Gives each event a counter by bipartite matching: an event that finds its counters taken moves
 * their holders to others, along an augmenting path. */
#include "bgl_upc.h"

#include <string.h>

struct matching {
    const struct selection *holders[COUNTERS];
    uint64_t tried; /* counters that this search has been to */
};

static bool place(struct matching *matching, const struct selection *selection)
{
    for (int counter = 0; counter < COUNTERS; counter++) {
        uint64_t bit = 1ULL << counter;
        if (!(selection->row->counters & bit & ~matching->tried))
            continue;
        matching->tried |= bit;
        if (!matching->holders[counter] || place(matching, matching->holders[counter])) {
            matching->holders[counter] = selection;
            return true;
        }
    }
    return false;
}

/* The same event in the same mode needs no second counter. */
static bool is_placed(const struct matching *matching, const struct selection *selection)
{
    for (int counter = 0; counter < COUNTERS; counter++) {
        const struct selection *holder = matching->holders[counter];
        if (holder && holder->row == selection->row && holder->mode == selection->mode)
            return true;
    }
    return false;
}

/* After a failed search, the holders of the counters that were tried can use no others. With the
 * event at hand they are one more than those counters, which proves the conflict. */
static int describe_conflict(const struct matching *matching, const struct selection *selection,
                             struct tally_error *error)
{
    enum { MOST_NAMES = 6 };
    char counters[3 * COUNTERS];
    char names[512] = "";
    int holders = 0;
    for (int counter = 0; counter < COUNTERS; counter++) {
        size_t used = strlen(names);
        if (matching->tried >> counter & 1 && holders++ <= MOST_NAMES)
            (void)snprintf(names + used, sizeof names - used, ", %s",
                           holders > MOST_NAMES ? "..." : matching->holders[counter]->row->name);
    }
    table_format_counters(matching->tried, counters, sizeof counters);
    tally_describe(error, TALLY_ERROR_CONFLICT, "%d events can use only counter%s %s: %s%s",
                   holders + 1, holders > 1 ? "s" : "", counters, selection->row->name, names);
    tally_advise(error, "count them in several runs: tally stat --passes (this unit does not "
                        "multiplex)");
    return TALLY_ERROR_CONFLICT;
}

int matching_fits(void *state, const struct tally_request *request, struct tally_error *error)
{
    (void)state;
    struct matching matching = {0};
    int code = engine_check_events(request, error);
    for (size_t i = 0; i < request->count && !code; i++) {
        const struct selection *selection = request->events[i]->data;
        matching.tried = 0;
        if (!is_placed(&matching, selection) && !place(&matching, selection)) {
            code = describe_conflict(&matching, selection, error);
            error->index = (int)i;
        }
    }
    return code;
}
