// `tally stat` with more events than the VM's PMU has counters.
#include "support/command.hpp"

#include <jansson.h>

namespace
{

const char *const twelve = "PAPI_TOT_INS,r1,r2,r3,r4,r5,r6,r7,r9,ra,rb,rc";

struct Counted {
    std::string status;
    double whole, coverage, in_region;
};

// The command makes `calls` calls of two regions, the second 200,000 instructions longer.
Counted count(std::vector<std::string> words, const char *calls)
{
    words.insert(words.begin(), {"stat", "--json"});
    words.insert(words.end(), {"--", build_path("test/bin/region_scenarios"), "loops", calls});
    Outcome outcome = run_tally(words);
    json_t *result = json_loads(outcome.err.c_str(), 0, nullptr);
    const char *status = "";
    double whole = 0, coverage = 0, one = 0, two = 0;
    EXPECT_EQ(json_unpack(result, "{s:[{s:s, s:F, s:F}], s:[{s:[{s:F}]}, {s:[{s:F}]}]}", "events",
                          "status", &status, "value", &whole, "coverage", &coverage, "regions",
                          "events", "value", &one, "events", "value", &two),
              0)
        << outcome.err;
    Counted counted{status, whole, coverage, two - one};
    json_decref(result);
    return counted;
}

TEST(StatInTheVm, PassesAreExactForTheCommandAndItsRegions)
{
    Counted counted = count({"--passes", "-e", twelve}, "100");
    EXPECT_EQ(counted.status, "exact");
    EXPECT_EQ(counted.coverage, 1);
    EXPECT_NEAR(counted.in_region, 100 * 200000, 500); // a tick can make a read start again
}

std::pair<std::string, double> count_loop(std::vector<std::string> words)
{
    words.insert(words.begin(), {"stat", "--csv"});
    words.insert(words.end(), {"--", build_path("test/bin/billion")});
    std::string table = run_tally(words).err;
    char status[16] = "";
    double instructions = 0;
    // NOLINTNEXTLINE(cert-err34-c)
    EXPECT_EQ(sscanf(table.c_str(), "%*[^\n]\nPAPI_TOT_INS,%lf,,%15[a-z]", &instructions, status),
              2)
        << table;
    return {status, instructions};
}

TEST(StatInTheVm, TwelveEventsAreScaledWithinOnePercentOrExactInPasses)
{
    const double truth = count_loop({"-e", "PAPI_TOT_INS"}).second;
    EXPECT_NEAR(truth, 1e9, 1e6);
    auto [status, scaled] = count_loop({"-e", twelve});
    EXPECT_EQ(status, "scaled");
    EXPECT_NEAR(scaled, truth, truth / 100);
    auto [in_passes, exact] = count_loop({"--passes", "-e", twelve});
    EXPECT_EQ(in_passes, "exact");
    EXPECT_NEAR(exact, truth, 1000);
}

} // namespace
