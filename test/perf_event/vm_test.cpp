// Hardware events on the VM's emulated PMU, which counts instructions exactly.
#include "perf_event/measuring.hpp"

namespace
{

// Exactly 2 x `rounds` instructions.
void spin(uint64_t rounds)
{
#ifdef __aarch64__
    asm volatile("1: subs %0, %0, #1\n b.ne 1b" : "+r"(rounds)::"cc");
#else
    FAIL() << "this suite runs in the arm64 VM, and would spin " << rounds;
#endif
}

bool has_user_reads()
{
    std::ifstream file("/proc/sys/kernel/perf_user_access");
    return file.get() == '1';
}

int64_t instructions_between_stops(Counting &counting, uint64_t rounds)
{
    counting.start();
    spin(rounds);
    counting.stop();
    return counting.counts()[0];
}

// A tick of the kernel in the middle of a read makes it start again, so the least of a few counts.
int64_t instructions_between_reads(Counting &counting, uint64_t rounds)
{
    int64_t least = INT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        int64_t before[2] = {}, after[2] = {};
        tally_read_counts(counting.set, before, 2, nullptr);
        spin(rounds);
        tally_read_counts(counting.set, after, 2, nullptr);
        least = std::min(least, after[0] - before[0]);
    }
    return least;
}

// Twelve events, with the instructions first.
const char *const twelve = "PAPI_TOT_INS,r1,r2,r3,r4,r5,r6,r7,r9,ra,rb,rc";

TEST(Instructions, ALoopCountsExactlyOnEveryCpu)
{
    Counting counting("PAPI_TOT_INS,PAPI_TOT_CYC");
    instructions_between_stops(counting, 1);
    const int64_t empty = instructions_between_stops(counting, 1);
    for (const int64_t rounds : {1, 1000, 20000000})
        EXPECT_EQ(instructions_between_stops(counting, 1 + rounds) - empty, 2 * rounds);

    counting.start();
    const int64_t between = instructions_between_reads(counting, 1);
    EXPECT_EQ(instructions_between_reads(counting, 1 + 5000000) - between, 2 * 5000000);
}

TEST(Instructions, TheCountPassesTwoToTheThirtyTwo)
{
    const int64_t rounds = (int64_t{1} << 31) + 1000;
    Counting counting("PAPI_TOT_INS");
    instructions_between_stops(counting, 1);
    const int64_t empty = instructions_between_stops(counting, 1);
    Counting running("instructions");
    running.start();
    EXPECT_EQ(instructions_between_stops(counting, 1 + rounds) - empty, 2 * rounds);
    EXPECT_NEAR(running.counts()[0], 2 * rounds, 100000);
}

TEST(Reads, MakeNoSystemCallWhereTheKernelAllowsOnEveryCpu)
{
    Counting counting("instructions,cycles"), kernel("instructions:k");
    int64_t counts[2], least = INT64_MAX;
    counting.start();
    for (int attempt = 0; attempt < 3; attempt++) {
        const auto reads = [&](int times) {
            return exact(kernel.measure([&] {
                for (int i = 0; i < times; i++)
                    tally_read_counts(counting.set, counts, 2, nullptr);
            }))[0];
        };
        least = std::min(least, std::abs(reads(100) - reads(0)));
    }
    EXPECT_EQ(least < 100 * 100, has_user_reads()) << least;
}

TEST(Reads, AnotherThreadGetsTheCountedThreadsCountOnEveryCpu)
{
    Counting counting("instructions"), decoy("cycles");
    counting.start();
    spin(5000000);
    std::thread([&] {
        spin(20000000);
        EXPECT_NEAR(counting.counts()[0], 2 * 5000000, 200000);
    }).join();
}

TEST(Reads, SoftwareAndHardwareEventsMix)
{
    Counting counting("task-clock,instructions,page-faults");
    const Counts counts = exact(counting.measure([] { spin(5000000); }));
    EXPECT_GT(counts[0], 0);
    EXPECT_NEAR(counts[1], 2 * 5000000, 5000);
}

