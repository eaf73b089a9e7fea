// A context whose first component is the scripted one.
#pragma once

#include "scripted.h"
#include "support/command.hpp"
#include "support/scratch.hpp"

#include <dlfcn.h>
#include <memory>

using Set = std::unique_ptr<tally_set, decltype(&tally_close)>;
using Plan = std::unique_ptr<tally_plan, decltype(&tally_plan_destroy)>;
using Names = std::vector<std::string>;

class Scripted : public testing::Test
{
protected:
    Scripted()
        : script(*static_cast<struct script *>(dlsym(dlopen(library.c_str(), RTLD_NOW), "script")))
    {
        script = {};
        scratch.write("plugins/scripted.ini", manifest("scripted") + "priority = 1\n");
    }

    ~Scripted() override { forget(); }

    std::string manifest(const std::string &name) const
    {
        return "[component]\nname = " + name + "\nabi = 1\nlibrary = " + library + "\n";
    }

    void forget()
    {
        last.reset();
        tally_context_destroy(context);
        context = nullptr;
    }

    // A new context, with this text as the user's preset file.
    tally_context *load(const std::string &rows = "", tally_config config = {})
    {
        forget();
        const std::string file = scratch.write("user.csv", rows);
        const std::string directory = scratch.path("plugins");
        const char *presets[] = {file.c_str(), nullptr};
        const char *plugins[] = {directory.c_str(), nullptr};
        config.size = sizeof config;
        config.presets = config.presets ? config.presets : presets;
        config.plugins = plugins;
        return context = tally_context_create(&config, &error);
    }

    tally_options options(uint32_t flags = 0)
    {
        return {sizeof(tally_options), context ? context : load(), flags};
    }

    Set open(const std::string &events, uint32_t flags = 0)
    {
        const tally_options given = options(flags);
        return {tally_open(events.c_str(), &given, &error), tally_close};
    }

    Plan plan(const std::string &events, uint32_t flags = 0)
    {
        const tally_options given = options(flags);
        return {tally_plan_create(events.c_str(), &given, &error), tally_plan_destroy};
    }

    std::vector<tally_value> read(const Set &set)
    {
        std::vector<tally_value> values(tally_plan_event_count(tally_set_plan(set.get())));
        if (tally_read(set.get(), values.data(), values.size(), &error))
            throw std::runtime_error(error.message);
        return values;
    }

    Set start(const std::string &events, uint32_t flags = 0)
    {
        Set set = open(events, flags);
        if (!set || tally_start(set.get(), &error))
            throw std::runtime_error(error.message);
        return set;
    }

    // The values when every event rises by 1000.
    std::vector<tally_value> count(const std::string &events, uint32_t flags = 0)
    {
        last = start(events, flags);
        for (tally_reading &reading : script.readings)
            reading.value += 1000;
        return read(last);
    }

    Names faults(const char *file = nullptr)
    {
        Names found;
        auto keep = [](const char *fault, void *data) {
            static_cast<Names *>(data)->emplace_back(fault);
            return 0;
        };
        EXPECT_EQ(tally_list_faults(context, file, keep, &found, &error), 0) << error.message;
        return found;
    }

    const std::string library = build_path("test/lib/scripted.so");
    struct script &script;
    Scratch scratch;
    tally_context *context = nullptr;
    tally_error error{};
    Set last{nullptr, tally_close};
};
