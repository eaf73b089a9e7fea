// The commands on other machines: described, gathered, and on the simulated kernel.
#include "helpers.hpp"
#include "kernel/kernel.hpp"
#include "machines/machine.hpp"

namespace
{

// Sapphire Rapids counts these codes on four of its counters only.
const char *const five_of_four = "r0151,r2051,r0148,r0248,r0448";

std::map<std::string, std::string> running(const std::string &sysroot)
{
    return SimulatedKernel(sysroot).environment();
}

} // namespace

TEST(Plan, FindsTheSamePassesByTrialAndByConstraints)
{
    std::string filter = "[(.passes | length), (.passes | flatten | length), "
                         "(.conflicts[0].events | length)]";
    EXPECT_EQ(
        query(run_tally({"plan", "--json", "-e", five_of_four, "--sysroot", machine_path("spr")}),
              filter),
        "[2,5,5]");
    EXPECT_EQ(query(run_tally({"plan", "--json", "-e", five_of_four}, running(machine_path("spr"))),
                    filter),
              "[2,5,5]");
}

TEST(Plan, RefusesAnUnknownNameUnlessToldToKeepGoing)
{
    std::vector<std::string> words{"plan", "-e", "r0151,nonesuch", "--sysroot",
                                   machine_path("spr")};
    Outcome refused = run_tally(words);
    EXPECT_EQ(refused.status, 1);
    EXPECT_TRUE(contains(refused.err, "nonesuch"));
    words.insert(words.end(), {"--keep-going", "--json"});
    EXPECT_EQ(query(run_tally(words), "[.passes, .unavailable[].events]"),
              R"([[["r0151"]],["nonesuch"]])");
}

TEST(Presets, WhatCountsOnlyWithMultiplexingIsAvailableAndSaysSo)
{
    Scratch scratch;
    std::string file =
        scratch.write("wide.csv", std::string("EVENT,WIDE,DERIVED_ADD,") + five_of_four +
                                      "\nGROUP,WIDE_GROUP,nonesuch," + five_of_four);
    auto listing = [&](const char *command) {
        return run_tally(
            {command, "--json", "WIDE", "--presets", file, "--sysroot", machine_path("spr")});
    };
    EXPECT_EQ(query(listing("presets"), ".presets[0] | [.available, .needs_multiplexing]"),
              "[true,true]");
    EXPECT_EQ(query(listing("groups"), ".groups[0] | [.needs_multiplexing, .members[].available]"),
              "[true,false,true,true,true,true,true]");
}

TEST(Events, APatternIgnoresCaseAndSeparatorAndEachNameParsesBack)
{
    Outcome listing = run_tally({"events", "--json", "l1d:*", "--sysroot", machine_path("spr")});
    EXPECT_TRUE(contains(listing.out, "\"L1D.HWPF_MISS\""));
    Outcome explained = run_tally({"explain", "--json", "--sysroot", machine_path("spr"),
                                   query(listing, "[.events[].name] | join(\",\")")});
    EXPECT_EQ(explained.status, 0);
    EXPECT_EQ(query(explained, "[.events[].terms[].config] | unique"), R"(["0x151","0x2051"])");
}

TEST(Doctor, GivesTheRemedyForTheParanoidLevelAndTheWatchdog)
{
    MachineVariant machine("spr", "put proc/sys/kernel/perf_event_paranoid 2;"
                                  "put proc/sys/kernel/nmi_watchdog 1");
    Outcome outcome = run_tally({"doctor", "--json"}, running(machine.path()));
    auto finding = [&](const std::string &name) {
        return query(outcome, ".checks[] | select(.name == \"" + name + "\") | [.status, .remedy]");
    };
    EXPECT_EQ(finding("hardware events"), R"(["ok",null])");
    EXPECT_TRUE(contains(finding("kernel mode"), "perf_event_paranoid=1"));
    EXPECT_TRUE(contains(finding("whole CPUs"), "perf_event_paranoid=0"));
    EXPECT_TRUE(contains(finding("component uncore"), "perf_event_paranoid=0"));
    EXPECT_TRUE(contains(finding("NMI watchdog"), "nmi_watchdog=0"));
}

TEST(Gather, ACopyAnswersAsTheMachineDoes)
{
    for (const char *name : {"adl", "knl-cache", "v2"}) {
        Scratch scratch;
        std::string copy = scratch.path("deep/node");
        ASSERT_EQ(run_tally({"gather", copy, "--sysroot", machine_path(name)}).status, 0);
        for (const char *command : {"presets", "events"})
            EXPECT_EQ(run_tally({command, "--csv", "--sysroot", copy}).out,
                      run_tally({command, "--csv", "--sysroot", machine_path(name)}).out);
        EXPECT_EQ(read_text(copy + "/tally-gather.ini"), "[gather]\nformat = 1\n");
    }
}

TEST(Gather, OnlyThisMachinesOwnDescriptionCounts)
{
    Scratch scratch;
    std::vector<std::string> count{"stat", "--sysroot",   scratch.path(),
                                   "-e",   "page-faults", "true"};
    ASSERT_EQ(run_tally({"gather", scratch.path(), "--sysroot", machine_path("zen4")}).status, 0);
    EXPECT_EQ(run_tally(count).status, 1);

    scratch.write("notes.txt", "mine");
    ASSERT_EQ(run_tally({"gather", scratch.path()}).status, 0);
    EXPECT_EQ(run_tally(count).status, 0);
    EXPECT_EQ(read_text(scratch.path("notes.txt")), "mine");
    EXPECT_EQ(std::filesystem::exists(scratch.path("sys/bus/event_source/devices/amd_umc_11")),
              std::filesystem::exists("/sys/bus/event_source/devices/amd_umc_11"));

    count[4] = "net:::lo:rx_bytes";
    EXPECT_TRUE(contains(run_tally(count).err, "saved copies"));
}

TEST(Gather, LeavesOtherDirectoriesAlone)
{
    Scratch scratch;
    std::string file = scratch.write("sys/thesis.txt", "years of work");
    Outcome outcome = run_tally({"gather", scratch.path()});
    EXPECT_EQ(outcome.status, 1);
    EXPECT_TRUE(contains(outcome.err, "holds other files"));
    EXPECT_EQ(read_text(file), "years of work");
}