TEST(Availability, WhatWouldReadZeroIsRefusedOnEveryCpu)
{
    for (const char *name : {"PAPI_L1_DCM", "L1-dcache-load-misses", "L1-dcache-stores", "branches",
                             "L1D_CACHE_REFILL", "r70:strict"})
        EXPECT_TRUE(refuses(name, TALLY_ERROR_UNSUPPORTED, "sysfs")) << name;
}

TEST(Availability, EverythingAvailableStarts)
{
    EXPECT_GE(start_all_available(), 12U);
}

TEST(Availability, RawSysfsAndGenericEventsCountOnAnUnknownCpu)
{
    Counting counting("PAPI_TOT_INS,r08,armv8_pmuv3/inst_retired/k,armv8_pmuv3/event=0x11/");
    const auto values = counting.measure([] { spin(1000000); });
    const Counts counts = exact(values);
    EXPECT_TRUE(contains(values[0].event->note, "Generic"));
    EXPECT_NEAR(counts[0], 2000000, 5000);
    EXPECT_EQ(counts[1], counts[0]);
    EXPECT_GT(counts[2], 0);
    EXPECT_NEAR(counts[3], counts[0], 5000);
}

TEST(Scheduling, TwelveEventsAreRefusedAtTheSeventh)
{
    const Counting counting(twelve);
    EXPECT_EQ(counting.error.code, TALLY_ERROR_CONFLICT);
    EXPECT_EQ(counting.error.index, 6);
    EXPECT_TRUE(contains(counting.refusal(), "--passes"));
}

TEST(Scheduling, TwelveMultiplexedEventsAreWithinOnePercent)
{
    Counting counting(twelve, {TALLY_MULTIPLEX});
    const tally_value value = counting.measure([] { spin(100000000); })[0];
    EXPECT_EQ(value.status, TALLY_SCALED);
    EXPECT_NEAR(value.coverage, 0.5, 0.05);
    EXPECT_NEAR(value.count, 2e8, 2e6);
}

TEST(Scheduling, TheTermsOfAFormulaShareAGroup)
{
    Counting counting("r1,r2,r3,r4,r5,r6,IPC,r7", {TALLY_MULTIPLEX});
    const tally_value ratio = counting.measure([] { spin(30000000); })[6];
    EXPECT_EQ(ratio.status, TALLY_SCALED);
    EXPECT_NEAR(ratio.real, 1, 1e-5);
    EXPECT_EQ(ratio.reason, nullptr);
}

TEST(Scheduling, CountersThatARunningSetHoldsAreFoundByTheTrial)
{
    Counting first("r1,r2,r3,r4,r5");
    first.start();
    EXPECT_TRUE(refuses("r6,r7", TALLY_ERROR_CONFLICT, "did not run"));
}

// The kernel's page is not updated for a group that waits, so it would pass for an exact 0.
TEST(Scheduling, ASetThatLosesItsCountersAfterItsTrialIsNotExact)
{
    Counting early("r1,r2,r3,r4,r5,r6"), late("instructions");
    early.start();
    EXPECT_NE(late.measure([] { spin(1000); })[0].status, TALLY_EXACT);
}

TEST(Permissions, AtLevelThreeRootCountsAndAUserIsToldTheSmallestChange)
{
    std::ofstream("/proc/sys/kernel/perf_event_paranoid") << 3;
    Counting counting("instructions");
    EXPECT_GT(instructions_between_stops(counting, 1000), 2000);
    in_child([] {
        become_nobody();
        EXPECT_TRUE(refuses("instructions", TALLY_ERROR_PERMISSION, "paranoid is 3"));
        EXPECT_TRUE(contains(Counting("cycles").refusal(), "sysctl kernel.perf_event_paranoid=2"));
    });
    std::ofstream("/proc/sys/kernel/perf_event_paranoid") << 2;
}

TEST(Sampling, AHardwareEventCallsBackAtEachPeriod)
{
    EXPECT_EQ(sample("instructions", {10000000}, [] { spin(54000000); }), std::vector<int>{10});
}

} // namespace
