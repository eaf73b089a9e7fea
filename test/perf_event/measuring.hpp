// A set on the real kernel.
#pragma once

#include "kernel/counting.hpp"
#include "support/command.hpp"

#include <sys/wait.h>
#include <unistd.h>

// Runs `body` in a child process, where it may give up rights or limits. Its failed expectations
// are printed, and fail the test.
inline void in_child(const std::function<void()> &body)
{
    const pid_t child = fork();
    if (child == 0) {
        body();
        _exit(testing::Test::HasFailure() ? 1 : 0);
    }
    int status = -1;
    ASSERT_EQ(waitpid(child, &status, 0), child);
    EXPECT_EQ(status, 0);
}

// Loads what an ordinary user may not be able to read, and then becomes one.
inline void become_nobody()
{
    enum { nobody = 65534 };
    tally_plan_destroy(tally_plan_create("page-faults", nullptr, nullptr));
    ASSERT_TRUE(geteuid() != 0 || (setgid(nobody) == 0 && setuid(nobody) == 0));
}

inline testing::AssertionResult refuses(const std::string &events, int code,
                                        const std::string &words)
{
    tally_error error{};
    tally_close(tally_open(events.c_str(), nullptr, &error));
    const std::string text = std::string(error.message) + "\n" + error.remedy;
    if (error.code == code)
        return contains(text, words);
    return testing::AssertionFailure() << "code " << error.code << ": " << text;
}

// How often each event of the list called back during `work`.
inline std::vector<int> sample(const std::string &events, const std::vector<uint64_t> &periods,
                               const std::function<void()> &work)
{
    std::vector<int> calls(periods.size());
    tally_options options{sizeof options};
    options.periods = periods.data();
    options.sample_data = calls.data();
    options.on_sample = [](const tally_sample *taken, void *data) {
        static_cast<int *>(data)[taken->index] += taken->address ? 1 : 0;
    };
    tally_error error{};
    tally_set *set = tally_open(events.c_str(), &options, &error);
    EXPECT_TRUE(set && tally_start(set, &error) == TALLY_OK) << error.message;
    work();
    tally_close(set);
    return calls;
}

// Everything that perf_event lists without a reason, and that passes its check, starts.
inline size_t start_all_available()
{
    std::vector<std::string> names;
    auto add = [](const tally_native_event *event, void *data) {
        if (!event->reason)
            static_cast<std::vector<std::string> *>(data)->emplace_back(event->name);
        return 0;
    };
    EXPECT_EQ(tally_list_native_events(nullptr, "perf_event", add, &names, nullptr), TALLY_OK);
    size_t started = 0;
    for (const std::string &name : names) {
        tally_plan *plan = tally_plan_create(("perf_event:::" + name).c_str(), nullptr, nullptr);
        EXPECT_TRUE(plan) << name;
        if (plan && tally_plan_check(plan, nullptr, nullptr) == TALLY_OK) {
            tally_set *set = tally_open_plan(plan, nullptr, nullptr);
            EXPECT_TRUE(set && tally_start(set, nullptr) == TALLY_OK) << name;
            tally_close(set);
            started++;
        }
        tally_plan_destroy(plan);
    }
    return started;
}
