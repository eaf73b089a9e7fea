/* What a begin and an end cost together. Prints "name figure" lines.
 *
 *   region_cost instructions    with two hardware events; exact in the VM
 *   region_cost threads         CPU time with 64 threads over that with one, for TALLY_EVENTS */
#include <linux/perf_event.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <tally/tally.h>
#include <time.h>
#include <unistd.h>

enum { PAIRS = 10000, THREADS = 64, ROUNDS = 5 };

static void require(int holds, const char *what)
{
    if (!holds) {
        fprintf(stderr, "region_cost: %s failed\n", what);
        exit(1);
    }
}

static void configure(const char *events)
{
    struct tally_region_options options = {.size = sizeof options, .events = events, .is_quiet = 1};
    struct tally_error error;
    require(tally_regions_configure(&options, &error) == TALLY_OK, error.message);
}

static void mark(const char *first, const char *second, int pairs)
{
    int failed = 0;
    for (int pair = 0; pair < pairs; pair += 2) {
        failed |= tally_region_begin(first);
        failed |= tally_region_end(first);
        failed |= tally_region_begin(second);
        failed |= tally_region_end(second);
    }
    require(!failed, "a marker");
}

static int open_meter(int is_kernel)
{
    struct perf_event_attr attr = {.size = sizeof attr, .config = PERF_COUNT_HW_INSTRUCTIONS};
    attr.exclude_user = is_kernel != 0;
    attr.exclude_kernel = !is_kernel;
    int meter = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0);
    require(meter >= 0, "opening the meter");
    return meter;
}

static void measure(const char *label, int meter, const char *first, const char *second)
{
    int64_t before, after;
    mark(first, second, 100);
    require(read(meter, &before, sizeof before) == sizeof before, "read");
    mark(first, second, PAIRS);
    require(read(meter, &after, sizeof after) == sizeof after, "read");
    printf("%s %.0f\n", label, (double)(after - before) / PAIRS);
}

static void count_instructions(void)
{
    int user = open_meter(0), kernel = open_meter(1);
    configure("PAPI_TOT_INS,PAPI_TOT_CYC");
    measure("user", user, "work", "work");
    measure("kernel", kernel, "work", "work");
    measure("user_alternating", user, "assemble the matrix", "solve the linear system");
}

static pthread_barrier_t barrier;

static void *time_pairs(void *seconds)
{
    struct timespec start, end;
    mark("work", "work", 100);
    pthread_barrier_wait(&barrier);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    mark("work", "work", PAIRS);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    *(double *)seconds =
        (double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9;
    return NULL;
}

static double pair_ns(unsigned count)
{
    pthread_t threads[THREADS];
    double seconds[THREADS], total = 0;
    require(pthread_barrier_init(&barrier, NULL, count) == 0, "the barrier");
    for (unsigned i = 0; i < count; i++)
        require(pthread_create(&threads[i], NULL, time_pairs, &seconds[i]) == 0, "a thread");
    for (unsigned i = 0; i < count; i++) {
        pthread_join(threads[i], NULL);
        total += seconds[i];
    }
    pthread_barrier_destroy(&barrier);
    return total * 1e9 / count / PAIRS;
}

/* The two take turns, so that both meet the same load. */
static void compare_threads(void)
{
    double one = 0, many = 0;
    configure(getenv("TALLY_EVENTS") ? NULL : "page-faults,task-clock");
    for (int round = 0; round < ROUNDS; round++) {
        for (int turn = 0; turn < THREADS; turn++)
            one += pair_ns(1) / THREADS / ROUNDS;
        many += pair_ns(THREADS) / ROUNDS;
    }
    printf("one_thread_ns %.0f\nmany_threads_ns %.0f\nratio %.2f\n", one, many, many / one);
}

int main(int argc, char **argv)
{
    if (argc == 2 && strcmp(argv[1], "instructions") == 0)
        count_instructions();
    else if (argc == 2 && strcmp(argv[1], "threads") == 0)
        compare_threads();
    else
        return fputs("usage: region_cost instructions|threads\n", stderr), 2;
    return 0;
}
