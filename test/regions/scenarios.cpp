// Programs that mark regions: region_scenarios NAME [ARGUMENT]. A failed check exits with 99.
#include "support/workload.hpp"

#include <atomic>
#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <tally/region.hpp>
#include <thread>
#include <unistd.h>
#include <vector>

#define CHECK(condition) ((condition) ? (void)0 : fail(#condition))

namespace
{

const char *argument = "";

void fail(const char *condition)
{
    const tally_error *error = tally_region_error();
    fprintf(stderr, "not so: %s (%s)\n", condition, error ? error->message : "");
    _exit(99);
}

void faults_in(const char *name, size_t pages)
{
    CHECK(tally_region_begin(name) == TALLY_OK);
    touch_fresh_pages(pages);
    CHECK(tally_region_end(name) == TALLY_OK);
}

void in_threads(int count, void (*work)(int))
{
    std::vector<std::thread> threads;
    for (int i = 0; i < count; i++)
        threads.emplace_back(work, i);
    for (std::thread &thread : threads)
        thread.join();
}

void nested()
{
    TALLY_REGION_SCOPE("outer");
    for (size_t pages : {100u, 300u, 200u})
        faults_in("inner", pages);
    touch_fresh_pages(1000);
    CHECK(chdir("/") == 0);
}

void threads()
{
    in_threads(8, [](int i) { faults_in("work", 100 * static_cast<size_t>(i + 1)); });
}

void reused_buffer()
{
    char name[8];
    for (const char *text : {"first", "second", "first"}) {
        snprintf(name, sizeof name, "%s", text);
        faults_in(name, 10);
    }
    TALLY_REGION_SCOPE(std::string("made at ") + "run time, and too long to be stored inline");
}

void named()
{
    faults_in(argument, 10);
}

void misuse()
{
    faults_in("good", 100);
    CHECK(tally_region_error() == nullptr);
    CHECK(tally_region_end("stray") == TALLY_ERROR_STATE);
    CHECK(strstr(tally_region_error()->message, "stray"));
    CHECK(tally_region_begin(nullptr) == TALLY_ERROR_ARGUMENT);
    tally_region_begin("outer");
    tally_region_begin("forgotten");
    CHECK(tally_region_end("outer") == TALLY_ERROR_STATE);
    faults_in("good", 100);
    tally_region_begin("open");
    exit(3);
}

void past_limits()
{
    const int depth = TALLY_REGION_MAX_DEPTH + 1000;
    for (int i = 0; i < depth; i++)
        CHECK((tally_region_begin("deep") == TALLY_OK) == (i < TALLY_REGION_MAX_DEPTH));
    for (int i = depth; i-- > 0;)
        CHECK((tally_region_end("deep") == TALLY_OK) == (i < TALLY_REGION_MAX_DEPTH));
    std::string name(TALLY_REGION_MAX_NAME + 1, 'x');
    CHECK(tally_region_begin(name.c_str()) == TALLY_ERROR_ARGUMENT);
    CHECK(tally_region_end(name.c_str()) == TALLY_ERROR_ARGUMENT);
    faults_in(name.c_str() + 1, 1);
}

void descriptors()
{
    faults_in("main", 1);
    size_t before = open_descriptors();
    in_threads(100, [](int i) {
        faults_in("work", 10);
        if (i % 2)
            tally_region_begin("exits inside");
    });
    CHECK(open_descriptors() == before);
    execlp("ls", "ls", "-l", "/proc/self/fd", nullptr);
}

void forks()
{
    faults_in("before", 100);
    TALLY_REGION_SCOPE("across");
    pid_t child = fork();
    if (child == 0) {
        faults_in("child", 500);
        exit(0);
    }
    int status = 1;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
    faults_in("after", 300);
    printf("%d", child);
}

// Ends as the argument says, with one region finished and one open.
void dies()
{
    faults_in("finished", 100);
    tally_region_begin("interrupted");
    if (strcmp(argument, "exec") == 0)
        execlp("true", "true", nullptr);
    if (strcmp(argument, "parent") == 0 && kill(getppid(), SIGTERM) == 0)
        sleep(60);
    raise(SIGKILL);
}

void distinct()
{
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 10000; i++)
            TALLY_REGION_SCOPE("region " + std::to_string(i));
    }
}

void repeats()
{
    for (long calls = strtol(argument, nullptr, 10); calls > 0; calls--)
        TALLY_REGION_SCOPE("again");
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    printf("%ld", usage.ru_maxrss);
}

