// An install, moved to another place before it is used.
#include "helpers.hpp"

class Package : public testing::Test
{
protected:
    static inline std::unique_ptr<Scratch> home;
    static inline std::string prefix;

    static void SetUpTestSuite()
    {
        home = std::make_unique<Scratch>();
        prefix = home->path("moved");
        Outcome outcome =
            run({"cmake", "--install", build_path(""), "--prefix", home->path("first")});
        ASSERT_EQ(outcome.status, 0) << outcome.err;
        std::filesystem::rename(home->path("first"), prefix);
    }
    static void TearDownTestSuite() { home.reset(); }

    // Runs a script in a new directory, with the prefix as $P, and gives all that it wrote.
    std::string shell(const std::string &script)
    {
        Outcome outcome = run({"env", "-C", scratch.path(), "bash", "-ec", script},
                              {{"P", prefix}, {"S", source_path("")}, {"B", build_path("")}});
        EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
        return outcome.out + outcome.err;
    }

    Scratch scratch;
};

TEST_F(Package, RunsFromItsOwnFilesAlone)
{
    EXPECT_TRUE(contains(shell("$P/bin/tally stat -e page-faults -- true"), "page-faults"));
    std::string listing = shell("$P/bin/component_avail");
    EXPECT_TRUE(contains(listing, prefix + "/lib/tally/perf_event.so"));
    EXPECT_FALSE(contains(listing, "broken"));
    EXPECT_FALSE(contains(listing, source_path("")));
}

TEST_F(Package, CMakeAndPkgConfigFindIt)
{
    scratch.write("main.c", "#include <stdio.h>\n#include <tally/tally.h>\n"
                            "int main(void) { puts(tally_context_machine(0, 0)->prefix); }\n");
    scratch.write("CMakeLists.txt",
                  "cmake_minimum_required(VERSION 3.20)\nproject(user C)\n"
                  "find_package(Tally 1.0 REQUIRED)\nadd_executable(user main.c)\n"
                  "target_link_libraries(user Tally::tally)\n");
    EXPECT_EQ(shell("{ cmake -GNinja -B b -DCMAKE_PREFIX_PATH=$P; cmake --build b; } >log; b/user"),
              prefix + "\n");
    EXPECT_EQ(shell("export PKG_CONFIG_PATH=$P/lib/pkgconfig;"
                    "cc main.c $(pkg-config --cflags --libs tally); ./a.out"),
              prefix + "\n");
}

TEST_F(Package, ANewPluginBuildsPassesAndCounts)
{
    shell("$P/bin/tally plugin new widget 'my dir'; cd 'my dir'; cmake -GNinja -B ../b;"
          "cmake --build ../b");
    EXPECT_FALSE(contains(shell("$P/bin/tally plugin check b/widget.ini"), "no event opens"));
    // The command touches 2,000 pages at least; the plugin counts the whole machine's faults.
    EXPECT_EQ(shell("$P/bin/tally stat --plugins b --json -o out -e widget:::faults,page-faults "
                    "-g WIDGET_PAGING -- dd if=/dev/zero of=/dev/null bs=8M count=1 status=none;"
                    "jq -c '.events | [.[0].value >= .[1].value, .[1].value > 0,"
                    " all(.status == \"exact\")]' out"),
              "[true,true,true]\n");
}

TEST_F(Package, NetBuildsWithTheKitAlone)
{
    EXPECT_TRUE(
        contains(shell("$P/bin/tally plugin new net .; cp $S/components/net/net.c .; : >net.csv;"
                       "cc -shared -fPIC -I$P/include net.c -o net.so;"
                       "$P/bin/tally plugin check net.ini"),
                 "passed   manners"));
}

TEST_F(Package, HasAManPageForEachCommand)
{
    for (const auto &file :
         std::filesystem::directory_iterator(source_path("utils/tally/commands")))
        EXPECT_TRUE(contains(
            read_text(prefix + "/share/man/man1/tally-" + file.path().stem().string() + ".1"),
            ".SH SYNOPSIS"));
    EXPECT_TRUE(contains(read_text(prefix + "/share/man/man1/tally-plan.1"), "keep\\-going"));
}

TEST_F(Package, CompletesCommandsOptionsAndNames)
{
    scratch.write("mine.csv", "METRIC,MY_RATE,N0/seconds,page-faults\n");
    EXPECT_EQ(shell(R"(set +e; source $P/share/bash-completion/completions/tally
                       try() {
                           COMP_WORDS=(tally "$@") COMP_CWORD=$#
                           _tally $P/bin/tally "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
                           echo "${COMPREPLY[*]}"
                       }
                       try pl; try --json plan --ke; try stat --component perf
                       try --presets mine.csv plan -e IPC,my_)"),
              "plan plugin\n--keep-going\nperf_event\nIPC,MY_RATE\n");
}

TEST_F(Package, TheDebRunsAndKeepsItsSettingsInEtc)
{
    if (run({"dpkg-deb", "--version"}).status != 0)
        GTEST_SKIP() << "dpkg-deb is not installed";
    shell("cpack --config $B/CPackConfig.cmake -G DEB -B . -D CPACK_DEBIAN_COMPRESSION_TYPE=zstd;"
          "dpkg-deb -R tally_*.deb root; test -f root/etc/tally/tally.ini;"
          "while read -r file; do test -f root$file; done <root/DEBIAN/conffiles");
    EXPECT_TRUE(contains(shell("root/usr/bin/tally stat -- true"), "page-faults"));
}
