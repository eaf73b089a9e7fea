/* The rapl component's state, and the slots that its files share. */
#ifndef TALLY_RAPL_RAPL_H
#define TALLY_RAPL_RAPL_H

#include "rapl/source.h"

struct rapl {
    struct perf_machine machine;
    struct sockets sockets;
    enum route route;
    struct source source;

    /* A described power PMU is not tried before it is opened. If it fails then, this serves. */
    struct source reserve;

    char detail[256];
};

/* A native event's `code`: a domain, on one socket or, for -1, on all. */
static inline uint64_t event_code(enum domain domain, int socket)
{
    return (uint64_t)(socket + 1) * DOMAIN_COUNT + domain;
}

static inline bool event_covers(uint64_t code, const struct zone *zone)
{
    return code == event_code(zone->domain, -1) || code == event_code(zone->domain, zone->socket);
}

/* events.c */
extern const char *const route_names[ROUTE_COUNT];
void rapl_describe(struct rapl *rapl);
int rapl_list(void *state, tally_native_callback *callback, void *data, struct tally_error *error);
int rapl_resolve(void *state, const struct tally_query *query, tally_native_callback *callback,
                 void *data, struct tally_error *error);
int rapl_explain(void *state, const struct tally_native_event *event,
                 tally_encoding_callback *callback, void *data, struct tally_error *error);

/* set.c */
int rapl_open(void *state, const struct tally_request *request, void **result,
              struct tally_error *error);
int rapl_read(void *opened, struct tally_reading *readings, struct tally_error *error);
void rapl_close(void *opened, int forked);

#endif
