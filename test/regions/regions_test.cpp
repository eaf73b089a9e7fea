#include "regions/scenario.hpp"

#include <tally/tally.h>

namespace
{

// A new thread or region faults in a little of its own stack and code. A sanitizer adds any number
// of faults for its shadow memory, so there a count is held only to its lower bound.
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
constexpr bool is_sanitized = true;
#else
constexpr bool is_sanitized = false;
#endif

class Regions : public RegionTest
{
protected:
    void expect_faults(const std::string &filter, double pages, double slack = 5) const
    {
        double counted = number(filter);
        EXPECT_GE(counted, pages) << filter;
        EXPECT_LE(counted, is_sanitized ? INFINITY : pages + slack) << filter;
    }
};

TEST_F(Regions, NestAndKeepCallsTotalsAndExtremes)
{
    EXPECT_EQ(play("nested").err, "");
    EXPECT_EQ(query("[.format, .exit_status, .command[1], .warnings]"), R"([1,0,"nested",[]])");
    EXPECT_EQ(query("[.regions[] | .name, .calls, [.regions[] | .name, .calls]]"),
              R"(["outer",1,["inner",3]])");
    expect_faults(R"(region("inner") | faults)", 600, 0);
    expect_faults(R"(region("outer") | faults)", 1600);
    expect_faults(R"(region("inner").threads[0].events[0].min)", 100);
    expect_faults(R"(region("inner").threads[0].events[0].max)", 300);
    EXPECT_EQ(number("faults"), number(R"(region("outer") | faults)"));
    EXPECT_EQ(query(R"(region("inner").threads[0] as $t | [0, $t.min_seconds, $t.max_seconds,
                       $t.seconds, region("outer").seconds, .seconds] | . == unique)"),
              "true");
}

TEST_F(Regions, EachThreadHasARow)
{
    play("threads");
    EXPECT_EQ(query(R"(region("work") | [.calls, [.threads[].thread]])"), "[8,[0,1,2,3,4,5,6,7]]");
    for (int i = 0; i < 8; i++)
        expect_faults(R"([region("work").threads[] | faults] | sort[)" + std::to_string(i) + "]",
                      100 * (i + 1));
    expect_faults(R"(region("work") | faults)", 3600, 8 * 5);
}

TEST_F(Regions, MetricsComeFromTheTotals)
{
    environment["TALLY_PRESETS"] = scratch.write(
        "mine.csv",
        "METRIC,SQUARE,N0*N1,page-faults,minor-faults\nGROUP,MINE,page-faults,SQUARE\n");
    environment["TALLY_EVENTS"] = "MINE";
    play("threads");
    double faults = number(R"(region("work") | faults)");
    EXPECT_NEAR(number(R"(region("work") | event("SQUARE").value)"), faults * faults, 50 * faults);
}

TEST_F(Regions, ANameIsCopied)
{
    play("reused_buffer");
    EXPECT_EQ(query("[.regions[] | .name[:11], .calls]"),
              R"(["first",2,"second",1,"made at run",1])");
}

TEST_F(Regions, AnyNameStaysText)
{
    for (const char *name : {R"(solve "A\B")", "=1+1", "<script>", "", "%s%n\n\t", "λ"}) {
        play("named", name);
        EXPECT_EQ(query(".regions[0].name"), name);
    }
    play("named", "caf\xe9");
    EXPECT_EQ(query(".regions[0].name"), "caf\\xe9");
}

TEST_F(Regions, MisuseIsFlaggedAndLosesNothingElse)
{
    play("misuse", "", 3);
    EXPECT_EQ(query("[recurse(.regions[]) | select(.name) | [.name, .calls, .open, .stray_ends]]"),
              R"([["good",2,false,null],["stray",0,false,1],["outer",1,false,null],)"
              R"(["forgotten",0,true,null],["open",0,true,null]])");
    expect_faults(R"(region("good") | faults)", 200);
    EXPECT_EQ(query("[.exit_status, (.warnings | length)]"), "[3,3]");
}

TEST_F(Regions, WhatIsPastALimitIsLeftOutAndReported)
{
    EXPECT_TRUE(contains(play("past_limits").err, "nested more than 200 deep"));
    // jq cannot parse so deep.
    std::string text = read_text(output);
    size_t levels = 0;
    for (size_t at = 0; (at = text.find("\"deep\",", at + 1)) != std::string::npos;)
        levels++;
    EXPECT_EQ(levels, TALLY_REGION_MAX_DEPTH);
    EXPECT_TRUE(contains(text, '"' + std::string(TALLY_REGION_MAX_NAME, 'x') + '"'));
    EXPECT_FALSE(contains(text, "left open"));
}

TEST_F(Regions, NoDescriptorOutlivesItsThreadOrAnExec)
{
    environment["TALLY_REGION_DIRECTORY"] = scratch.path();
    std::string listing = play("descriptors").out;
    EXPECT_TRUE(contains(listing, "/dev/null"));
    EXPECT_FALSE(contains(listing, "perf_event"));
    EXPECT_FALSE(contains(listing, ".live"));
}

