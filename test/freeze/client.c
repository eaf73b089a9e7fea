/* A program built against the frozen headers. It prints what it learns of the frozen plugin. */
#include <stdio.h>
#include <stdlib.h>
#include <tally/tally.h>

static struct tally_error error;

static void require(int holds)
{
    if (!holds) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static int print_encoding(const struct tally_encoding *encoding, void *unused)
{
    (void)unused;
    return printf("encoding %s %d\n", encoding->pmu, (int)encoding->config) < 0;
}

static int print_region(const struct tally_region *region, void *unused)
{
    (void)unused;
    const struct tally_region_thread *thread = region->threads[0];
    return printf("region %s %d %d\n", region->name, (int)thread->calls,
                  (int)thread->values[0].count) < 0;
}

static void print_events(void)
{
    struct tally_options options = {.size = sizeof options, .flags = TALLY_KEEP_GOING};
    struct tally_set *set = tally_open("frozen:::reads,SITE", &options, &error);
    struct tally_value values[4];
    require(set && !tally_start(set, &error) && !tally_read(set, values, 4, &error));
    for (size_t i = 0; i < tally_plan_event_count(tally_set_plan(set)); i++)
        printf("%s %g %s%s\n", values[i].event->name, values[i].real,
               tally_status_name(values[i].status),
               values[i].event->flags & TALLY_EVENT_EMULATED ? " emulated" : "");
    require(!tally_list_encodings(tally_set_plan(set), 0, print_encoding, NULL, &error));
    tally_close(set);
}

int main(void)
{
    const struct tally_component_info *info = tally_component_load(NULL, "frozen", &error);
    require(info && info->state == TALLY_COMPONENT_READY);
    printf("%s: %u counter, %s\n", info->name, info->counters, info->detail);
    print_events();

    require(!tally_open("frozen:::melted", NULL, &error) && error.code == TALLY_ERROR_UNIT_MASK);
    printf("%d %s: %s\n", error.index, error.event, error.remedy);

    struct tally_region_options options = {sizeof options, .events = "frozen:::reads",
                                           .is_quiet = 1};
    require(!tally_regions_configure(&options, &error));
    for (int call = 0; call < 3; call++)
        require(!tally_region_begin("work") && !tally_region_end("work"));
    require(!tally_list_regions(print_region, NULL, &error));
    return 0;
}
