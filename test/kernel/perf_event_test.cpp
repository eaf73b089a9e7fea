// The shipped perf_event component on simulated x86 PMUs.
#include "kernel/kernel.hpp"
#include "kernel/planning.hpp"
#include "machines/machine.hpp"
#include "support/command.hpp"
#include "support/workload.hpp"

namespace
{

const char *const with_watchdog = "put proc/sys/kernel/nmi_watchdog 1";

// The raw events with this event code and the unit masks 1 to `count`. The one with the mask N
// happens N times a microsecond.
std::string family(SimulatedKernel &kernel, unsigned code, unsigned count)
{
    std::ostringstream names;
    for (unsigned mask = 1; mask <= count; mask++) {
        kernel.set_rate({"cpu*", mask << 8 | code, mask});
        names << (mask > 1 ? ",r" : "r") << std::hex << (mask << 8 | code);
    }
    return names.str();
}

class Rdpmc : public testing::Test
{
protected:
    void SetUp() override
    {
        if (!SimulatedKernel::emulates_rdpmc())
            GTEST_SKIP() << "rdpmc does not fault on this machine";
        kernel.set_rate({"cpu", 0xc0, 1});
        kernel.set_rate({"cpu", 0xc4, 3});
    }

    SimulatedKernel kernel{machine_path("spr")};
};

TEST_F(Rdpmc, AReadMakesNoSystemCall)
{
    Counting counting("instructions,branches");
    counting.start();
    kernel.work(1000);
    const CallCounts before = kernel.calls();
    EXPECT_EQ(counting.counts(), (Counts{1000, 3000}));
    EXPECT_EQ(kernel.calls().rdpmcs, before.rdpmcs + 2);
    EXPECT_EQ(exact(counting.values()), (Counts{1000, 3000}));
    EXPECT_EQ(kernel.calls().all, before.all);
}

// The page's offset is 0x7fffffffffff, and the counter reads 0x80000373f8ca.
TEST_F(Rdpmc, TheCounterIsSignExtendedFromItsWidth)
{
    Counting counting("instructions");
    counting.start();
    kernel.work(0x373f8c9);
    EXPECT_EQ(counting.counts(), Counts{0x373f8c9});
}

TEST_F(Rdpmc, CountsPastTheWidthOfTheCounter)
{
    Counting counting("branches");
    counting.start();
    for (int64_t step = 1; step <= 9; step++) {
        kernel.work(1ULL << 44);
        EXPECT_EQ(counting.counts(), Counts{3 * step << 44});
    }
}

TEST_F(Rdpmc, AReadThatIsPreemptedStartsAgain)
{
    Counting counting("instructions");
    counting.start();
    const auto preempt = [&] {
        kernel.work(500);
        kernel.migrate(1);
    };
    kernel.work(1000);
    kernel.before_rdpmc(preempt);
    EXPECT_EQ(counting.counts(), Counts{1500});
    kernel.before_rdpmc(preempt);
    EXPECT_EQ(exact(counting.values()), Counts{2000});
}

TEST_F(Rdpmc, TheSystemCallTakesOverWhenTheKernelWithdrawsIt)
{
    Counting counting("instructions,branches");
    counting.start();
    kernel.work(100);
    kernel.allow_user_reads(false, true);
    kernel.work(100);
    const CallCounts before = kernel.calls();
    EXPECT_EQ(counting.counts(), (Counts{200, 600}));
    EXPECT_EQ(kernel.calls().reads, before.reads + 1);
}

TEST(Constraints, AsManyEventsAsCountersAreExactAndOneMoreIsRefused)
{
    const struct {
        const char *machine;
        unsigned code, counters;
    } cases[] = {{"skx", 0xc4, 4}, {"icx", 0xc4, 8}, {"icx", 0xd1, 4},  {"spr", 0xc4, 8},
                 {"spr", 0x24, 4}, {"spr", 0xce, 1}, {"zen4", 0xc2, 6}, {"zen4", 0x03, 3}};
    for (const auto &[machine, code, counters] : cases) {
        SCOPED_TRACE(testing::Message() << machine << " " << code);
        SimulatedKernel kernel(machine_path(machine));
        const std::string fitting = family(kernel, code, counters);
        const std::string crowded = family(kernel, code, counters + 1);
        EXPECT_EQ(Counting(crowded).error.code, TALLY_ERROR_CONFLICT);
        Counting counting(fitting);
        EXPECT_EQ(exact(counting.measure([&] { kernel.work(50000); })).back(), 50000 * counters);

        // Known constraints say the same, without the kernel.
        Planning described({0, machine_path(machine)});
        described.make(fitting);
        EXPECT_EQ(described.check(), TALLY_OK);
        described.make(crowded);
        EXPECT_EQ(described.check(), TALLY_ERROR_CONFLICT);
    }
}

TEST(Constraints, FixedCountersComeOnTop)
{
    SimulatedKernel kernel(machine_path("skx"));
    kernel.set_rate({"cpu", 0x300, 9});
    Counting counting("instructions,cycles,ref-cycles," + family(kernel, 0xc4, 4));
    EXPECT_EQ(exact(counting.measure([&] { kernel.work(10); })),
              (Counts{0, 0, 90, 10, 20, 30, 40}));
}

TEST(Constraints, MultiplexedEstimatesAreScaledByTheirShareOfTheTime)
{
    for (const bool user_time : {true, false}) {
        SimulatedKernel kernel(machine_path("skx"));
        kernel.allow_user_reads(true, user_time);
        Counting counting(family(kernel, 0xc4, 12), {TALLY_MULTIPLEX});
        counting.start();
        kernel.work(1202000);
        double rate = 0;
        for (const tally_value &value : counting.values()) {
            rate++;
            EXPECT_EQ(value.status, TALLY_SCALED);
            EXPECT_NEAR(value.real / 1202000, rate, rate / 1000);
            EXPECT_NEAR(value.coverage, 4.0 / 12, 0.01);
        }
    }
}

TEST(Constraints, AnEventThatNeverGotACounterIsNotCounted)
{
    SimulatedKernel kernel(machine_path("skx"));
    Counting counting(family(kernel, 0xc4, 2));
    kernel.occupy("cpu", 4);
    for (const tally_value &value : counting.measure([&] { kernel.work(10000); }))
        EXPECT_EQ(value.status, TALLY_NOT_COUNTED);
}

TEST(Constraints, CountersThatAnotherProgramHoldsAreFoundByTheTrial)
{
    SimulatedKernel kernel(machine_path("skx"));
    kernel.occupy("cpu", 2);
    const Counting counting(family(kernel, 0xc4, 3));
    EXPECT_EQ(counting.error.code, TALLY_ERROR_CONFLICT) << counting.refusal();
}

TEST(Watchdog, AGroupThatOpensButNeverRunsIsRefusedAndTheWatchdogNamed)
{
    const MachineVariant machine("zen3", with_watchdog);
    SimulatedKernel kernel(machine.path());
    const Counting refused(family(kernel, 0xc2, 6));
    EXPECT_EQ(refused.error.code, TALLY_ERROR_CONFLICT);
    for (const char *word : {"watchdog", "multiplex", "passes"})
        EXPECT_TRUE(contains(refused.refusal(), word));
    EXPECT_TRUE(kernel.open_events().empty());

    Counting shared(family(kernel, 0xc2, 6), {TALLY_MULTIPLEX});
    double rate = 0;
    for (const tally_value &value : shared.measure([&] { kernel.work(1000000); }))
        EXPECT_NEAR(value.real / 1e6, ++rate, 0.01);

    Counting fewer(family(kernel, 0xc2, 5));
    EXPECT_EQ(exact(fewer.measure([&] { kernel.work(10); })), (Counts{10, 20, 30, 40, 50}));
}

TEST(Watchdog, OnIntelItTakesTheFixedCycleCounter)
{
    const MachineVariant machine("skx", with_watchdog);
    SimulatedKernel kernel(machine.path());
    EXPECT_NE(Counting(family(kernel, 0xc4, 4)).set, nullptr);
    EXPECT_TRUE(contains(Counting("cycles," + family(kernel, 0xc4, 4)).refusal(), "watchdog"));
}

class Hybrid : public testing::Test
{
protected:
    Hybrid()
    {
        kernel.set_rate({"cpu_core", 0xc0, 10});
        kernel.set_rate({"cpu_atom", 0xc0, 5});
    }

