// The simulated PMUs: which events they take, and on which counters. The rules are those of Linux's
// drivers, and share nothing with the constraints in etc/cpus.csv.
#pragma once

#include <cstdint>
#include <linux/perf_event.h>
#include <set>
#include <string>
#include <vector>

// Counters are numbered as in Linux: general ones from 0, then these.
constexpr int first_fixed_counter = 32;
constexpr int first_metric_counter = 48;

struct Code {
    uint64_t config;
    uint64_t config1;
};

struct Pmu {
    enum class Kind { software, intel, amd, arm, box, free_running };

    std::string name;
    std::string model; // of the CPU, as in caps/pmu_name
    Kind kind = Kind::software;
    std::set<int> cpus; // of a core PMU that does not cover all
    int counters = 0;
    int width = 48;
    int occupied = 0;
    bool watchdog = false;

    bool is_core() const { return kind == Kind::intel || kind == Kind::amd || kind == Kind::arm; }
    bool covers(int cpu) const { return cpus.empty() || cpus.count(cpu) != 0; }
    bool has_slots() const;
    bool is_metric(const Code &code) const;

    // Gives 0 and the raw event that `attr` stands for, or an errno.
    int decode(const perf_event_attr &attr, Code &code) const;

    // A counter for each of `codes`, or nothing if they do not fit. An open is checked on an `idle`
    // PMU, without the watchdog and other programs.
    std::vector<int> assign(std::vector<Code> codes, bool idle) const;
};

// Reads the PMU of that name, and gives its type.
uint32_t read_pmu(const std::string &sysroot, const std::string &name, Pmu &pmu);

// The first line of a file, or "".
std::string first_line(const std::string &path);
