#include "faults/injection.hpp"

#include <atomic>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace
{

Fault planned;
Trial *trial;
std::atomic<bool> is_armed;
std::atomic<size_t> seen;
std::atomic<long> blocks;

bool strikes(int kind)
{
    if (!is_armed || planned.kind != kind || ++seen != planned.nth)
        return false;
    return trial->is_injected = true;
}

template <typename Allocate> void *allocate(Allocate real, bool is_new = true)
{
    if (strikes(Fault::allocation)) {
        errno = ENOMEM;
        return nullptr;
    }
    void *block = real();
    blocks += block && is_new;
    return block;
}

// Those that Linux never fails, those that release even when they fail, and brk, whose failure is
// an allocation's.
bool cannot_fail(long number)
{
    if (planned.error == EMFILE)
        return number != SYS_openat && number != SYS_perf_event_open;
    const long spared[] = {SYS_getpid,       SYS_gettid,          SYS_getuid, SYS_geteuid,
                           SYS_getgid,       SYS_getegid,         SYS_futex,  SYS_exit,
                           SYS_exit_group,   SYS_rt_sigprocmask,  SYS_close,  SYS_munmap,
                           SYS_rt_sigreturn, SYS_clock_gettime,   SYS_brk,    SYS_umask,
                           SYS_getppid,      SYS_set_robust_list, SYS_rseq};
    return std::count(std::begin(spared), std::end(spared), number) > 0;
}

// From here on, each system call of this thread waits for an answer on the descriptor returned.
int hand_over_system_calls()
{
    sock_filter ask = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_USER_NOTIF);
    sock_fprog program{1, &ask};
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    return static_cast<int>(
        syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &program));
}

void answer_system_calls(int listener)
{
    for (;;) {
        seccomp_notif call{};
        if (ioctl(listener, SECCOMP_IOCTL_NOTIF_RECV, &call) != 0)
            continue;
        seccomp_notif_resp answer{call.id, 0, 0, SECCOMP_USER_NOTIF_FLAG_CONTINUE};
        if (!cannot_fail(call.data.nr) && strikes(Fault::system_call)) {
            answer = {call.id, 0, -planned.error, 0};
            trial->system_call = call.data.nr;
        }
        ioctl(listener, SECCOMP_IOCTL_NOTIF_SEND, &answer);
    }
}

void supervise()
{
    static std::atomic<int> listener{-2};
    std::thread([] {
        while (listener == -2)
            std::this_thread::yield();
        answer_system_calls(listener);
    }).detach();
    listener = hand_over_system_calls();
    if (listener < 0)
        _exit(1);
}

} // namespace

// glibc sends its own allocations, and every library's, to these.
extern "C" {
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *block, size_t size);
void *__libc_memalign(size_t alignment, size_t size);
void __libc_free(void *block);

void *malloc(size_t size) noexcept
{
    return allocate([=] { return __libc_malloc(size); });
}

void *calloc(size_t count, size_t size) noexcept
{
    return allocate([=] { return __libc_calloc(count, size); });
}

void *realloc(void *block, size_t size) noexcept
{
    return allocate([=] { return __libc_realloc(block, size); }, !block);
}

void *aligned_alloc(size_t alignment, size_t size) noexcept
{
    return allocate([=] { return __libc_memalign(alignment, size); });
}

int posix_memalign(void **block, size_t alignment, size_t size) noexcept
{
    *block = aligned_alloc(alignment, size);
    return *block ? 0 : ENOMEM;
}

void free(void *block) noexcept
{
    blocks -= block != nullptr;
    __libc_free(block);
}
}

long live_blocks()
{
    return blocks;
}

void arm_fault(bool on)
{
    is_armed = on;
}

Trial try_in_child(Fault fault, const std::function<void(Trial &)> &body)
{
    void *shared =
        mmap(nullptr, sizeof *trial, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    trial = static_cast<Trial *>(shared);
    fflush(nullptr);
    pid_t child = shared == MAP_FAILED ? -1 : fork();
    if (child < 0)
        throw std::runtime_error("cannot start a child");
    if (child == 0) {
        alarm(60);
        planned = fault;
        blocks = 0;
        if (fault.kind == Fault::system_call)
            supervise();
        body(*trial);
        exit(0);
    }
    waitpid(child, &trial->wait_status, 0);
    Trial result = *trial;
    munmap(shared, sizeof *trial);
    return result;
}

bool can_fail_system_calls()
{
    Trial probe = try_in_child({Fault::system_call, EIO, 1}, [](Trial &) {
        arm_fault(true);
        _exit(chdir("/") == -1 && errno == EIO && chdir("/") == 0 ? 0 : 1);
    });
    return probe.wait_status == 0;
}
