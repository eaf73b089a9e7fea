// Manifests, loading, trust, and the description of the machine.
#include "fixture.hpp"

#include <filesystem>
#include <sys/stat.h>
#include <unistd.h>

namespace
{
class Components : public Scripted
{
protected:
    void expect_broken(const std::string &cause)
    {
        const tally_component_info *info = tally_component_load(load(), "other", &error);
        ASSERT_NE(info, nullptr) << error.message;
        ASSERT_EQ(info->state, TALLY_COMPONENT_BROKEN) << cause;
        EXPECT_TRUE(contains(info->error->message, cause));
        EXPECT_FALSE(open("other:::e0"));
        EXPECT_TRUE(contains(error.message, cause));
        EXPECT_EQ(count("e0")[0].count, 1000);
    }

    std::map<std::string, uint32_t> states()
    {
        std::map<std::string, uint32_t> found;
        auto keep = [](const tally_component_info *info, void *data) {
            (*static_cast<decltype(found) *>(data))[info->name] = info->state;
            return 0;
        };
        tally_list_components(context, keep, &found, nullptr);
        return found;
    }
};
} // namespace

TEST_F(Components, AFaultyOneIsBrokenAndStopsNothingElse)
{
    const std::string head = "[component]\npriority = 0\nabi = 1\n";
    const std::pair<std::string, const char *> cases[] = {
        {head + "library = absent.so\n", "absent.so"},
        {head + "library = " + scratch.write("text.so", "not ELF") + "\n", "cannot load"},
        {head + "library = " + build_path("lib/libtally.so") + "\n", "tally_component_v1"},
        {head, "library is missing"},
        {manifest("other") + "abi = 2\n", "ABI 2"},
        {manifest("other") + "priorty = 2\n", ":5: unknown key \"priorty\""},
        {manifest("other") + "priority = high\n", "whole number"},
        {manifest("other") + "what is this\n", ":5: expected"},
        {manifest("other") + "description = " + std::string(300, 'x') + "\n",
         ":5: the line is longer"}};
    for (const auto &[text, cause] : cases) {
        scratch.write("plugins/05-other.ini", text);
        expect_broken(cause);
    }
}

TEST_F(Components, WhatOthersCouldHaveWrittenIsRefused)
{
    const std::string path = scratch.write("plugins/other.ini", manifest("other"));
    chmod(path.c_str(), 0666);
    expect_broken("other.ini is writable by everyone");

    const std::string copy = scratch.write("open/other.so", read_text(library));
    scratch.write("plugins/other.ini", manifest("other") + "library = " + copy + "\n");
    chmod(path.c_str(), 0644);
    chmod(scratch.path("open").c_str(), 0777);
    expect_broken("open is writable by everyone");
    chmod(scratch.path("open").c_str(), 01777);
    EXPECT_EQ(tally_component_load(load(), "other", &error)->state, TALLY_COMPONENT_READY);
}

TEST_F(Components, AStrangersFileOrGroupIsRefused)
{
    if (geteuid() != 0)
        GTEST_SKIP() << "only root can give a file away";
    const std::string path = scratch.write("plugins/other.ini", manifest("other"));
    chmod(path.c_str(), 0664);
    EXPECT_EQ(tally_component_load(load(), "other", &error)->state, TALLY_COMPONENT_READY);
    ASSERT_EQ(chown(path.c_str(), 0, 54321), 0);
    expect_broken("writable by its group");
    ASSERT_EQ(chown(path.c_str(), 54321, 0), 0);
    expect_broken("belongs to user 54321");
}

TEST_F(Components, OnlyWhatANameNeedsIsLoaded)
{
    scratch.write("plugins/other.ini", manifest("other") + "presets = other.csv\n");
    scratch.write("plugins/other.csv", "EVENT,THEIRS,NOT_DERIVED,e5\n");
    count("e0");
    for (const auto &[name, state] : states())
        EXPECT_EQ(state, name == "scripted" ? TALLY_COMPONENT_READY : TALLY_COMPONENT_NOT_LOADED)
            << name;
    EXPECT_STREQ(count("THEIRS")[0].event->component, "other");
    EXPECT_STREQ(count("OTHER:::e0")[0].event->component, "other");
    load("", {.component = "other"});
    EXPECT_STREQ(count("e0")[0].event->component, "other");
}

