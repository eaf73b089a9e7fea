#include "kernel/hardware.hpp"

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <sstream>

namespace
{

using Kind = Pmu::Kind;

// Events whose masked config lies from `first` to `last` may use only `counters`.
struct Constraint {
    const char *model;
    const char *pmu; // how its name starts
    uint64_t mask, first, last, counters;
};

// The first that matches applies.
const Constraint constraints[] = {
    {"skylake", "cpu", 0xffff, 0x01c0, 0x01c0, 0x2},
    {"icelake", "cpu", 0xff, 0x03, 0x0a, 0xf},
    {"icelake", "cpu", 0xff, 0x1f, 0x28, 0xf},
    {"icelake", "cpu", 0xff, 0x32, 0x32, 0xf},
    {"icelake", "cpu", 0xff, 0x48, 0x56, 0xf},
    {"icelake", "cpu", 0xff, 0x60, 0x8b, 0xf},
    {"icelake", "cpu", 0xebff, 0x00a3, 0x00a3, 0xff},
    {"icelake", "cpu", 0xff, 0xa3, 0xa3, 0xf},
    {"icelake", "cpu", 0xff, 0xa8, 0xb0, 0xf},
    {"icelake", "cpu", 0xff, 0xb7, 0xbd, 0xf},
    {"icelake", "cpu", 0xff, 0xd0, 0xe6, 0xf},
    {"icelake", "cpu", 0xff, 0xef, 0xf4, 0xf},
    {"sapphire_rapids", "cpu", 0xff, 0x2e, 0x2e, 0xff},
    {"sapphire_rapids", "cpu", 0xff, 0x3c, 0x3c, 0xff},
    {"sapphire_rapids", "cpu", 0xff, 0x01, 0x8f, 0xf},
    {"sapphire_rapids", "cpu", 0xffff, 0x01a3, 0x01a3, 0xf},
    {"sapphire_rapids", "cpu", 0xffff, 0x02a3, 0x02a3, 0xf},
    {"sapphire_rapids", "cpu", 0xffff, 0x08a3, 0x08a3, 0xf},
    {"sapphire_rapids", "cpu", 0xffff, 0x04a4, 0x04a4, 0x1},
    {"sapphire_rapids", "cpu", 0xffff, 0x08a4, 0x08a4, 0x1},
    {"sapphire_rapids", "cpu", 0xffff, 0x02cd, 0x02cd, 0x1},
    {"sapphire_rapids", "cpu", 0xff, 0xce, 0xce, 0x1},
    {"sapphire_rapids", "cpu", 0xff, 0xd0, 0xdf, 0xf},
    {"sapphire_rapids", "uncore_cha", 0xff, 0x36, 0x36, 0x1},
    {"skylake", "uncore_cha", 0xff, 0x36, 0x36, 0x1},
    {"knights-landing", "uncore_cha", 0xff, 0x11, 0x11, 0x1},
    {"knights-landing", "uncore_cha", 0xff, 0x1f, 0x1f, 0x1},
    {"knights-landing", "uncore_cha", 0xff, 0x36, 0x36, 0x1},
    {"knights-landing", "uncore_m2pcie", 0xff, 0x23, 0x23, 0x3},
};

constexpr uint64_t knl_offcore_bits[] = {0x799ffbb6e7, 0x399ffbffe7};

// Cache events stand for no particular raw event here.
constexpr uint64_t cache_event = 1ULL << 62;

bool starts_with(const std::string &text, const char *start)
{
    return text.rfind(start, 0) == 0;
}

uint64_t bit(int number)
{
    return 1ULL << number;
}

// The raw event for a PERF_TYPE_HARDWARE one, or 0.
uint64_t generic_event(Kind kind, uint64_t id)
{
    using Table = std::array<uint64_t, PERF_COUNT_HW_MAX>;
    const Table intel{0x3c, 0xc0, 0x4f2e, 0x412e, 0xc4, 0xc5, 0x13c, 0, 0, 0x300};
    const Table amd{0x76, 0xc0, 0xff60, 0x964, 0xc2, 0xc3, 0, 0xa9, 0, 0};
    const Table arm{0x11, 0x08, 0x04, 0x03, 0x21, 0x10, 0x1d, 0x23, 0x24, 0};
    if (id >= intel.size())
        return 0;
    if (kind == Kind::arm)
        return arm[id];
    return kind == Kind::amd ? amd[id] : intel[id];
}

// Which offcore response register an event asks for, or -1.
int offcore_register(const Pmu &pmu, const Code &code)
{
    const uint64_t event = code.config & 0xffff;
    if (pmu.kind != Kind::intel)
        return -1;
    if (pmu.model == "sapphire_rapids")
        return event == 0x12a || event == 0x12b ? int(event - 0x12a) : -1;
    if (event == 0x1b7)
        return 0;
    return event == (pmu.counters == 2 || pmu.counters == 6 ? 0x2b7 : 0x1bb) ? 1 : -1;
}

bool register_takes(const Pmu &pmu, int number, uint64_t value)
{
    return pmu.model != "knights-landing" || (value & ~knl_offcore_bits[number]) == 0;
}

// Events share a register that holds their value, and try the other one if it does not.
bool offcore_fits(const Pmu &pmu, const std::vector<Code> &codes)
{
    const Code *holders[2] = {};
    for (const Code &code : codes) {
        int number = offcore_register(pmu, code);
        if (number < 0)
            continue;
        auto is_taken = [&] { return holders[number] && holders[number]->config1 != code.config1; };
        if (is_taken())
            number ^= 1;
        if (is_taken() || !register_takes(pmu, number, code.config1))
            return false;
        holders[number] = &code;
    }
    return true;
}

uint64_t permitted_counters(const Pmu &pmu, const Code &code)
{
    const uint64_t general = bit(pmu.counters) - 1;
    if (pmu.is_metric(code))
        return bit(first_metric_counter + int(code.config >> 8 & 7));
    if (pmu.kind == Kind::box && code.config == 0xff)
        return bit(first_fixed_counter);
    if (pmu.kind == Kind::arm && code.config == 0x11)
        return general | bit(first_fixed_counter);
    if (pmu.kind == Kind::intel) {
        if (code.config == 0xc0 || code.config == 0x3c)
            return general | bit(first_fixed_counter + (code.config == 0x3c ? 1 : 0));
        if (code.config == 0x300)
            return bit(first_fixed_counter + 2);
        if (pmu.has_slots() && (code.config == 0x100 || code.config == 0x400))
            return bit(first_fixed_counter + (code.config == 0x400 ? 3 : 0));
    }
    for (const Constraint &rule : constraints) {
        const uint64_t event = code.config & rule.mask;
        if (pmu.model == rule.model && starts_with(pmu.name, rule.pmu) && event >= rule.first &&
            event <= rule.last && (code.config & cache_event) == 0)
            return rule.counters;
    }
    return general;
}

// Zen's FLOP event takes an even counter and the one after it.
bool takes_pair(const Pmu &pmu, const Code &code)
{
    return pmu.kind == Kind::amd && (code.config & (0xf000000ff | cache_event)) == 0x003;
}

// Places the codes from `next` on, on fixed counters first. `tried` has each `used` that was met.
bool place(const Pmu &pmu, const std::vector<Code> &codes, size_t next, uint64_t used,
           std::vector<int> &counters, std::set<uint64_t> &tried)
{
    if (next == codes.size())
        return true;
    if (!tried.insert(used).second)
        return false;
    const bool pair = takes_pair(pmu, codes[next]);
    const uint64_t permitted = permitted_counters(pmu, codes[next]) & (pair ? 0x15 : ~0ULL);
    for (int counter = 62; counter >= 0; counter--) {
        const uint64_t needed = bit(counter) * (pair ? 3 : 1);
        counters[next] = counter;
        if ((permitted & bit(counter)) != 0 && (used & needed) == 0 &&
            place(pmu, codes, next + 1, used | needed, counters, tried))
            return true;
    }
    return false;
}

void identify_intel_core(Pmu &pmu)
{
    pmu.kind = Kind::intel;
    pmu.counters = pmu.model == "skylake" ? 4 : 8;
    if (pmu.name == "cpu_atom")
        pmu.counters = 6;
    else if (pmu.name == "cpu_core")
        pmu.model = "sapphire_rapids";
    if (pmu.model == "knights-landing") {
        pmu.counters = 2;
        pmu.width = 40;
    }
}

void identify_box(Pmu &pmu, const std::string &devices)
{
    const bool free = pmu.name == "power" || pmu.name.find("free_running") != std::string::npos;
    pmu.kind = free ? Kind::free_running : Kind::box;
    pmu.counters = 4;
    if (starts_with(pmu.name, "uncore_irp") || pmu.name == "uncore_ubox")
        pmu.counters = 2;
    else if (pmu.name == "amd_l3")
        pmu.counters = 6;
    else if (pmu.name == "amd_df" && first_line(devices + "amd_df/format/umask") != "config:8-15")
        pmu.counters = 16;
}

} // namespace

