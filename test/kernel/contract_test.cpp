// The same statements hold on Linux and on the simulated kernel, which keeps the simulation honest.
#include "kernel/counting.hpp"
#include "kernel/kernel.hpp"
#include "machines/machine.hpp"
#include "support/workload.hpp"

#include <optional>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace
{

constexpr uint64_t group_format =
    PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;

struct GroupReading {
    uint64_t count, enabled, running, values[2];
};

perf_event_attr faults_attr(bool leads = true)
{
    perf_event_attr attr{PERF_TYPE_SOFTWARE, sizeof attr, PERF_COUNT_SW_PAGE_FAULTS};
    attr.read_format = group_format;
    attr.disabled = leads;
    attr.exclude_kernel = 1;
    return attr;
}

GroupReading read_group(int descriptor)
{
    GroupReading reading{};
    EXPECT_GT(read(descriptor, &reading, sizeof reading), 0);
    return reading;
}

// The parameter says whether the kernel is the simulated one.
class Kernel : public testing::TestWithParam<bool>
{
protected:
    void SetUp() override
    {
        if (GetParam()) {
            simulated.emplace(machine_path("skx"));
            simulated->set_rate({"software", PERF_COUNT_SW_PAGE_FAULTS, 1});
            simulated->set_rate({"cpu", 0xc0, 1});
        }
        if (open(faults_attr()) == -EACCES)
            GTEST_SKIP() << "this user may not open perf events";
        fault(1);
    }

    void TearDown() override
    {
        for (const int descriptor : descriptors)
            close(descriptor);
    }

    // A descriptor, or an errno negated.
    int open(perf_event_attr attr, int group = -1, pid_t pid = 0, int cpu = -1)
    {
        const int descriptor = int(syscall(SYS_perf_event_open, &attr, pid, cpu, group, 0));
        if (descriptor < 0)
            return -errno;
        descriptors.push_back(descriptor);
        return descriptor;
    }

    void fault(size_t count) { simulated ? simulated->work(count) : touch_fresh_pages(count); }

    void count(int leader, size_t faults)
    {
        ioctl(leader, PERF_EVENT_IOC_ENABLE, 0);
        fault(faults);
        ioctl(leader, PERF_EVENT_IOC_DISABLE, 0);
    }

    std::optional<SimulatedKernel> simulated;
    std::vector<int> descriptors;
};

INSTANTIATE_TEST_SUITE_P(Both, Kernel, testing::Bool(),
                         [](const auto &run) { return run.param ? "Simulated" : "Real"; });

TEST_P(Kernel, AGroupCountsWhileItsLeaderIsEnabled)
{
    const int leader = open(faults_attr());
    ASSERT_GE(open(faults_attr(false), leader), 0);
    fault(50);
    count(leader, 100);
    fault(50);
    const GroupReading reading = read_group(leader);
    EXPECT_EQ(reading.count, 2U);
    EXPECT_EQ(reading.values[0], 100U);
    EXPECT_EQ(reading.values[1], 100U);
    EXPECT_GT(reading.enabled, 0U);
    EXPECT_EQ(reading.running, reading.enabled);
}

TEST_P(Kernel, AResetClearsTheCountButNotTheTimes)
{
    const int leader = open(faults_attr());
    count(leader, 10);
    const uint64_t enabled = read_group(leader).enabled;
    ASSERT_EQ(ioctl(leader, PERF_EVENT_IOC_RESET, 0), 0);
    EXPECT_EQ(read_group(leader).values[0], 0U);
    EXPECT_EQ(read_group(leader).enabled, enabled);
}

TEST_P(Kernel, AShortBufferIsRefused)
{
    uint64_t words[3];
    EXPECT_EQ(read(open(faults_attr()), words, sizeof words), -1);
    EXPECT_EQ(errno, ENOSPC);
}

TEST_P(Kernel, RefusesWhatBreaksTheRulesOfGroups)
{
    const int leader = open(faults_attr());
    perf_event_attr pinned = faults_attr(false);
    pinned.pinned = 1;
    perf_event_attr inherited = faults_attr(false);
    inherited.inherit = 1;
    perf_event_attr unknown = faults_attr();
    unknown.type = 30000;
    EXPECT_EQ(open(pinned, leader), -EINVAL);
    EXPECT_EQ(open(inherited, leader), -EINVAL);
    EXPECT_EQ(open(faults_attr(false), leader, 0, 0), -EINVAL);
    EXPECT_EQ(open(faults_attr(false), open(faults_attr(false), leader)), -EINVAL);
    EXPECT_EQ(open(faults_attr(false), 9999), -EBADF);
    EXPECT_EQ(open(faults_attr(), -1, -1, -1), -EINVAL);
    EXPECT_EQ(open(unknown), -ENOENT);
}

TEST_P(Kernel, AnEventBoundToAnotherCpuNeverRuns)
{
    std::thread([&] {
        const int here = simulated ? 0 : sched_getcpu();
        cpu_set_t only{};
        CPU_SET(here, &only);
        ASSERT_TRUE(simulated || sched_setaffinity(0, sizeof only, &only) == 0);
        const int leader = open(faults_attr(), -1, 0, here == 0 ? 1 : 0);
        if (leader < 0)
            GTEST_SKIP() << "there is only one CPU";
        count(leader, 10);
        const GroupReading reading = read_group(leader);
        EXPECT_GT(reading.enabled, 0U);
        EXPECT_EQ(reading.running, 0U);
        EXPECT_EQ(reading.values[0], 0U);
    }).join();
}

TEST_P(Kernel, APageOffersNoCounterForSoftwareAndNoneIsMappedWithInherit)
{
    const auto size = size_t(getpagesize());
    perf_event_attr attr = faults_attr(false);
    void *page = mmap(nullptr, size, PROT_READ, MAP_SHARED, open(attr), 0);
    ASSERT_NE(page, MAP_FAILED);
    EXPECT_EQ(static_cast<perf_event_mmap_page *>(page)->index, 0U);
    munmap(page, size);
    attr.inherit = 1;
    EXPECT_EQ(mmap(nullptr, size, PROT_READ, MAP_SHARED, open(attr), 0), MAP_FAILED);
    EXPECT_EQ(errno, EINVAL);
}

// The library's contract: on Linux with page faults, and on the simulated PMU with instructions.
class Library : public Kernel
{
protected:
    const char *event() const { return simulated ? "instructions" : "page-faults"; }

    // Runs all the code of a measurement once, since on Linux its first run takes faults.
    void warm_up(Counting &counting)
    {
        counting.measure([&] {
            fault(1);
            counting.counts();
            tally_reset(counting.set, nullptr);
        });
    }
};

INSTANTIATE_TEST_SUITE_P(Both, Library, testing::Bool(),
                         [](const auto &run) { return run.param ? "Simulated" : "Real"; });

TEST_P(Library, EachStartCountsFromZeroAndAStopHolds)
{
    Counting counting(event());
    warm_up(counting);
    for (const int64_t amount : {300, 0, 7}) {
        counting.start();
        fault(amount);
        counting.stop();
        fault(20);
        EXPECT_EQ(exact(counting.values()), Counts{amount});
        EXPECT_EQ(counting.counts(), Counts{amount});
    }
}

TEST_P(Library, ResetAndAccumulateLoseNothing)
{
    Counting counting(event());
    warm_up(counting);
    int64_t total = 0;
    counting.start();
    fault(11);
    tally_accumulate(counting.set, &total, 1, nullptr);
    tally_reset(counting.set, nullptr);
    total = 0;
    for (int round = 0; round < 5; round++) {
        fault(40);
        tally_accumulate(counting.set, &total, 1, nullptr);
    }
    EXPECT_EQ(total, 200);
}

TEST_P(Library, AnotherThreadsWorkIsLeftOutAndItCanRead)
{
    Counting counting(event());
    counting.start();
    fault(1000);
    Counts seen;
    std::thread([&] {
        fault(5000);
        seen = counting.counts();
    }).join();
    ASSERT_EQ(seen.size(), 1U);
    EXPECT_GE(seen[0], 1000);
    EXPECT_LE(seen[0], simulated ? 1000 : 1100);
}

TEST_P(Library, AForkedChildIsRefusedAndTheParentGoesOn)
{
    Counting counting(event());
    counting.start();
    fault(1000);
    const pid_t child = fork();
    if (child == 0) {
        int64_t count = 0;
        const int code = tally_read_counts(counting.set, &count, 1, nullptr);
        tally_close(counting.set);
        _exit(code);
    }
    int status = 0;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, W_EXITCODE(TALLY_ERROR_FORKED, 0));
    fault(3000);
    EXPECT_NEAR(double(counting.counts()[0]), 4000, simulated ? 0 : 100);
}

} // namespace