TEST_F(Regions, AForkedChildHasItsOwnRegionsAndFile)
{
    std::string child = play("forks").out;
    EXPECT_EQ(query("[recurse(.regions[]).name | strings]"), R"(["before","across","after"])");
    expect_faults(R"(region("after") | faults)", 300);
    output = scratch.path("out." + child + ".json");
    EXPECT_EQ(query("[.regions[].name]"), R"(["child"])");
    expect_faults(R"(region("child") | faults)", 500);
}

TEST_F(Regions, AMisspeltEventIsReportedAndNotReplaced)
{
    environment["TALLY_EVENTS"] = "page-fualts,minor-faults";
    EXPECT_TRUE(contains(play("named", "a").err, "page-fualts"));
    EXPECT_EQ(query(R"([region("a").events[] | .name, .status])"),
              R"(["page-fualts","unavailable","minor-faults","exact"])");
    environment["TALLY_EVENTS"] = "page-fualts";
    EXPECT_TRUE(contains(play("named", "a").err, "page-fualts"));
    EXPECT_EQ(query(R"(region("a") | [.calls, .events[0].value])"), "[1,null]");
}

TEST_F(Regions, AnUnwritablePathFailsTheFirstMarker)
{
    environment["TALLY_OUTPUT"] = scratch.path("absent/out.json");
    std::string said = play("named", "a", 99).err;
    EXPECT_TRUE(contains(said, "tally: regions are not measured"));
    EXPECT_TRUE(contains(said, "absent/out.json"));
}

TEST_F(Regions, ARelativePathSurvivesAChangeOfDirectory)
{
    environment["TALLY_OUTPUT"] = "rank%r.json";
    environment["PMI_RANK"] = "7";
    EXPECT_EQ(run({"env", "-C", scratch.path(), program, "nested"}, environment).status, 0);
    output = scratch.path("rank7.json");
    EXPECT_EQ(query("[.rank, .regions[0].name]"), R"([7,"outer"])");
}

TEST_F(Regions, WithNoEventsTheyAreTimed)
{
    environment["TALLY_EVENTS"] = "";
    play("nested");
    EXPECT_EQ(query(R"(region("inner") | [.calls, .seconds > 0, .events])"), "[3,true,[]]");
}

TEST_F(Regions, WithNoSettingsATableGoesToStderr)
{
    environment.clear();
    std::string table = play("nested").err;
    for (const char *part : {"outer", "inner", "page-faults"})
        EXPECT_TRUE(contains(table, part));
}

TEST_F(Regions, AThreadWithNoCountersIsTimedAndNeverReadsZero)
{
    if (is_sanitized)
        GTEST_SKIP() << "the sanitizers need descriptors to start a thread";
    EXPECT_TRUE(contains(play("starved").err, "descriptor"));
    EXPECT_EQ(query(R"(region("timed") | [.calls, .events[0].status, faults])"),
              R"([1,"not_counted",null])");
    expect_faults(R"(region("counted") | faults)", 100);
}

TEST_F(Regions, CodeConfiguresReadsAndListsThem)
{
    Outcome outcome = play("from_code");
    EXPECT_EQ(outcome.err, "");
    std::istringstream lines(outcome.out);
    for (auto [expected, name, pages] : {std::tuple{"1 a in 0, 2 calls", "a", 700},
                                         {"2 c in 1, 1 calls", "c", 500},
                                         {"3 b in 0, 1 calls", "b", 300}}) {
        std::string line, faults = std::string("region(\"") + name + "\") | faults";
        std::getline(lines, line);
        EXPECT_EQ(line, expected + (": " + query(faults)));
        expect_faults(faults, pages, 20);
    }
}

TEST_F(Regions, ThreadsMayStillBeMarkingAtExit)
{
    play("busy_at_exit");
    EXPECT_EQ(query(R"(region("first").calls)"), "4");
}

TEST_F(Regions, ThoseOfADeadProcessAreRecovered)
{
    for (auto [ending, status] : {std::pair{"kill", 128 + SIGKILL}, {"exec", 0}}) {
        Scratch directory;
        environment["TALLY_REGION_DIRECTORY"] = directory.path();
        play("dies", ending, status);
        std::string journal = std::filesystem::directory_iterator(directory.path())->path();
        std::string damaged = read_text(journal);
        damaged[8] ^= 0x40; // the number of its layout
        directory.write("0-damaged.live", damaged);
        directory.write("1-empty.live", "");

        tally_error error{};
        EXPECT_EQ(tally_regions_recover(nullptr, directory.path().c_str(), &error),
                  TALLY_ERROR_FILE);
        EXPECT_TRUE(contains(error.message, "0-damaged.live"));
        output = std::filesystem::path(journal).replace_extension("json");
        EXPECT_EQ(query("[.exit_status, (.regions[] | .name, .calls, .open)]"),
                  R"([null,"finished",1,false,"interrupted",0,true])");
        expect_faults(R"(region("finished") | faults)", 100);
        EXPECT_TRUE(contains(journal, "/" + query(".regions[0].threads[0].pid") + "-"));
    }
}

} // namespace
