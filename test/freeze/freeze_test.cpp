// What was released keeps working. The files beside this one are as the first release had them.
#include "support/command.hpp"
#include "support/scratch.hpp"

namespace
{

namespace fs = std::filesystem;

std::string frozen(const std::string &relative)
{
    return source_path("test/freeze/" + relative);
}

std::string output_of(const std::vector<std::string> &words,
                      const std::map<std::string, std::string> &environment = {})
{
    Outcome outcome = run(words, environment);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.out;
}

TEST(Freeze, TheLibrariesExportWhatIsListed)
{
    const char *advice = "never remove a symbol; after adding one, run test/freeze/take symbols";
    EXPECT_EQ(output_of({frozen("symbols"), build_path("lib/libtally.so")}),
              read_text(frozen("libtally.symbols")))
        << advice;
    EXPECT_EQ(output_of({frozen("symbols"), build_path("lib/tally/papi/lib/libpapi.so")}),
              read_text(frozen("libpapi.symbols")))
        << advice;
}

// An install of today's programs, with a site's old files and its old plugin.
class OldSite : public testing::Test
{
protected:
    Scratch prefix;

    void SetUp() override
    {
        for (const char *file : {"bin/tally", "lib/libtally.so.1", "lib/tally/perf_event.so"})
            place(build_path(file), file);
        place(build_path("test/bin/frozen_client"), "bin/frozen_client");
        place(build_path("test/freeze/frozen.so"), "lib/tally/frozen.so");
        place(source_path("plugins.d/10-perf_event.ini"), "etc/tally/plugins.d/10-perf_event.ini");
        for (const auto &entry : fs::recursive_directory_iterator(frozen("samples/site"))) {
            if (entry.is_regular_file())
                place(entry.path(), "etc/tally" / fs::relative(entry, frozen("samples/site")));
        }
        fs::create_directory(prefix.path("etc/tally/presets"));
    }

    void place(const std::string &from, const std::string &to) const
    {
        fs::permissions(prefix.write(to, read_text(from)), fs::perms(0755));
    }

    std::string output(std::vector<std::string> words) const
    {
        words[0] = prefix.path("bin/" + words[0]);
        return output_of(words, {{"LD_LIBRARY_PATH", prefix.path("lib")}});
    }
};

TEST_F(OldSite, AnOldProgramCountsWithAnOldPlugin)
{
    EXPECT_EQ(output({"frozen_client"}), "frozen: 1 counter, as first released\n"
                                         "frozen:::reads 1000 exact emulated\n"
                                         "DOUBLED 2000 exact emulated\n"
                                         "TRIPLED 3000 exact emulated\n"
                                         "QUARTER 0.25 exact emulated\n"
                                         "encoding ice 1000\n"
                                         "0 frozen:::melted: ask for reads\n"
                                         "region work 3 3000\n");
}

TEST_F(OldSite, ItsCpuTableAndPresetsApplyToAnOldDescription)
{
    std::string file = prefix.write("explained", output({"tally", "explain", "--json", "--sysroot",
                                                         frozen("samples/gathered"), "ICE.MELTS"}));
    EXPECT_EQ(output_of({"jq", "-c", "[.events[0].terms[] | .type, .config]", file}),
              "[4,\"0x2051\"]\n");
}

class OldResults : public testing::Test
{
protected:
    Scratch scratch;
    const std::vector<std::string> names{"stat.json", "regions.json", "runs.json", "intervals.json",
                                         "report.json"};
};

TEST_F(OldResults, AreReadWithTheirNumbers)
{
    const std::string counts =
        R"([recurse(.regions[]?) | [.name, .calls, (.events[]? | select(.name == "page-faults").value)]])";
    for (const std::string &name : names) {
        std::string sample = frozen("samples/results/" + name);
        std::string report =
            scratch.write(name, output_of({build_path("bin/tally"), "report", "--json", sample}));
        std::string expected = output_of({"jq", "-cs", "last | " + counts, sample});
        EXPECT_TRUE(contains(expected, "[[null,null,"));
        EXPECT_EQ(output_of({"jq", "-c", counts, report}), expected) << name;
    }
}

TEST_F(OldResults, HaveNoFieldThatNewOnesLack)
{
    output_of({frozen("results"), build_path(""), scratch.path()});
    const char *missing = "def fields: [paths | map(strings) | join(\".\")] | unique;"
                          "($old | fields) - ($new | fields)";
    for (const std::string &name : names)
        EXPECT_EQ(output_of({"jq", "-cn", "--slurpfile", "old", frozen("samples/results/" + name),
                             "--slurpfile", "new", scratch.path(name), missing}),
                  "[]\n")
            << name;
}

} // namespace
