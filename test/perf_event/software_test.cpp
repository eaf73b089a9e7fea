// Software events on this machine's own kernel.
#include "perf_event/measuring.hpp"
#include "support/scratch.hpp"
#include "support/workload.hpp"

#include <csignal>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

namespace
{

int paranoid_level()
{
    return std::stoi(read_text("/proc/sys/kernel/perf_event_paranoid"));
}

bool has_pmu()
{
    const tally_component_info *info = tally_component_load(nullptr, "perf_event", nullptr);
    return std::string(info->detail).find("no hardware PMU") == std::string::npos;
}

// The first measurement also faults in the code that takes it.
Counts faults_of(Counting &counting, size_t pages)
{
    counting.measure([] { touch_fresh_pages(1); });
    counting.start();
    touch_fresh_pages(pages);
    counting.stop();
    return counting.counts();
}

// The median of five runs.
int64_t faults_of_process(const char *pages, const char *threads, const char *children)
{
    std::vector<int64_t> counts;
    for (int round = 0; round < 5; round++) {
        const std::string json =
            run_tally({"stat", "--json", "-e", "page-faults", "--",
                       build_path("test/bin/touch_pages"), pages, threads, children})
                .err;
        const std::string key = "\"value\":";
        counts.push_back(std::stoll(json.substr(json.find(key) + key.size())));
    }
    std::sort(counts.begin(), counts.end());
    return counts[2];
}

TEST(PageFaults, AStretchOfCodeCountsExactlyItsFreshPages)
{
    Counting counting("page-faults,minor-faults,major-faults");
    for (const int64_t pages : {0, 1, 1000, 4321})
        EXPECT_EQ(faults_of(counting, pages), (Counts{pages, pages, 0}));
}

TEST(PageFaults, EachThreadCountsOnlyItsOwn)
{
    std::vector<std::thread> threads;
    for (int64_t pages = 100; pages <= 800; pages += 100)
        threads.emplace_back([pages] {
            Counting counting("page-faults");
            EXPECT_EQ(faults_of(counting, pages), Counts{pages});
        });
    for (std::thread &thread : threads)
        thread.join();
}

TEST(PageFaults, AWholeProcessCountsThoseOfItsThreadsAndChildren)
{
#if defined(__SANITIZE_ADDRESS__)
    GTEST_SKIP() << "the sanitizer's own faults vary by more than a few";
#endif
    EXPECT_NEAR(faults_of_process("5000", "1", "0") - faults_of_process("0", "1", "0"), 5000, 8);
    EXPECT_NEAR(faults_of_process("1000", "4", "3") - faults_of_process("0", "4", "3"), 7000, 16);
}

TEST(Software, ClocksAndFaultsShareAGroupInEitherOrder)
{
    for (const char *events :
         {"task-clock,page-faults,cpu-clock", "minor-faults,faults,task-clock"}) {
        Counting counting(events);
        const Counts counts = faults_of(counting, 500);
        EXPECT_GT(counts[0], 0) << events;
        EXPECT_EQ(counts[1], 500) << events;
        EXPECT_GT(counts[2], 0) << events;
    }
}

TEST(Software, AnEventBoundToAnotherCpuIsNotCountedRatherThanZero)
{
    if (std::thread::hardware_concurrency() < 2)
        GTEST_SKIP() << "there is one CPU";
    std::thread([] {
        const int here = sched_getcpu();
        cpu_set_t cpus;
        CPU_ZERO(&cpus);
        CPU_SET(here, &cpus);
        ASSERT_EQ(sched_setaffinity(0, sizeof cpus, &cpus), 0);
        Counting counting("page-faults:cpu=" + std::to_string(here) +
                          ",page-faults:cpu=" + (here ? "0" : "1"));
        const auto values = counting.measure([] { touch_fresh_pages(100); });
        EXPECT_EQ(values[0].status, TALLY_EXACT);
        EXPECT_GE(values[0].count, 100);
        EXPECT_EQ(values[1].status, TALLY_NOT_COUNTED);
    }).join();
}

TEST(Software, ATracepointCountsItsCalls)
{
    Counting counting("syscalls:SYS_ENTER_GETPPID");
    if (!counting.set) {
        EXPECT_NE(counting.error.remedy[0], '\0') << counting.refusal();
        GTEST_SKIP() << counting.error.message;
    }
    const auto work = [] {
        for (int call = 0; call < 37; call++)
            syscall(SYS_getppid);
    };
    EXPECT_EQ(exact(counting.measure(work)), Counts{37});
}

TEST(Software, NeitherLibpfmNorJanssonIsLoadedForTheKernelsNames)
{
    const Outcome outcome =
        run_tally({"explain", "page-faults,instructions,r2051,cpu/event=1/,L1-dcache-loads,IPC"},
                  {{"LD_DEBUG", "files"}});
    EXPECT_TRUE(contains(outcome.err, "perf_event.so"));
    EXPECT_FALSE(contains(outcome.err, "libpfm"));
    for (const std::string &line :
         {std::string("libjansson.so.4 [0];  dynamically loaded"),
          std::string("libjansson.so.4 [0];  needed by ") + build_path("lib/tally/perf_event.so")})
        EXPECT_FALSE(contains(outcome.err, line));
}

TEST(Software, EverythingAvailableStarts)
{
    EXPECT_GE(start_all_available(), 7U);
}

TEST(Refusals, WithoutAPmuEverySpellingPointsToTheSimulator)
{
    if (has_pmu())
        GTEST_SKIP() << "this machine has a PMU";
    for (const char *name : {"PAPI_TOT_INS", "instructions", "perf::CYCLES:u", "r2051",
                             "cpu/event=0x51/", "L1-dcache-loads", "topdown-retiring"}) {
        EXPECT_TRUE(refuses(name, TALLY_ERROR_NO_HARDWARE, "--component sim")) << name;
        EXPECT_FALSE(refuses(name, TALLY_ERROR_NO_HARDWARE, "paranoid")) << name;
    }
}

TEST(Refusals, TheThirdOfThreeIsNamedAndNothingStaysOpen)
{
    const size_t before = open_descriptors();
    Counting counting("task-clock,page-faults,minor-faults:cpu=60000");
    EXPECT_EQ(counting.error.index, 2);
    EXPECT_TRUE(contains(counting.refusal(), "minor-faults:cpu=60000: CPU 60000"));
    EXPECT_EQ(open_descriptors(), before);
}

TEST(Refusals, TooFewDescriptorsSaysHowManyAndLeaksNone)
{
    std::string events = "software/config=2,config1=1/";
    for (int i = 2; i <= 32; i++)
        events += ",software/config=2,config1=" + std::to_string(i) + "/";
    const size_t before = open_descriptors();
    rlimit usual{};
    ASSERT_EQ(getrlimit(RLIMIT_NOFILE, &usual), 0);
    const rlimit low{16, usual.rlim_max};
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &low), 0);
    EXPECT_TRUE(refuses(events, TALLY_ERROR_DESCRIPTORS, "need 32 file descriptors"));
    EXPECT_TRUE(refuses(events, TALLY_ERROR_DESCRIPTORS, "16 are allowed"));
    ASSERT_EQ(setrlimit(RLIMIT_NOFILE, &usual), 0);
    EXPECT_EQ(open_descriptors(), before);
    Counting counting(events);
    EXPECT_EQ(faults_of(counting, 10), Counts(32, 10));
}

