// Boots the simulated kernel, for a test or from the environment, and traps rdpmc.
#include "kernel/system.hpp"

#include <csignal>
#include <cstring>
#include <fnmatch.h>
#include <sstream>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

std::atomic<System *> booted;

namespace
{

using Guard = std::lock_guard<std::recursive_mutex>;

struct sigaction previous_action;

// As in Linux, rdpmc is allowed only while the process has an event mapped.
void on_fault(int signal, siginfo_t * /*info*/, [[maybe_unused]] void *context)
{
#ifdef __x86_64__
    greg_t *registers = static_cast<ucontext_t *>(context)->uc_mcontext.gregs;
    const auto *instruction = reinterpret_cast<const char *>(registers[REG_RIP]);
    System &system = *booted;
    const Guard guard(system.lock);
    if (!system.pages.empty() && system.user_rdpmc && memcmp(instruction, "\x0f\x33", 2) == 0) {
        const uint64_t raw = system.rdpmc(uint32_t(registers[REG_RCX]));
        registers[REG_RAX] = greg_t(raw & UINT32_MAX);
        registers[REG_RDX] = greg_t(raw >> 32);
        registers[REG_RIP] += 2;
        return;
    }
#endif
    sigaction(signal, &previous_action, nullptr);
}

// It is never shut down: the program's own exit handlers may still count.
__attribute__((constructor)) void boot_from_environment()
{
    const char *sysroot = getenv("SIMULATED_MACHINE");
    const char *workload = getenv("SIMULATED_WORKLOAD");
    if (!sysroot || !workload)
        return;
    static auto *kernel = new SimulatedKernel(sysroot);
    std::istringstream words(workload);
    words >> booted.load()->child_microseconds;
    for (Rate rate;
         words >> rate.pmu >> rate.config >> rate.per_microsecond >> rate.cpu >> rate.config1;)
        kernel->set_rate(rate);
}

} // namespace

SimulatedKernel::SimulatedKernel(const std::string &sysroot) : system(new System(sysroot))
{
    system->user_rdpmc = emulates_rdpmc();
    struct sigaction action = {};
    action.sa_sigaction = on_fault;
    action.sa_flags = SA_SIGINFO;
    sigaction(SIGSEGV, &action, &previous_action);
    booted = system.get();
}

SimulatedKernel::~SimulatedKernel()
{
    booted = nullptr;
    sigaction(SIGSEGV, &previous_action, nullptr);
}

void SimulatedKernel::set_rate(const Rate &rate)
{
    const Guard guard(system->lock);
    system->rates.push_back(rate);
}

void SimulatedKernel::work(uint64_t microseconds)
{
    const Guard guard(system->lock);
    system->work(gettid(), microseconds);
}

void SimulatedKernel::migrate(int cpu)
{
    const Guard guard(system->lock);
    system->migrate(gettid(), cpu);
}

void SimulatedKernel::occupy(const std::string &pmu, unsigned count)
{
    const Guard guard(system->lock);
    for (auto &[type, each] : system->pmus)
        if (fnmatch(pmu.c_str(), each.name.c_str(), 0) == 0)
            each.occupied = int(count);
    for (auto &[key, rotation] : system->rotations)
        system->schedule(rotation);
}

void SimulatedKernel::allow_user_reads(bool rdpmc, bool time)
{
    const Guard guard(system->lock);
    system->user_rdpmc = rdpmc && emulates_rdpmc();
    system->user_time = time;
    for (auto &[descriptor, event] : system->events)
        system->publish(event);
}

void SimulatedKernel::before_rdpmc(std::function<void()> interruption)
{
    const Guard guard(system->lock);
    system->interruption = std::move(interruption);
}

void SimulatedKernel::fail_call(size_t nth, int error)
{
    const Guard guard(system->lock);
    system->failing_call = system->calls.all + nth;
    system->failure = error;
}

CallCounts SimulatedKernel::calls() const
{
    const Guard guard(system->lock);
    return system->calls;
}

std::vector<OpenEvent> SimulatedKernel::open_events() const
{
    const Guard guard(system->lock);
    std::vector<OpenEvent> list;
    list.reserve(system->events.size());
    for (const auto &[descriptor, event] : system->events)
        list.push_back(
            {event.pmu->name, event.attr, event.cpu, descriptor, event.leader->descriptor});
    return list;
}

size_t SimulatedKernel::mapped_pages() const
{
    const Guard guard(system->lock);
    return system->pages.size();
}

std::map<std::string, std::string> SimulatedKernel::environment(uint64_t child_microseconds) const
{
    const Guard guard(system->lock);
    std::ostringstream workload;
    workload << child_microseconds;
    for (const Rate &rate : system->rates)
        workload << ' ' << rate.pmu << ' ' << rate.config << ' ' << rate.per_microsecond << ' '
                 << rate.cpu << ' ' << rate.config1;
    return {{"LD_PRELOAD", LIBRARY_PATH},
            {"ASAN_OPTIONS", "verify_asan_link_order=0"},
            {"SIMULATED_MACHINE", system->sysroot},
            {"SIMULATED_WORKLOAD", workload.str()}};
}

// The real rdpmc faults unless its switch is 2, which only root can read: so try it in a child.
bool SimulatedKernel::emulates_rdpmc()
{
#ifdef __x86_64__
    static const bool faults = [] {
        const pid_t child = fork();
        if (child == 0) {
            (void)signal(SIGSEGV, [](int) { _exit(0); });
            __asm__ volatile("rdpmc" : : "c"(0) : "eax", "edx");
            _exit(1);
        }
        int status = 1;
        return child > 0 && waitpid(child, &status, 0) == child && status == 0;
    }();
    return faults;
#else
    return false;
#endif
}
