// Runs `tally validate --json`, and picks its output apart.
#pragma once

#include "support/command.hpp"

struct Check {
    double expected; // NaN for null
    double measured;
    std::string verdict;
};

struct Finding {
    std::string verdict;
    std::string reason;
    bool emulated;
    std::map<std::string, Check> checks; // by kernel
};

struct Validation : Outcome {
    std::map<std::string, Finding> events;
};

// `rows` is the text of a further preset file.
Validation validate(std::vector<std::string> arguments, const std::string &rows = "",
                    const std::map<std::string, std::string> &environment = {});
