#include "helpers.hpp"
#include "machines/machine.hpp"

namespace
{

// The name of the first check that fails, from the CSV.
std::string first_failure(const Outcome &outcome)
{
    size_t end = outcome.out.find(",failed,");
    if (end == std::string::npos)
        return "";
    size_t start = outcome.out.rfind('\n', end) + 1;
    return outcome.out.substr(start, end - start);
}

} // namespace

TEST(PluginCheck, FindsEachBreachOfTheContract)
{
    const std::map<std::string, std::string> caught_by = {
        {"none", ""},
        {"absent", ""},
        {"crash", "init"},
        {"print", "init"},
        {"mute", "init"},
        {"deaf", "list"},
        {"twins", "list"},
        {"comma", "names"},
        {"leak_file", "open"},
        {"leak_memory", "open"},
        {"inheritable", "open"},
        {"half_open", "open failure"},
        {"unwritten", "read"},
        {"backwards", "read"},
        {"order", "read order"},
        {"allocate", "read anywhere"},
        {"lock", "read anywhere"},
        {"eager", "enable"},
        {"reset", "enable"},
        {"baseline", "read_counts"},
        {"fork", "fork"},
        {"thread", "manners"},
        {"signal", "manners"},
        {"locale", "manners"},
    };
    for (const auto &[fault, check] : caught_by) {
        Scratch scratch;
        Outcome outcome =
            run_tally({"plugin", "check", "--csv", write_manifest(scratch, "x", fault)});
        EXPECT_EQ(first_failure(outcome), check) << fault << '\n' << outcome.out << outcome.err;
        EXPECT_EQ(outcome.status, !check.empty()) << fault;
    }
}

TEST(PluginCheck, FindsAFaultyManifestOrPreset)
{
    Scratch scratch;
    std::string old =
        scratch.write("old.ini", "[component]\nname = old\nabi = 0\nlibrary = x.so\n");
    EXPECT_EQ(first_failure(run_tally({"plugin", "check", "--csv", old})), "load");
    scratch.write("x.csv", "EVENT,X_TIME,NOT_DERIVED,nanosecnods\n");
    std::string manifest = write_manifest(scratch, "x", "none", "presets = x.csv\n");
    EXPECT_EQ(first_failure(run_tally({"plugin", "check", "--csv", manifest})), "terms");
    EXPECT_EQ(run_tally({"plugin", "check", scratch.path("missing.ini")}).status, 1);
}

TEST(PluginCheck, EveryShippedComponentPasses)
{
    for (const auto &manifest : std::filesystem::directory_iterator(source_path("plugins.d"))) {
        Outcome outcome = run_tally({"plugin", "check", manifest.path()});
        EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
    }
}

TEST(PluginNew, OverwritesNothingAndRefusesABadName)
{
    Scratch scratch;
    std::string mine = scratch.write("CMakeLists.txt", "mine");
    EXPECT_EQ(run_tally({"plugin", "new", "acme", scratch.path()}).status, 1);
    EXPECT_EQ(read_text(mine), "mine");
    EXPECT_FALSE(std::filesystem::exists(scratch.path("acme.c")));
    EXPECT_EQ(run_tally({"plugin", "new", "../up", scratch.path("other")}).status, 2);
}

// The software PMU stands in for theirs, so that the checks which count are not all skipped.
TEST(PluginCheck, ComponentsForOtherHardwarePassOnADescribedMachine)
{
    MachineVariant machine("knl", "software_backed cpu; software_backed 'uncore_*';"
                                  "attribute cpumask 0");
    for (const char *name : {"knl", "uncore", "rapl"}) {
        Outcome outcome = run_tally({"plugin", "check", name, "--sysroot", machine.path()},
                                    {{"TALLY_RAPL_SOURCE", "powercap"}});
        EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
        EXPECT_TRUE(contains(outcome.out, "passed   list"));
    }
}

TEST(PluginCheck, EmulatingComponentsPassUnderTheirLauncher)
{
    if (!contains(run_tally({"components", "--csv"}).out, "\nsim,ready,"))
        GTEST_SKIP() << "the engine was not built";
    for (const char *name : {"sim", "bgl_upc"}) {
        Outcome outcome = run_tally(
            {"run", "--component", name, "--", build_path("bin/tally"), "plugin", "check", name});
        EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
        EXPECT_TRUE(contains(outcome.out, "passed   manners"));
    }
}
