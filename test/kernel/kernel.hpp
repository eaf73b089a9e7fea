// A simulated perf_event kernel, below the shipped libraries.
//
// While a SimulatedKernel lives, libc's calls reach it in place of Linux: perf_event_open and all
// that its descriptors allow, and the files that describe the hardware. On x86-64 it also answers
// rdpmc. Time is virtual. Events happen only in work(), so that every count follows from
// arithmetic; a system call takes a microsecond in which nothing happens.
//
// The process is unprivileged there: the machine's perf_event_paranoid applies, and so does its
// nmi_watchdog. Sampling and the counts of inherited events are not simulated.
#pragma once

#include <cstdint>
#include <functional>
#include <linux/perf_event.h>
#include <map>
#include <memory>
#include <string>
#include <vector>

// How often an event happens. Generic events have the config of the raw event that they stand for.
struct Rate {
    std::string pmu; // a shell pattern
    uint64_t config;
    uint64_t per_microsecond;
    int cpu = -1;         // -1 for any
    uint64_t config1 = 0; // 0 for any
};

struct OpenEvent {
    std::string pmu;
    perf_event_attr attr;
    int cpu;
    int descriptor;
    int leader; // its own descriptor, if it leads
};

struct CallCounts {
    size_t all, opens, reads, ioctls, rdpmcs; // `all` is without rdpmcs
};

class SimulatedKernel
{
public:
    // Boots the machine that `sysroot` describes. There is one at a time.
    explicit SimulatedKernel(const std::string &sysroot);
    ~SimulatedKernel();
    SimulatedKernel(const SimulatedKernel &) = delete;
    SimulatedKernel &operator=(const SimulatedKernel &) = delete;

    // An event without a rate never happens. The latest rate that matches wins.
    void set_rate(const Rate &rate);

    // The calling thread runs, and everything system-wide with it. Groups rotate every 4 ms.
    void work(uint64_t microseconds);

    // Moves the calling thread, which starts on CPU 0.
    void migrate(int cpu);

    // Another program pins events to the first `count` general counters of the PMUs that match.
    void occupy(const std::string &pmu, unsigned count);

    // What mapped pages offer from now on. Both are on at first.
    void allow_user_reads(bool rdpmc, bool time);

    // Runs `interruption` once, just before the next rdpmc.
    void before_rdpmc(std::function<void()> interruption);

    // Makes the `nth` call from now fail with `error`; 1 is the next, and 0 none.
    void fail_call(size_t nth, int error);

    CallCounts calls() const;
    std::vector<OpenEvent> open_events() const;
    size_t mapped_pages() const;

    // Gives another program a kernel with this machine and these rates. Each child that the program
    // waits for has then worked for `child_microseconds` since its exec.
    std::map<std::string, std::string> environment(uint64_t child_microseconds = 1000000) const;

    // Whether rdpmc reaches the simulation: only on x86-64, and where the real one faults.
    static bool emulates_rdpmc();

private:
    std::unique_ptr<struct System> system;
};
