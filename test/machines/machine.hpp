// Synthetic machines, as sysroots. NAME is that of a file test/machines/NAME.machine.
#pragma once

#include "support/scratch.hpp"

#include <string>

// The build's own copy, which tests share and must not change.
std::string machine_path(const std::string &name);

// A private copy, after `changes` in the words of parts.sh. For example:
//   topology 8 4 1; drop 'sys/devices/uncore*'; memory_channels 2000 event=4 event=5
//   software_backed 'uncore_imc_?'; attribute cpumask 0; events cas_count_read:event=2
//   put proc/sys/kernel/nmi_watchdog 1
class MachineVariant : public Scratch
{
public:
    explicit MachineVariant(const std::string &name, const std::string &changes = "");
};