TEST_F(Components, PresetsForItsNameAnswerOnlyWhenItIsSelected)
{
    scratch.write("plugins/other.ini", manifest("other") + "presets = for-other.csv\n");
    scratch.write("plugins/for-other.csv", "EVENT,THEIRS,NOT_DERIVED,e5\n");
    EXPECT_EQ(tally_find_definition(load(), "THEIRS"), nullptr);
    EXPECT_EQ(count("other:::THEIRS")[0].count, 1000);
    load("", {.component = "other"});
    EXPECT_EQ(count("THEIRS")[0].count, 1000);
}

TEST_F(Components, LocatingOneLoadsNothing)
{
    const tally_component_info *info = tally_component_locate(load(), "perf_event", nullptr);
    EXPECT_TRUE(contains(info->library, "/lib/tally/perf_event.so"));
    EXPECT_EQ(info->state, TALLY_COMPONENT_NOT_LOADED);
}

TEST_F(Components, AnEarlierManifestMasksALaterOne)
{
    scratch.write("plugins/perf_event.ini", "\xEF\xBB\xBF[Component]\r\n\tEnabled = False\r\n");
    EXPECT_FALSE(open("perf_event:::page-faults"));
    EXPECT_TRUE(contains(error.message, "disabled by " + scratch.path("plugins/perf_event.ini")));
    EXPECT_EQ(states()["perf_event"], TALLY_COMPONENT_DISABLED);
}

TEST_F(Components, AManifestMayHaveCommentsAfterValuesAndNoBreakSpaces)
{
    scratch.write("plugins/other.ini",
                  manifest("other") + "\u00A0description\u00A0=\u00A0Card #2  # checked\n");
    EXPECT_STREQ(tally_component_load(load(), "other", nullptr)->description, "Card #2");
}

TEST_F(Components, AnUnavailableOneGivesItsReasonForItsNames)
{
    scratch.write("plugins/scripted.ini",
                  manifest("scripted") + "priority = 1\n[options]\nabsent = no such device\n");
    EXPECT_FALSE(open("e0"));
    EXPECT_EQ(error.code, TALLY_ERROR_NO_HARDWARE);
    EXPECT_TRUE(contains(error.message, "no such device"));
    setenv("TALLY_SCRIPTED_ABSENT", "unplugged", 1);
    EXPECT_STREQ(tally_component_load(load(), "scripted", nullptr)->error->message, "unplugged");
    unsetenv("TALLY_SCRIPTED_ABSENT");
}

TEST_F(Components, WrongSettingsAreNamed)
{
    EXPECT_EQ(load("", {.component = "nothing"}), nullptr);
    EXPECT_TRUE(contains(error.remedy, "scripted"));
    EXPECT_EQ(load("", {.sysroot = "/no/such/root"}), nullptr);
    EXPECT_TRUE(contains(error.message, "/no/such/root"));
    scratch.write("config/tally/tally.ini", "[tally]\npreset = a.csv\n");
    setenv("XDG_CONFIG_HOME", scratch.path("config").c_str(), 1);
    EXPECT_EQ(load(), nullptr);
    unsetenv("XDG_CONFIG_HOME");
    EXPECT_TRUE(contains(error.message, "tally.ini:2: unknown key \"preset\""));
}

TEST_F(Components, AMachineGatheredElsewhereIsDescribedButNotCounted)
{
    scratch.write("root/proc/cpuinfo",
                  "processor\t: 0\nCPU implementer\t: 0x41\nCPU variant\t: 0x3\n"
                  "CPU part\t: 0xd0c\nCPU revision\t: 1\n");
    scratch.write("root/proc/sys/kernel/hostname", "node17\n");
    scratch.write("root/tally-gather.ini", "[gather]\nformat = 1\n");
    const std::string root = scratch.path("root");
    const tally_machine *machine =
        tally_context_machine(load("", {.sysroot = root.c_str()}), nullptr);
    EXPECT_STREQ(machine->host, "node17");
    EXPECT_STREQ(machine->cpu_id, "arm-41-D0C");
    EXPECT_STREQ(machine->tags[0], "arm_n1");
    EXPECT_EQ(machine->stepping, 0x31U);
    EXPECT_EQ(tally_plan_check(plan("e0").get(), nullptr, &error), TALLY_OK);
    EXPECT_FALSE(open("e0"));
    EXPECT_TRUE(contains(error.message, "node17"));
}
