// Sets of the C API, with a context of their own, so that each sees the machine booted last.
#pragma once

#include <gtest/gtest.h>
#include <stdexcept>
#include <tally/tally.h>

struct Settings {
    uint32_t flags = 0;
    std::string sysroot;
    std::string presets;
    std::string vendor_events;
};

class Counting
{
public:
    // A refusal is no exception: it leaves `set` null, and its cause in `error`.
    explicit Counting(const std::string &events, const Settings &settings = {})
    {
        const char *presets[] = {or_null(settings.presets), nullptr};
        const char *catalogues[] = {or_null(settings.vendor_events), nullptr};
        const tally_config config{sizeof config, presets, nullptr,
                                  catalogues,    nullptr, or_null(settings.sysroot)};
        context = tally_context_create(&config, &error);
        const tally_options options{sizeof options, context, settings.flags};
        if (context)
            set = tally_open(events.c_str(), &options, &error);
    }
    ~Counting()
    {
        tally_close(set);
        tally_context_destroy(context);
    }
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

    // The message and the remedy.
    std::string refusal() const
    {
        return set ? "(it opened)" : std::string(error.message) + "\n" + error.remedy;
    }

    tally_context *context = nullptr;
    tally_set *set = nullptr;
    tally_error error{};

private:
    static const char *or_null(const std::string &text)
    {
        return text.empty() ? nullptr : text.c_str();
    }
    size_t size() const
    {
        require(set != nullptr);
        return tally_plan_event_count(tally_set_plan(set));
    }
    void require(bool succeeded) const
    {
        if (!succeeded)
            throw std::runtime_error(error.message);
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
