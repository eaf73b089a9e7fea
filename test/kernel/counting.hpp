// Sets of the C API, with a context of their own, so that each sees the machine booted last.
#pragma once

#include "support/common.hpp"

#include <tally/tally.h>

struct Settings {
    uint32_t flags = 0;
    std::string sysroot;
    std::string presets;
    std::string vendor_events;
};

class Context
{
public:
    explicit Context(const Settings &settings = {})
    {
        const char *presets[] = {or_null(settings.presets), nullptr};
        const char *catalogues[] = {or_null(settings.vendor_events), nullptr};
        const tally_config config{sizeof config, presets, nullptr,
                                  catalogues,    nullptr, or_null(settings.sysroot)};
        context = tally_context_create(&config, &error);
        require(context != nullptr);
        options = {sizeof options, context, settings.flags};
    }
    ~Context() { tally_context_destroy(context); }
    Context(const Context &) = delete;
    Context &operator=(const Context &) = delete;

    // The message and the remedy of the last error.
    std::string refusal() const { return std::string(error.message) + "\n" + error.remedy; }

    // What a component found, or else why it is not ready.
    std::string describe(const char *component)
    {
        const tally_component_info *info = tally_component_load(context, component, &error);
        require(info != nullptr);
        if (info->error)
            error = *info->error;
        return info->error ? refusal() : info->detail;
    }

    tally_context *context = nullptr;
    tally_options options{};
    tally_error error{};

protected:
    void require(bool succeeded) const
    {
        if (!succeeded)
            throw std::runtime_error(error.message);
    }

private:
    static const char *or_null(const std::string &text)
    {
        return text.empty() ? nullptr : text.c_str();
    }
};

class Counting : public Context
{
public:
    // A refusal is no exception: it leaves `set` null, and its cause in `error`.
    explicit Counting(const std::string &events, const Settings &settings = {})
        : Context(settings), set(tally_open(events.c_str(), &options, &error))
    {
    }
    ~Counting() { tally_close(set); }
    Counting(const Counting &) = delete;
    Counting &operator=(const Counting &) = delete;

    void start() { require(set && tally_start(set, &error) == TALLY_OK); }
    void stop() { require(set && tally_stop(set, &error) == TALLY_OK); }

    std::vector<tally_value> values()
    {
        std::vector<tally_value> all(size());
        require(tally_read(set, all.data(), all.size(), &error) == TALLY_OK);
        return all;
    }

    std::vector<int64_t> counts()
    {
        std::vector<int64_t> all(size());
        require(tally_read_counts(set, all.data(), all.size(), &error) == TALLY_OK);
        return all;
    }

    std::vector<tally_value> measure(const std::function<void()> &work)
    {
        start();
        work();
        stop();
        return values();
    }

    tally_set *set;

private:
    size_t size() const
    {
        require(set != nullptr);
        return tally_plan_event_count(tally_set_plan(set));
    }
};

using Counts = std::vector<int64_t>;

// The counts, which must all be exact.
inline Counts exact(const std::vector<tally_value> &values)
{
    Counts counts;
    for (const tally_value &value : values) {
        EXPECT_EQ(value.status, TALLY_EXACT)
            << value.event->name << ": " << (value.reason ? value.reason : "");
        counts.push_back(value.count);
    }
    return counts;
}

// Sets an environment variable while it lives.
class Variable
{
public:
    Variable(const char *name_, const char *value) : name(name_) { setenv(name, value, 1); }
    ~Variable() { unsetenv(name); }
    Variable(const Variable &) = delete;
    Variable &operator=(const Variable &) = delete;

private:
    const char *name;
};