// Threads are all inside the region while one of them does the work.
void overlapping()
{
    static pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, nullptr, 8);
    in_threads(8, [](int i) {
        TALLY_REGION_SCOPE("work");
        pthread_barrier_wait(&barrier);
        CHECK(i != 0 || system(argument) == 0);
        pthread_barrier_wait(&barrier);
    });
}

int print_region(const tally_region *region, void *)
{
    const tally_region_thread *thread = region->threads[0];
    printf("%zu %s in %zu, %d calls: %d\n", region->id, region->name, region->parent,
           static_cast<int>(thread->calls), static_cast<int>(thread->values[0].count));
    return 0;
}

void from_code()
{
    tally_error error{};
    tally_region_options options{};
    options.size = sizeof options;
    options.is_quiet = 1;
    options.events = "page-fualts";
    CHECK(tally_regions_configure(&options, &error) == TALLY_ERROR_UNKNOWN_EVENT);
    CHECK(!tally_regions_plan() && tally_regions_release_thread(nullptr) == TALLY_ERROR_STATE);
    options.events = "page-faults";
    CHECK(tally_regions_configure(&options, &error) == TALLY_OK);
    CHECK(tally_regions_configure(&options, &error) == TALLY_ERROR_STATE);

    size_t before = open_descriptors();
    faults_in("a", 200);
    faults_in("b", 300);
    CHECK(tally_regions_release_thread(&error) == TALLY_OK && open_descriptors() == before);
    tally_region_begin("a");
    faults_in("c", 500);
    tally_value value{};
    CHECK(tally_region_read("a", &value, 1, nullptr, &error) == TALLY_OK && value.count >= 500);
    CHECK(tally_region_read("a", &value, 0, nullptr, &error) == TALLY_ERROR_ARGUMENT);
    CHECK(tally_region_read("b", &value, 1, nullptr, &error) == TALLY_ERROR_STATE);
    tally_region_end("a");
    CHECK(tally_list_regions(print_region, nullptr, &error) == TALLY_OK);
}

// Lists, and then exits, while other threads go on marking.
void busy_at_exit()
{
    static std::atomic<int> started;
    for (int i = 0; i < 4; i++) {
        std::thread([] {
            faults_in("first", 1);
            for (started++;; usleep(100))
                faults_in("busy", 1);
        }).detach();
    }
    while (started < 4)
        usleep(1000);
    for (int i = 0; i < 20; i++)
        CHECK(
            !tally_list_regions([](const tally_region *, void *) { return 0; }, nullptr, nullptr));
}

// A later thread finds no descriptor for its counters.
void starved()
{
    faults_in("counted", 100);
    rlimit limit{};
    getrlimit(RLIMIT_NOFILE, &limit);
    rlimit none{0, limit.rlim_max};
    setrlimit(RLIMIT_NOFILE, &none);
    std::thread([] {
        tally_region_begin("timed");
        tally_region_end("timed");
    }).join();
    setrlimit(RLIMIT_NOFILE, &limit);
}

#ifdef __aarch64__
void spin(const char *name, long loops)
{
    tally_region_begin(name);
    __asm__ volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(loops)::"cc");
    tally_region_end(name);
}

void loops()
{
    for (long calls = strtol(argument, nullptr, 10); calls > 0; calls--) {
        spin("one", 1);
        spin("two", 100001);
    }
}
#endif

} // namespace

int main(int argc, char **argv)
{
#define SCENARIO(name)                                                                             \
    {                                                                                              \
#name, name                                                                                \
    }
    const std::pair<const char *, void (*)()> scenarios[] = {
        SCENARIO(nested),      SCENARIO(threads),   SCENARIO(reused_buffer), SCENARIO(named),
        SCENARIO(misuse),      SCENARIO(forks),     SCENARIO(past_limits),   SCENARIO(dies),
        SCENARIO(descriptors), SCENARIO(distinct),  SCENARIO(repeats),       SCENARIO(starved),
        SCENARIO(overlapping), SCENARIO(from_code), SCENARIO(busy_at_exit),
#ifdef __aarch64__
        SCENARIO(loops),
#endif
    };
    touch_fresh_pages(1);
    argument = argc > 2 ? argv[2] : "";
    for (const auto &[name, play] : scenarios) {
        if (argc > 1 && strcmp(argv[1], name) == 0) {
            play();
            return 0;
        }
    }
    return 2;
}