TEST(Refusals, ASeccompFilterIsNamedAndTheParanoidLevelIsNot)
{
    for (const unsigned number : {EPERM, EACCES, ENOSYS})
        in_child([number] {
            sock_filter program[] = {BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
                                     BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_perf_event_open, 0, 1),
                                     BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | number),
                                     BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
            const sock_fprog filter{std::size(program), program};
            ASSERT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
            ASSERT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
            const Counting counting("page-faults");
            EXPECT_EQ(counting.error.code, TALLY_ERROR_SECCOMP);
            EXPECT_TRUE(contains(counting.refusal(), "seccomp"));
            EXPECT_FALSE(contains(counting.refusal(), "paranoid"));
        });
}

TEST(Refusals, AnOrdinaryUserNeverReadsZeroContextSwitches)
{
    if (paranoid_level() != 2)
        GTEST_SKIP() << "perf_event_paranoid is not 2";
    in_child([] {
        become_nobody();
        EXPECT_TRUE(refuses("context-switches", TALLY_ERROR_PERMISSION, "perf_event_paranoid=1"));
        EXPECT_TRUE(refuses("page-faults:k", TALLY_ERROR_PERMISSION, "is 2"));
    });
}

TEST(Sampling, CallsBackEverySoManyCountsOfEachEventOnEachThread)
{
    std::vector<std::thread> threads(4);
    for (std::thread &thread : threads)
        thread = std::thread([] {
            // The periods end together at every 500th fault. The sampler's own faults are few.
            EXPECT_EQ(sample("page-faults,task-clock,minor-faults", {250, 0, 500},
                             [] { touch_fresh_pages(5000); }),
                      (std::vector<int>{20, 0, 10}));
        });
    for (std::thread &thread : threads)
        thread.join();
}

TEST(Sampling, APendingSignalDoesNotKillTheNextProgram)
{
    in_child([] {
        sample("page-faults:u", {1000}, [] {
            sigset_t all;
            sigfillset(&all);
            sigprocmask(SIG_BLOCK, &all, nullptr);
            touch_fresh_pages(3000);
            execlp("env", "env", "--default-signal", "true", nullptr);
        });
        FAIL() << "exec failed";
    });
}

} // namespace
