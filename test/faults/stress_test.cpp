// The library under load, and under a hostile environment.
#include "support/command.hpp"
#include "support/scratch.hpp"
#include "support/workload.hpp"

#include <atomic>
#include <csignal>
#include <malloc.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <tally/tally.h>

namespace
{

// A whole measurement of `pages` faults. The sanitizers add a few of their own.
bool measures(size_t pages)
{
    tally_error error{};
    tally_value value{};
    tally_set *set = tally_open("page-faults", nullptr, &error);
    bool works = set && tally_start(set, &error) == TALLY_OK;
    touch_fresh_pages(pages);
    works = works && !tally_stop(set, &error) && !tally_read(set, &value, 1, &error);
    tally_close(set);
    if (!works)
        fprintf(stderr, "%s\n", error.message);
    return works && value.status == TALLY_EXACT && value.count >= static_cast<int64_t>(pages) &&
           value.count < static_cast<int64_t>(pages) + 200;
}

TEST(Stress, TwoHundredFiftySixThreadsCountAndMarkAtOnce)
{
    constexpr int count = 256;
    tally_region_options options{sizeof options, nullptr, "page-faults"};
    options.is_quiet = 1;
    ASSERT_EQ(tally_regions_configure(&options, nullptr), TALLY_OK);
    size_t descriptors = open_descriptors();
    pthread_barrier_t barrier;
    pthread_barrier_init(&barrier, nullptr, count);
    std::atomic<int> right{0};
    std::vector<std::thread> threads;
    for (size_t i = 0; i < count; i++) {
        threads.emplace_back([&, i] {
            pthread_barrier_wait(&barrier);
            for (int round = 0; round < 4; round++)
                right += !tally_region_begin("work") && measures(i) && !tally_region_end("work");
            pthread_barrier_wait(&barrier);
        });
    }
    for (std::thread &thread : threads)
        thread.join();
    EXPECT_EQ(right, 4 * count);
    EXPECT_EQ(open_descriptors(), descriptors);

    size_t rows = 0;
    tally_list_regions(
        [](const tally_region *region, void *data) {
            for (size_t i = 0; i < region->thread_count; i++)
                *static_cast<size_t *>(data) += region->threads[i]->calls == 4;
            return 0;
        },
        &rows, nullptr);
    EXPECT_EQ(rows, count);
}

TEST(Stress, ChildrenForkedUnderLoadCountForThemselves)
{
    std::atomic<bool> is_done{false};
    std::atomic<int> ready{0}, wrong{0};
    std::vector<std::thread> threads;
    for (int i = 0; i < 3; i++) {
        threads.emplace_back([&] {
            tally_set *set = tally_open("page-faults", nullptr, nullptr);
            wrong += tally_start(set, nullptr) != TALLY_OK;
            ready++;
            for (int64_t count = 0; !is_done;) {
                wrong += tally_read_counts(set, &count, 1, nullptr) != TALLY_OK;
// The sanitizers' allocators can be left locked by a fork.
#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
                tally_close(tally_open("minor-faults,task-clock", nullptr, nullptr));
#endif
            }
            tally_close(set);
        });
    }
    while (ready < 3)
        std::this_thread::yield();
    tally_set *inherited = tally_open("page-faults", nullptr, nullptr);
    EXPECT_EQ(tally_start(inherited, nullptr), TALLY_OK);
    for (int i = 0; i < 50; i++) {
        pid_t child = fork();
        if (child == 0) {
            alarm(60);
            bool is_refused = tally_stop(inherited, nullptr) == TALLY_ERROR_FORKED;
            tally_close(inherited);
            _exit(is_refused && measures(20) ? 0 : 1);
        }
        int status = -1;
        waitpid(child, &status, 0);
        EXPECT_EQ(status, 0);
    }
    is_done = true;
    for (std::thread &thread : threads)
        thread.join();
    EXPECT_EQ(wrong, 0);
    EXPECT_EQ(tally_stop(inherited, nullptr), TALLY_OK);
    tally_close(inherited);
}

std::atomic<int> signals_taken;

TEST(Stress, SignalsDisturbNoRead)
{
    struct sigaction action = {}, before = {}; // without SA_RESTART
    action.sa_handler = [](int) { signals_taken++; };
    sigaction(SIGUSR1, &action, &before);
    std::atomic<bool> is_done{false};
    std::thread sender([&, reader = pthread_self()] {
        for (; !is_done; usleep(20))
            pthread_kill(reader, SIGUSR1);
    });
    tally_set *set = tally_open("page-faults,task-clock", nullptr, nullptr);
    int wrong = tally_start(set, nullptr);
    for (int64_t last[2] = {}, now[2] = {}; !wrong && signals_taken < 2000;) {
        wrong = tally_read_counts(set, now, 2, nullptr) || now[0] < last[0] || now[1] < last[1];
        std::copy(now, now + 2, last);
    }
    EXPECT_TRUE(measures(10));
    is_done = true;
    sender.join();
    sigaction(SIGUSR1, &before, nullptr);
    tally_close(set);
    EXPECT_EQ(wrong, 0);
}

TEST(Stress, TenThousandCyclesLeaveNothingBehind)
{
    ASSERT_TRUE(measures(1));
    size_t descriptors = open_descriptors(), heap = mallinfo2().uordblks;
    for (int cycle = 0; cycle < 10000; cycle++)
        ASSERT_TRUE(measures(1)) << cycle;
    EXPECT_EQ(open_descriptors(), descriptors);
    EXPECT_LT(mallinfo2().uordblks, heap + 10000); // under a byte a cycle
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)

// A group that this user may give a file, other than the one that it runs in.
gid_t another_group()
{
    std::vector<gid_t> groups(static_cast<size_t>(getgroups(0, nullptr)));
    groups.resize(static_cast<size_t>(getgroups(static_cast<int>(groups.size()), groups.data())));
    auto other =
        std::find_if(groups.begin(), groups.end(), [](gid_t id) { return id != getgid(); });
    return other != groups.end() ? *other : 65534;
}

TEST(SecureExecution, TheEnvironmentChoosesNoPluginAndNoFile)
{
    Scratch scratch;
    auto manifest = [&](const std::string &name) {
        scratch.write(name + "/" + name + ".ini",
                      "[component]\nname = " + name + "\nabi = 1\nlibrary = absent.so\n");
        return scratch.path(name);
    };
    scratch.write("config/tally/tally.ini",
                  "[tally]\nplugins = " + manifest("planted_by_file") + "\n");
    scratch.write("planted_root/proc/cpuinfo", "");
    std::filesystem::create_directory(scratch.path("planted_data"));
    const std::map<std::string, std::string> environment{
        {"TALLY_PLUGINS", manifest("planted_plugin")},
        {"XDG_CONFIG_HOME", scratch.path("config")},
        {"TALLY_PRESETS", scratch.write("a.csv", "EVENT,planted_event,NOT_DERIVED,page-faults\n")},
        {"TALLY_SYSROOT", scratch.path("planted_root")},
        {"TALLY_VENDOR_EVENTS", scratch.path("planted_data")},
        {"TALLY_OUTPUT", scratch.path("regions.json")},
    };
    const std::string probe = scratch.path("probe");
    std::filesystem::copy_file(build_path("test/bin/secure_probe"), probe);

    Outcome ordinary = run({probe}, environment);
    for (const char *name : {"plugin", "by_file", "event", "root", "data"})
        EXPECT_TRUE(contains(ordinary.out, std::string("planted_") + name));
    EXPECT_TRUE(std::filesystem::remove(scratch.path("regions.json")));

    if (chown(probe.c_str(), getuid(), another_group()) != 0 || chmod(probe.c_str(), 02750) != 0)
        GTEST_SKIP() << "this user has no second group for a set-group-ID program";
    Outcome secure = run({probe}, environment);
    if (contains(secure.out, "AT_SECURE=0"))
        GTEST_SKIP() << "set-group-ID has no effect in " << scratch.path();
    EXPECT_EQ(secure.status, 0) << secure.err;
    EXPECT_TRUE(contains(secure.out, "perf_event"));
    EXPECT_FALSE(contains(secure.out, "planted"));
    EXPECT_FALSE(std::filesystem::exists(scratch.path("regions.json")));
}

#endif

} // namespace