bool Pmu::has_slots() const
{
    return kind == Kind::intel && counters == 8;
}

bool Pmu::is_metric(const Code &code) const
{
    return has_slots() && (code.config & 0xf8ff) == 0x8000;
}

int Pmu::decode(const perf_event_attr &attr, Code &code) const
{
    code = {attr.config, attr.config1};
    const uint64_t id = attr.config & UINT32_MAX;
    if (attr.type == PERF_TYPE_HARDWARE) {
        code.config = generic_event(kind, id);
        return code.config != 0 ? 0 : ENOENT;
    }
    if (attr.type == PERF_TYPE_HW_CACHE) {
        code.config = cache_event | id;
        return model == "knights-landing" && (id == 0 || id == 0x10002) ? ENOENT : 0;
    }
    if (is_metric(code) && (code.config > 0xffff || code.config1 != 0))
        return EINVAL;
    const int number = offcore_register(*this, code);
    return number >= 0 && !register_takes(*this, number, code.config1) ? EINVAL : 0;
}

std::vector<int> Pmu::assign(std::vector<Code> codes, bool idle) const
{
    const size_t count = codes.size();
    if (kind == Kind::software || kind == Kind::free_running)
        return std::vector<int>(count, 0);
    if (watchdog && !idle)
        codes.push_back({generic_event(kind, PERF_COUNT_HW_CPU_CYCLES), 0});
    std::vector<int> placed(codes.size());
    std::set<uint64_t> tried;
    if (!offcore_fits(*this, codes) ||
        !place(*this, codes, 0, idle ? 0 : bit(occupied) - 1, placed, tried))
        return {};
    placed.resize(count);
    return placed;
}

