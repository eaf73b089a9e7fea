// Result files made by hand, so that what a report should say follows from arithmetic.
#pragma once

#include "support/command.hpp"
#include "support/scratch.hpp"

// What a jq filter makes of some JSON. It has event(NAME), and region(NAME) at any depth.
inline std::string query(const std::string &json, const std::string &filter)
{
    Scratch scratch;
    Outcome outcome = run({"jq", "-jc",
                           "def event($n): .events[] | select(.name == $n);"
                           "def region($n): first(recurse(.regions[]) | select(.name == $n));" +
                               filter,
                           scratch.write("input", json)});
    EXPECT_EQ(outcome.status, 0) << outcome.err << json;
    return outcome.out;
}

inline double number(const std::string &json, const std::string &filter)
{
    return std::stod(query(json, filter + " // nan | tostring | sub(\"null\"; \"nan\")"));
}

// Each takes further members, which replace those of the same name.
inline std::string value(const std::string &name, const std::string &number,
                         const std::string &more = "")
{
    return R"({"name": ")" + name + R"(", "kind": "count", "scope": "target", "status": "exact",
               "coverage": 1, "emulated": false, "value": )" +
           number + (more.empty() ? "" : ", ") + more + "}";
}

inline std::string region(const std::string &name, const std::string &events,
                          const std::string &more = "")
{
    return R"({"name": ")" + name + R"(", "calls": 1, "seconds": 1, "threads": [], "regions": [],
               "events": [)" +
           events + (more.empty() ? "]" : "], ") + more + "}";
}

inline std::string result(const std::string &events, const std::string &more = "")
{
    return R"({"format": 1, "host": "node1", "cpu": "Acme", "command": ["a.out"], "exit_status": 0,
               "start_ns": 1000000000, "seconds": 2, "regions": [], "events": [)" +
           events + (more.empty() ? "]" : "], ") + more + "}\n";
}

inline std::string of_rank(int rank, int size)
{
    return "\"rank\": " + std::to_string(rank) + ", \"job_size\": " + std::to_string(size);
}
