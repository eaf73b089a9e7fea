// What the tests of the commands share.
#pragma once

#include "support/command.hpp"
#include "support/scratch.hpp"

#include <filesystem>

// What jq makes of a command's JSON, on one line.
inline std::string query(const Outcome &outcome, const std::string &filter)
{
    Scratch scratch;
    Outcome result = run({"jq", "-jc", filter, scratch.write("input", outcome.out)});
    return result.status == 0 && !outcome.out.empty() ? result.out : result.err + outcome.err;
}

// Writes a manifest for faulty_plugin.c, beside a copy of it, and gives its path.
inline std::string write_manifest(const Scratch &scratch, const std::string &name,
                                  const std::string &fault, const std::string &keys = "")
{
    std::string library = scratch.write(name + ".so", "");
    std::filesystem::copy_file(build_path("test/tools/faulty_plugin.so"), library,
                               std::filesystem::copy_options::overwrite_existing);
    return scratch.write(name + ".ini", "[component]\nname = " + name + "\nabi = 1\nlibrary = " +
                                            name + ".so\n" + keys + "[options]\nfault = " + fault);
}