std::string first_line(const std::string &path)
{
    std::string line;
    std::ifstream file(path);
    std::getline(file, line);
    return line;
}

uint32_t read_pmu(const std::string &sysroot, const std::string &name, Pmu &pmu)
{
    const std::string devices = sysroot + "/sys/bus/event_source/devices/";
    pmu.name = name;
    pmu.model = first_line(devices + "cpu/caps/pmu_name");
    if (!first_line(devices + name + "/cpumask").empty()) {
        identify_box(pmu, devices);
    } else if (!first_line(devices + name + "/caps/pmu_name").empty()) {
        identify_intel_core(pmu);
    } else if (name == "cpu" || starts_with(name, "armv")) {
        pmu.kind = name == "cpu" ? Kind::amd : Kind::arm;
        pmu.counters = 6;
    }
    pmu.watchdog = pmu.is_core() && first_line(sysroot + "/proc/sys/kernel/nmi_watchdog") == "1";

    std::istringstream ranges(first_line(devices + name + "/cpus"));
    for (std::string range; std::getline(ranges, range, ',');) {
        const int last = std::stoi(range.substr(range.find('-') + 1));
        for (int cpu = std::stoi(range); cpu <= last; cpu++)
            pmu.cpus.insert(cpu);
    }
    return uint32_t(std::stoul(first_line(devices + name + "/type")));
}
