// Puts groups on counters, lets time pass, and shows the result in pages and to rdpmc.
#include "kernel/system.hpp"

#include <algorithm>
#include <fnmatch.h>
#include <unistd.h>
#include <utility>

namespace
{

constexpr uint64_t tick_ns = 4000000;

// Linux loads a counter with this much below zero, so that it interrupts in time.
uint64_t period_of(const Pmu &pmu)
{
    return (1ULL << (pmu.width - 1)) - 1;
}

// The operand of rdpmc for a counter.
uint32_t index_of(int counter)
{
    if (counter >= first_metric_counter)
        return 1U << 29;
    if (counter >= first_fixed_counter)
        return 1U << 30 | uint32_t(counter - first_fixed_counter);
    return uint32_t(counter);
}

// Adds a group to those that run, if there are counters for all of them.
bool try_group(const Event &leader, std::vector<Event *> &running)
{
    std::vector<Event *> wanted = running;
    for (Event *member : leader.group)
        if (member->enabled && member->pmu->kind != Pmu::Kind::software)
            wanted.push_back(member);
    if (!wanted.empty()) {
        std::vector<Code> codes;
        codes.reserve(wanted.size());
        for (const Event *event : wanted)
            codes.push_back(event->code);
        const std::vector<int> counters = wanted[0]->pmu->assign(codes, false);
        if (counters.empty())
            return false;
        for (size_t i = 0; i < wanted.size(); i++)
            wanted[i]->counter = counters[i];
    }
    for (Event *member : leader.group)
        if (member->enabled && member->pmu->kind == Pmu::Kind::software)
            member->counter = 0;
    running = wanted;
    return true;
}

template <typename Action> void for_events(const Rotation &rotation, Action action)
{
    for (const Event *leader : rotation.leaders)
        for (Event *event : leader->group)
            action(*event);
}

} // namespace

Rotation &System::rotation_of(const Event &event)
{
    const Pmu *pmu = event.leader->pmu;
    for (const Event *member : event.leader->group)
        if (member->pmu->kind != Pmu::Kind::software)
            pmu = member->pmu;
    return rotations[{event.pid, event.pid == -1 ? event.cpu : -1, pmu}];
}

void System::for_rotations(pid_t pid, const std::function<void(Rotation &)> &action)
{
    for (auto each = rotations.lower_bound({pid, -1, nullptr});
         each != rotations.end() && std::get<0>(each->first) == pid; ++each)
        action(each->second);
}

int System::cpu_of(const Event &event)
{
    return event.pid == -1 ? event.cpu : thread_cpus[event.pid];
}

uint64_t System::rate_of(const Event &event)
{
    for (auto rate = rates.rbegin(); rate != rates.rend(); ++rate)
        if (rate->config == event.code.config && (rate->cpu == -1 || rate->cpu == cpu_of(event)) &&
            (rate->config1 == 0 || rate->config1 == event.code.config1) &&
            fnmatch(rate->pmu.c_str(), event.pmu->name.c_str(), 0) == 0)
            return rate->per_microsecond;
    return 0;
}

// Pinned groups come first. The others go in order, up to the first that does not fit.
void System::schedule(Rotation &rotation)
{
    for_events(rotation, [](Event &event) { event.counter = -1; });
    rotation.crowded = false;
    std::vector<Event *> running;
    for (const bool pinned : {true, false}) {
        for (Event *leader : rotation.leaders) {
            const int cpu = cpu_of(*leader);
            const bool is_here =
                std::all_of(leader->group.begin(), leader->group.end(), [&](const Event *event) {
                    return (event->cpu == -1 || event->cpu == cpu) && event->pmu->covers(cpu);
                });
            if (bool(leader->attr.pinned) != pinned || !leader->enabled || leader->failed ||
                !is_here || rotation.crowded || try_group(*leader, running))
                continue;
            (pinned ? leader->failed : rotation.crowded) = true;
        }
    }
    for_events(rotation, [&](Event &event) {
        event.count_at_load = event.count;
        publish(event);
    });
}

void System::pass_time(Rotation &rotation, uint64_t microseconds, bool working)
{
    while (microseconds > 0) {
        const uint64_t to_tick = (tick_ns - rotation.since_tick_ns) / 1000;
        const uint64_t step = rotation.crowded ? std::min(microseconds, to_tick) : microseconds;
        for_events(rotation, [&](Event &event) {
            if (!event.enabled || !event.leader->enabled || event.leader->failed)
                return;
            event.enabled_ns += step * 1000;
            if (event.page)
                event.page->time_offset += step * 1000;
            if (event.counter < 0)
                return;
            event.running_ns += step * 1000;
            event.count += working ? step * rate_of(event) : 0;
            if (event.count - event.count_at_load >= period_of(*event.pmu)) {
                event.count_at_load = event.count;
                publish(event);
            }
        });
        microseconds -= step;
        rotation.since_tick_ns = (rotation.since_tick_ns + step * 1000) % tick_ns;
        if (rotation.crowded && step == to_tick) {
            auto &leaders = rotation.leaders;
            const auto first = std::find_if(leaders.begin(), leaders.end(),
                                            [](const Event *leader) { return leader->enabled; });
            leaders.splice(leaders.end(), leaders, first);
            schedule(rotation);
        }
    }
}

void System::work(pid_t pid, uint64_t microseconds)
{
    for (const pid_t owner : {-1, pid})
        for_rotations(owner, [&](Rotation &rotation) { pass_time(rotation, microseconds, true); });
}

void System::migrate(pid_t pid, int cpu)
{
    thread_cpus[pid] = cpu;
    for_rotations(pid, [&](Rotation &rotation) { schedule(rotation); });
}

// With a time_mult of 0 the real TSC drops out, and time_offset is the time since this update.
void System::publish(Event &event) const
{
    if (!event.page)
        return;
    perf_event_mmap_page &page = *event.page;
    const bool is_x86 = event.pmu->kind == Pmu::Kind::intel || event.pmu->kind == Pmu::Kind::amd;
    page.lock += 2;
    page.cap_bit0_is_deprecated = 1;
    page.cap_user_rdpmc = is_x86 && user_rdpmc;
    page.cap_user_time = user_time;
    page.pmc_width = uint16_t(event.pmu->width);
    page.index = page.cap_user_rdpmc && event.counter >= 0 ? index_of(event.counter) + 1 : 0;
    page.offset =
        int64_t(page.index != 0 ? event.count_at_load + period_of(*event.pmu) : event.count);
    page.time_enabled = event.enabled_ns;
    page.time_running = event.running_ns;
    page.time_offset = 0;
}

// The metrics register holds packed fractions, and an idle counter anything: neither is a count.
uint64_t System::rdpmc(uint32_t index)
{
    calls.rdpmcs++;
    if (const auto interrupt = std::exchange(interruption, nullptr))
        interrupt();
    uint64_t raw = 0x40403f40;
    for_rotations(gettid(), [&](const Rotation &rotation) {
        for_events(rotation, [&](const Event &event) {
            if (event.pmu->is_core() && event.counter >= 0 &&
                event.counter < first_metric_counter && index_of(event.counter) == index)
                raw = (event.count - event.count_at_load - period_of(*event.pmu)) &
                      ((1ULL << event.pmu->width) - 1);
        });
    });
    return raw;
}
