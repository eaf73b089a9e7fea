#include "machines/machine.hpp"

#include "support/command.hpp"

#include <stdexcept>

std::string machine_path(const std::string &name)
{
    return build_path("test/machines/" + name);
}

MachineVariant::MachineVariant(const std::string &name, const std::string &changes)
{
    const Outcome outcome = run({source_path("test/machines/generate"), name, path(), changes});
    if (outcome.status != 0)
        throw std::runtime_error("cannot describe " + name + ": " + outcome.err);
}
