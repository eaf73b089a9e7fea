// Runs programs as a user would, and finds the trees that they live in.
#pragma once

#include <gtest/gtest.h>
#include <map>
#include <string>
#include <vector>

struct Outcome {
    int status; // the exit status, or 128 + the signal
    std::string out;
    std::string err;
};

// Runs `words` with `environment` added to ours. The first word is looked up in PATH.
Outcome run(const std::vector<std::string> &words,
            const std::map<std::string, std::string> &environment = {});

// Runs the build tree's `tally` with these arguments.
Outcome run_tally(std::vector<std::string> arguments,
                  const std::map<std::string, std::string> &environment = {});

std::string source_path(const std::string &relative);
std::string build_path(const std::string &relative);

// A path below the vendors' reference data, or "" if that is absent. The data is in the directory
// that TALLY_TEST_DATA names, or else in ../shared/data.
std::string reference_data(const std::string &relative);

testing::AssertionResult contains(const std::string &text, const std::string &part);
