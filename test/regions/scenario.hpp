// Runs a program that marks regions, and asks questions of what it wrote.
#pragma once

#include "support/command.hpp"
#include "support/scratch.hpp"

#include <cmath>

class RegionTest : public testing::Test
{
protected:
    Scratch scratch;
    std::string output = scratch.path("out.json");
    const std::string program = build_path("test/bin/region_scenarios");
    std::map<std::string, std::string> environment{{"TALLY_EVENTS", "page-faults"},
                                                   {"TALLY_OUTPUT", output}};

    Outcome play(const std::string &scenario, const std::string &argument = "", int status = 0)
    {
        Outcome outcome = run({program, scenario, argument}, environment);
        EXPECT_EQ(outcome.status, status) << outcome.err;
        return outcome;
    }

    // What a jq filter makes of the output. It has region(NAME), at any depth, and event(NAME).
    std::string query(const std::string &filter) const
    {
        Outcome outcome = run({"jq", "-jc",
                               "def region($n): first(recurse(.regions[]) | select(.name == $n));"
                               "def event($n): .events[] | select(.name == $n);"
                               "def faults: event(\"page-faults\").value;" +
                                   filter,
                               output});
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return outcome.out;
    }

    double number(const std::string &filter) const
    {
        std::string text = query(filter + " | numbers");
        return text.empty() ? NAN : std::stod(text);
    }
};
