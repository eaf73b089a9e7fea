/* A sound plugin, but for the one fault that its option `fault` names. It counts the process's CPU
 * time, in nanoseconds and in microseconds. */
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <tally/component.h>
#include <time.h>
#include <unistd.h>

/* Shared with forked children, as a kernel's counter is. */
struct timer {
    uint64_t total_ns;
    uint64_t since_ns; /* 0 while disabled */
};

struct counters {
    int file;
    struct timer *timer;
    size_t count;
    uint64_t divisors[2];
};

static const char *fault = "";
static void *volatile sink;

static bool has(const char *name)
{
    return strcmp(fault, name) == 0;
}

static uint64_t now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void *do_nothing(void *data)
{
    return data;
}

static int init(const struct tally_host *host, struct tally_init_report *report,
                struct tally_error *error)
{
    (void)report;
    pthread_t thread;
    if (host->option(host, "fault"))
        fault = host->option(host, "fault");
    if (has("crash"))
        raise(SIGSEGV);
    if (has("hang"))
        pause();
    if (has("exit"))
        exit(0);
    if (has("print"))
        puts("hello");
    if (has("locale"))
        setlocale(LC_NUMERIC, "C.UTF-8");
    if (has("signal"))
        signal(SIGUSR2, SIG_IGN);
    if (has("thread") && pthread_create(&thread, NULL, do_nothing, NULL) == 0)
        pthread_join(thread, NULL);
    if (has("mute"))
        return TALLY_ERROR_NO_HARDWARE;
    if (!has("absent"))
        return TALLY_OK;
    tally_describe(error, TALLY_ERROR_NO_HARDWARE, "the device is unplugged");
    tally_advise(error, "plug it in");
    return error->code;
}

static int list(void *state, tally_native_callback *callback, void *data, struct tally_error *error)
{
    (void)state, (void)error;
    struct tally_native_event event = {.size = sizeof event, .name = "nanoseconds", .code = 1};
    if (callback(&event, data) && !has("deaf"))
        return TALLY_OK;
    event.name = has("twins") ? "NANOSECONDS" : has("comma") ? "micro,seconds" : "microseconds";
    event.code = 1000;
    callback(&event, data);
    return TALLY_OK;
}

static void close_counters(void *set, int forked)
{
    struct counters *counters = set;
    if (forked && has("fork"))
        counters->timer->since_ns = 0;
    if (counters->file >= 0 && !has("leak_file"))
        close(counters->file);
    munmap(counters->timer, sizeof *counters->timer);
    if (!has("leak_memory"))
        free(counters);
}

static int open_counters(void *state, const struct tally_request *request, void **set,
                         struct tally_error *error)
{
    (void)state;
    struct counters *counters = calloc(1, sizeof *counters);
    if (!counters)
        return tally_fail(error, TALLY_ERROR_MEMORY, "out of memory");
    counters->file = open("/dev/null", has("inheritable") ? O_RDONLY : O_RDONLY | O_CLOEXEC);
    counters->timer = mmap(NULL, sizeof *counters->timer, PROT_READ | PROT_WRITE,
                           MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    *set = counters;
    if (counters->file < 0 || counters->timer == MAP_FAILED) {
        if (!has("half_open"))
            close_counters(counters, 0);
        return tally_fail(error, TALLY_ERROR_SYSTEM, "cannot open the device");
    }
    counters->count = request->count;
    for (size_t i = 0; i < request->count; i++)
        counters->divisors[i] = has("order") ? 1 + 999 * i : request->events[i]->code;
    counters->timer->since_ns = has("eager") ? now_ns() : 0;
    return TALLY_OK;
}

static uint64_t elapsed_ns(const struct timer *timer)
{
    return timer->total_ns + (timer->since_ns ? now_ns() - timer->since_ns : 0);
}

static int enable(void *set, int on, struct tally_error *error)
{
    (void)error;
    struct timer *timer = ((struct counters *)set)->timer;
    timer->total_ns = on && has("reset") ? 0 : elapsed_ns(timer);
    timer->since_ns = on ? now_ns() : 0;
    return TALLY_OK;
}

static int read_counters(void *set, struct tally_reading *readings, struct tally_error *error)
{
    (void)error;
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const struct counters *counters = set;
    if (has("allocate"))
        free(sink = malloc(1));
    if (has("lock") && pthread_mutex_lock(&lock) == 0)
        pthread_mutex_unlock(&lock);
    for (size_t i = 0; i < (has("unwritten") ? 1 : counters->count); i++) {
        uint64_t value = elapsed_ns(counters->timer) / counters->divisors[i];
        readings[i].value = has("backwards") ? -value : value;
    }
    return TALLY_OK;
}

static int read_counts(void *set, int64_t *counts, const struct tally_fast_read *fast,
                       struct tally_error *error)
{
    (void)error;
    const struct counters *counters = set;
    for (size_t i = 0; i < counters->count; i++)
        counts[i] = (int64_t)(elapsed_ns(counters->timer) / counters->divisors[i] -
                              (has("baseline") ? 0 : fast->baselines[i]));
    return TALLY_OK;
}

const struct tally_component *tally_component_v1(void)
{
    static const struct tally_component component = {.size = sizeof component,
                                                     .init = init,
                                                     .list = list,
                                                     .open = open_counters,
                                                     .enable = enable,
                                                     .read = read_counters,
                                                     .read_counts = read_counts,
                                                     .close = close_counters};
    return &component;
}
