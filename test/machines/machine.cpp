#include "machines/machine.hpp"

#include "support/command.hpp"

#include <stdexcept>
#include <unistd.h>

std::string machine_path(const std::string &name)
{
    return build_path("test/machines/" + name);
}

// Thousands of small files are removed far sooner from memory than from a disk.
MachineVariant::MachineVariant(const std::string &name, const std::string &changes)
    : Scratch(access("/dev/shm", W_OK) == 0 ? "/dev/shm" : "")
{
    const Outcome outcome = run({source_path("test/machines/generate"), name, path(), changes});
    if (outcome.status != 0)
        throw std::runtime_error("cannot describe " + name + ": " + outcome.err);
}
