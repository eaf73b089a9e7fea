/* Divides events into few sets, for Extrae's configuration. Each set is tried as Extrae will build
 * it: event by event, through libpapi. */
#include "tool.h"

#include <string.h>

enum { MAX_EVENTS = 1024, SEARCH_TRIALS = 5000, OMNIPRESENT = -1, UNPLACED = -2 };

struct event {
    const char *name;
    int code;
    unsigned terms;
    int set; /* from 0, or one of the above */
    int best_set;
};

static struct event events[MAX_EVENTS];
static int event_count;
static long trials_left;

static bool add_members(int handle, int set)
{
    for (int i = 0; i < event_count; i++)
        if (events[i].set == set && PAPI_add_event(handle, events[i].code) != PAPI_OK)
            return false;
    return true;
}

static bool fits(int set)
{
    int handle = PAPI_NULL;
    if (PAPI_create_eventset(&handle) != PAPI_OK)
        return false;
    bool is_added = add_members(handle, OMNIPRESENT) && add_members(handle, set);
    PAPI_cleanup_eventset(handle);
    PAPI_destroy_eventset(&handle);
    trials_left--;
    return is_added;
}

/* Places the events from `next` on, with `used` sets so far and at most `limit`. Gives how many
 * sets that took, or 0. */
static int place(int next, int used, int limit)
{
    while (next < event_count && events[next].set == OMNIPRESENT)
        next++;
    if (next == event_count) {
        for (int i = 0; i < event_count; i++)
            events[i].best_set = events[i].set;
        return used ? used : 1;
    }
    int taken = 0;
    for (int set = 0; !taken && set <= used && set < limit && trials_left > 0; set++) {
        events[next].set = set;
        if (fits(set))
            taken = place(next + 1, set == used ? used + 1 : used, limit);
    }
    events[next].set = UNPLACED;
    return taken;
}

/* First fit gives an answer at once. A bounded search then looks for one with fewer sets. */
static int divide(void)
{
    trials_left = LONG_MAX;
    int count = place(0, 0, MAX_EVENTS);
    trials_left = SEARCH_TRIALS;
    for (int fewer; count > 1 && (fewer = place(0, 0, count - 1));)
        count = fewer;
    return count;
}

/* Keeps it if it counts together with the omnipresent events, which come first. */
static bool take_event(const char *name, bool is_omnipresent)
{
    struct event *event = &events[event_count];
    *event = (struct event){.name = name, .set = is_omnipresent ? OMNIPRESENT : 0};
    bool is_known = PAPI_event_name_to_code(name, &event->code) == PAPI_OK;
    for (int i = 0; is_known && i < event_count; i++)
        if (events[i].code == event->code)
            return true;
    event_count++;
    if (!is_known || !fits(0)) {
        event_count--;
        printf("Warning! Counter '%s' is not available\n", name);
        complain_of_papi();
        return false;
    }
    event->set = is_omnipresent ? OMNIPRESENT : UNPLACED;
    event->terms = event_info(event->code)->count;
    printf("Counter %s (code %x): ", name, (unsigned)event->code);
    if (IS_NATIVE(event->code))
        printf("native\n");
    else
        printf("derived (depends on %u native counters)\n", event->terms);
    return true;
}

/* Gives whether all were taken. A comma between slashes belongs to its name. */
static bool take_list(char *list, bool is_omnipresent)
{
    bool is_whole = true, is_within_slashes = false;
    for (char *name = list, *end = list, last = ','; last; end++) {
        is_within_slashes ^= *end == '/';
        if (*end && (*end != ',' || is_within_slashes))
            continue;
        last = *end;
        *end = '\0';
        if (*name && event_count == MAX_EVENTS)
            return !complain("it takes at most %d events", MAX_EVENTS);
        if (*name)
            is_whole &= take_event(name, is_omnipresent);
        name = end + 1;
    }
    return is_whole;
}

static bool take_operands(char **operands, bool wants_omnipresent)
{
    bool is_whole = true;
    printf("\n** Checking the following %scounters:\n", wants_omnipresent ? "omnipresent " : "");
    for (char **word = operands; *word; word++) {
        bool is_omnipresent = strcmp(*word, "omnipresent") == 0;
        if (is_omnipresent && !*++word)
            break;
        if (is_omnipresent == wants_omnipresent)
            is_whole &= take_list(*word, is_omnipresent);
    }
    return is_whole;
}

/* Those with the most terms are the hardest to place. Ties keep the order given. */
static int compare_difficulty(const void *left, const void *right)
{
    const struct event *a = left, *b = right;
    if (a->set != b->set)
        return b->set - a->set;
    if (a->set == UNPLACED && a->terms != b->terms)
        return a->terms < b->terms ? 1 : -1;
    return a->name < b->name ? -1 : 1;
}

static void print_set(int set)
{
    const char *separator = "  ";
    printf("<!-- counter set %d -->\n", set + 1);
    printf("<set enabled=\"yes\" domain=\"all\" changeat-time=\"500000us\">\n");
    for (int i = 0; i < event_count; i++) {
        if (events[i].best_set == OMNIPRESENT || events[i].best_set == set) {
            printf("%s%s", separator, events[i].name);
            separator = ",";
        }
    }
    printf("\n</set>\n");
}

static int run(struct invocation *call)
{
    if (call->operand_count == 0)
        return usage_error(call, "name the events to divide into sets");
    int status = start_papi(call, false);
    if (status)
        return status;
    if (!take_operands(call->operands, true))
        return complain("the omnipresent events cannot all be counted together");
    bool is_whole = take_operands(call->operands, false);
    putchar('\n');
    qsort(events, (size_t)event_count, sizeof *events, compare_difficulty);
    int count = event_count ? divide() : 0;
    for (int set = 0; set < count; set++)
        print_set(set);
    return is_whole && count ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command tool = {
    .name = "papi_best_set",
    .operands = "[omnipresent LIST] LIST...",
    .summary = "Divide events into sets that each count together, as XML for Extrae",
    .details = "Each LIST is comma-separated. The events after `omnipresent` are in every set.",
    .examples = "papi_best_set omnipresent PAPI_TOT_INS,PAPI_TOT_CYC PAPI_L1_DCM,PAPI_DP_OPS",
    .run = run,
};
