// What the suites of both emulating components need.
#pragma once

#include "support/command.hpp"

#include <jansson.h>
#include <tally/tally.h>
#include <unistd.h>

using Counts = std::vector<int64_t>;
using Environment = std::map<std::string, std::string>;

// Why a component cannot count here, or "".
inline std::string why_unavailable(const char *component)
{
    tally_error error{};
    const tally_component_info *info = tally_component_load(nullptr, component, &error);
    if (info && info->state == TALLY_COMPONENT_UNAVAILABLE &&
        info->error->code == TALLY_ERROR_UNSUPPORTED)
        return info->error->message;
    return __builtin_cpu_supports("fma") ? "" : "this CPU has no AVX2 and FMA";
}

#define SKIP_WITHOUT(component)                                                                    \
    if (std::string why = why_unavailable(component); !why.empty())                                \
    GTEST_SKIP() << why

// Starts this program again under `tally run`, unless it is there already or has no engine.
inline void enter_engine(const char *component, char **words, const Environment &options = {})
{
    if (getenv("TALLY_TEST_IS_INSIDE") || !why_unavailable(component).empty())
        return;
    setenv("TALLY_TEST_IS_INSIDE", "1", 1);
    for (const auto &[name, value] : options)
        setenv(name.c_str(), value.c_str(), 1);
    std::string tally = build_path("bin/tally");
    std::vector<const char *> command{tally.c_str(), "run", "--component", component, "--"};
    for (; *words; words++)
        command.push_back(*words);
    command.push_back(nullptr);
    execv(command[0], const_cast<char **>(command.data()));
    perror(command[0]);
    _exit(1);
}

// A set that is running.
class Counting
{
public:
    explicit Counting(const std::string &events, tally_options options = {})
    {
        options.size = sizeof options;
        set = tally_open(events.c_str(), &options, &error);
        if (!set)
            throw std::runtime_error(error.message);
        counts.resize(tally_plan_event_count(tally_set_plan(set)));
        tally_start(set, nullptr);
    }
    ~Counting() { tally_close(set); }
    Counting(const Counting &) = delete;
    Counting &operator=(const Counting &) = delete;

    Counts read()
    {
        if (tally_read_counts(set, counts.data(), counts.size(), &error))
            throw std::runtime_error(error.message);
        return counts;
    }

    Counts during(const std::function<void()> &work)
    {
        tally_reset(set, nullptr);
        work();
        return read();
    }

private:
    tally_set *set;
    tally_error error{};
    Counts counts;
};

// One field of each event in the result of `tally stat --json`, as JSON.
inline std::vector<std::string> event_fields(const std::string &result, const char *field)
{
    std::vector<std::string> texts;
    json_t *root = json_loads(result.c_str(), 0, nullptr);
    json_t *events = json_object_get(root, "events");
    for (size_t i = 0; i < json_array_size(events); i++) {
        char *text = json_dumps(json_object_get(json_array_get(events, i), field), JSON_ENCODE_ANY);
        texts.emplace_back(text ? text : "");
        free(text);
    }
    json_decref(root);
    return texts;
}

// The first `count` values there; -1 for one that has no number.
inline Counts event_values(const std::string &result, size_t count)
{
    Counts values;
    for (const std::string &text : event_fields(result, "value"))
        values.push_back(text == "null" ? -1 : std::stoll(text));
    values.resize(count, -2);
    return values;
}