    void work_on_both_kinds()
    {
        kernel.migrate(0);
        kernel.work(60000);
        kernel.migrate(16);
        kernel.work(40000);
    }

    SimulatedKernel kernel{machine_path("adl")};
};

TEST_F(Hybrid, CountsOfBothKindsAreAddedNotScaled)
{
    for (const int first_cpu : {0, 16}) {
        kernel.migrate(first_cpu);
        Counting counting("PAPI_TOT_INS");
        counting.start();
        work_on_both_kinds();
        EXPECT_EQ(counting.counts(), Counts{800000});
        counting.stop();
        EXPECT_EQ(exact(counting.values()), Counts{800000});
    }
}

TEST_F(Hybrid, AThreadThatStaysOnOneKindIsExact)
{
    kernel.migrate(20);
    Counting counting("instructions");
    EXPECT_EQ(exact(counting.measure([&] { kernel.work(100); })), Counts{500});
}

TEST_F(Hybrid, AnEventOfOneKindIsNotExtrapolatedToTheOther)
{
    Counting counting("cpu_core/event=0xc0/,cpu_atom/event=0xc0/");
    const auto values = counting.measure([&] { work_on_both_kinds(); });
    EXPECT_EQ(values[0].count, 600000);
    EXPECT_EQ(values[1].count, 200000);
}

TEST_F(Hybrid, WhatFitsOnlyThePCoresIsRefusedFromEitherKind)
{
    std::string events = "instructions";
    for (const char *mask : {"1", "2", "3", "4", "5", "6", "7"})
        events.append(",cpu_core/event=0xc4,umask=")
            .append(mask)
            .append("/+cpu_atom/event=0xc4,umask=")
            .append(mask)
            .append("/");
    for (const int cpu : {0, 16}) {
        kernel.migrate(cpu);
        EXPECT_EQ(Counting(events).error.code, TALLY_ERROR_CONFLICT) << cpu;
    }
}

TEST(Topdown, SlotsLeadsTheGroupAndItIsReadBySystemCall)
{
    SimulatedKernel kernel(machine_path("spr"));
    kernel.set_rate({"cpu", 0x400, 6000});
    kernel.set_rate({"cpu", 0x8000, 1500});
    Counting counting("topdown-retiring");
    counting.start();
    kernel.work(10);
    EXPECT_EQ(counting.counts(), Counts{15000});
    EXPECT_EQ(kernel.calls().rdpmcs, 0U);
    const auto events = kernel.open_events();
    ASSERT_EQ(events.size(), 2U);
    for (const OpenEvent &event : events)
        EXPECT_EQ(event.leader == event.descriptor, event.attr.config == 0x400);
}

TEST(Topdown, MixesWithOtherEventsInAnyOrder)
{
    for (const uint32_t flags : {0U, uint32_t(TALLY_MULTIPLEX)}) {
        SimulatedKernel kernel(machine_path("icx"));
        kernel.set_rate({"cpu", 0xc0, 2});
        kernel.set_rate({"cpu", 0x400, 5});
        kernel.set_rate({"cpu", 0x8200, 1});
        kernel.set_rate({"cpu", 0x8300, 3});
        Counting counting("instructions,topdown-be-bound,slots,topdown-fe-bound", {flags});
        EXPECT_EQ(exact(counting.measure([&] { kernel.work(10000); })),
                  (Counts{20000, 30000, 50000, 10000}));
    }
}

TEST(Failures, AnyCallMayFailWithoutALeakOrAWrongCount)
{
    SimulatedKernel kernel(machine_path("adl"));
    kernel.set_rate({"cpu_core", 0xc0, 2});
    kernel.set_rate({"cpu_core", 0xc4, 1});
    const size_t descriptors = open_descriptors();
    size_t nth = 0;
    for (bool reached = true; reached;) {
        SCOPED_TRACE(++nth);
        const size_t before = kernel.calls().all;
        kernel.fail_call(nth, ENOMEM);
        try {
            Counting counting("instructions,branches");
            EXPECT_EQ(exact(counting.measure([&] { kernel.work(1000); })), (Counts{2000, 1000}));
        } catch (const std::runtime_error &error) {
            EXPECT_TRUE(contains(error.what(), "memory"));
        }
        reached = kernel.calls().all - before >= nth;
        EXPECT_EQ(kernel.mapped_pages(), 0U);
        EXPECT_EQ(open_descriptors(), descriptors);
    }
    EXPECT_GT(nth, 10U);
}

TEST(Command, StatCountsAChildOnTheSimulatedPmu)
{
    SimulatedKernel kernel(machine_path("spr"));
    kernel.set_rate({"cpu", 0xc0, 3000});
    kernel.set_rate({"cpu", 0x3c, 2000});
    const Outcome outcome =
        run_tally({"stat", "--csv", "-e", "PAPI_TOT_INS,IPC", "--", "true"}, kernel.environment());
    EXPECT_TRUE(contains(outcome.err, ",3000000000,"));
    EXPECT_TRUE(contains(outcome.err, ",1.5,"));
}

} // namespace
