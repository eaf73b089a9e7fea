// Sets and contexts across threads and fork(), on this kernel's page faults.
#include "fixture.hpp"
#include "support/workload.hpp"

#include <atomic>
#include <csignal>
#include <filesystem>
#include <pthread.h>
#include <sys/wait.h>
#include <thread>

namespace
{
using Threads = Scripted;

template <typename Work> int status_of_child(Work work)
{
    const pid_t child = fork();
    if (child == 0)
        _exit(work());
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

// The most faults that a thread adds to those of its work.
#ifdef __SANITIZE_THREAD__
constexpr double stray_faults = 250; // the sanitizer's shadow memory and trace
#else
constexpr double stray_faults = 50;
#endif

size_t thread_count()
{
    std::filesystem::directory_iterator tasks("/proc/self/task");
    return static_cast<size_t>(std::distance(begin(tasks), end(tasks)));
}
} // namespace

TEST_F(Threads, AForkedChildCannotStopItsParentsSetButOpensItsOwn)
{
    const Set set = start("page-faults");
    touch_fresh_pages(1000);
    EXPECT_EQ(status_of_child([&] {
                  int64_t counted = 0;
                  if (tally_stop(set.get(), nullptr) != TALLY_ERROR_FORKED ||
                      tally_read_counts(set.get(), &counted, 1, nullptr) != TALLY_ERROR_FORKED)
                      return 1;
                  const Set own = start("page-faults");
                  touch_fresh_pages(500);
                  if (tally_start(set.get(), nullptr) != TALLY_ERROR_FORKED)
                      return 2;
                  tally_close(set.get());
                  return read(own)[0].count >= 500 ? 0 : 3;
              }),
              0);
    touch_fresh_pages(3000);
    EXPECT_GE(read(set)[0].count, 4000);
    EXPECT_LT(read(set)[0].count, 4000 + 4 * stray_faults); // copy-on-write adds a few
}

TEST_F(Threads, AProcessIncludesTheThreadsThatItAlreadyHas)
{
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, nullptr, 5);
    std::atomic<int> ids[4];
    std::vector<std::thread> threads;
    for (std::atomic<int> &id : ids)
        threads.emplace_back([&] {
            id = gettid();
            for (size_t pages : {1, 0, 1000, 0}) {
                touch_fresh_pages(pages);
                pthread_barrier_wait(&barrier);
            }
        });
    pthread_barrier_wait(&barrier);
    tally_options given = options();
    given.target = TALLY_TARGET_PROCESS;
    const Set set(tally_open("page-faults", &given, &error), tally_close);
    EXPECT_TRUE(set && tally_start(set.get(), &error) == 0) << error.message;
    pthread_barrier_wait(&barrier);
    pthread_barrier_wait(&barrier);
    EXPECT_TRUE(set && tally_stop(set.get(), &error) == 0);
    pthread_barrier_wait(&barrier);
    for (std::thread &thread : threads)
        thread.join();

    ASSERT_TRUE(set);
    EXPECT_NEAR(read(set)[0].real, 4000 + 2 * stray_faults, 2 * stray_faults);
    int workers = 0;
    for (size_t part = 0; part < tally_part_count(set.get()); part++) {
        tally_value value;
        int id = 0;
        ASSERT_EQ(tally_read_part(set.get(), part, &id, &value, 1, nullptr), 0);
        const bool is_worker = std::count(std::begin(ids), std::end(ids), id);
        workers += is_worker;
        EXPECT_NEAR(value.real, (is_worker ? 1000 : 0) + stray_faults / 2, stray_faults / 2);
    }
    EXPECT_EQ(workers, 4);
}

TEST_F(Threads, EightInitialiseAndResolveAtOnce)
{
    std::atomic<int> counted{0};
    std::vector<std::thread> threads(8);
    for (std::thread &thread : threads)
        thread = std::thread([&] {
            const Set set(tally_open("perf::PAGE-FAULTS,DEFAULT", nullptr, nullptr), tally_close);
            std::vector<tally_value> values(64);
            if (!set || tally_start(set.get(), nullptr))
                return;
            touch_fresh_pages(100);
            counted += !tally_read(set.get(), values.data(), 64, nullptr) && values[0].count >= 100;
        });
    for (std::thread &thread : threads)
        thread.join();
    EXPECT_EQ(counted, 8);
}

TEST_F(Threads, PollsShareOneThreadThatBlocksSignalsAndEndsWithThem)
{
    ASSERT_TRUE(plan("e0"));
    const tally_host &host = *script.host;
    std::thread([] {}).join(); // a sanitizer starts a thread of its own with the first
    auto tick = [](void *data) {
        sigset_t blocked;
        pthread_sigmask(SIG_BLOCK, nullptr, &blocked);
        *static_cast<std::atomic<int> *>(data) += sigismember(&blocked, SIGINT) ? 1 : 1000000;
    };
    std::atomic<int> ticks[2] = {0, 0};
    tally_poll *slow = host.poll_start(3600000000000, tick, &ticks[0]);
    const size_t with_one = thread_count();
    tally_poll *quick = host.poll_start(1000000, tick, &ticks[1]);
    EXPECT_LE(thread_count(), with_one);
    while (ticks[1] < 3)
        std::this_thread::yield();
    EXPECT_EQ(status_of_child([&] {
                  host.poll_stop(quick);
                  host.poll_stop(slow);
                  return 0;
              }),
              0);
    host.poll_stop(quick);
    host.poll_stop(slow);
    EXPECT_EQ(ticks[0], 0);
    EXPECT_LT(ticks[1], 1000000);
    while (thread_count() >= with_one)
        std::this_thread::yield();
}
