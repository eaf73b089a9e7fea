/* Reading a counter from user space, through the page that the kernel shares for it. */
#ifndef TALLY_PERF_PAGE_H
#define TALLY_PERF_PAGE_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>

typedef const volatile struct perf_event_mmap_page perf_shared_page;

struct perf_page {
    perf_shared_page *shared;
    uint64_t shift; /* 64 less the counter's width */
};

#define perf_barrier() __asm__ volatile("" ::: "memory")

/* The page's `lock` and, above it, `index`: both in one load. */
static inline uint64_t perf_page_head(perf_shared_page *shared)
{
    typedef uint64_t __attribute__((may_alias)) both;
    return *(const volatile both *)&shared->lock;
}

#if defined(__x86_64__)

static inline bool perf_hardware_read(perf_shared_page *shared, uint64_t head, uint64_t *raw)
{
    uint32_t index = (uint32_t)(head >> 32), low, high;
    if (index == 0 || !shared->cap_user_rdpmc)
        return false;
    __asm__ volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(index - 1) : "memory");
    *raw = (uint64_t)high << 32 | low;
    return true;
}

static inline uint64_t perf_timer_read(void)
{
    return __builtin_ia32_rdtsc();
}

#elif defined(__aarch64__) && defined(__AARCH64EL__)

#ifdef __ARM_FEATURE_BTI_DEFAULT
#define PERF_ENTRY(instruction, target) "hint 36\n" instruction "\nb " target "\nnop\n"
#define PERF_ENTRY_SHIFT "4"
#else
#define PERF_ENTRY(instruction, target) instruction "\nb " target "\n"
#define PERF_ENTRY_SHIFT "3"
#endif

/* Each counter is a register of its own, so this jumps into a table. Going through PMSELR_EL0
 * would need a barrier, and a signal handler's read could change it. The kernel leaves `index` at 0
 * unless user space may read, and gives at most 33. */
static inline bool perf_hardware_read(perf_shared_page *shared, uint64_t head, uint64_t *raw)
{
    (void)shared;
    uint64_t value;
    // clang-format off
    __asm__ volatile goto("adr %0, 1f\n"
                          "add %0, %0, %1, lsr #32 - " PERF_ENTRY_SHIFT "\n"
                          "br %0\n"
                          "1:" PERF_ENTRY("nop", "%l[unreadable]")
                          ".irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30\n"
                          PERF_ENTRY("mrs %0, pmevcntr\\n\\()_el0", "2f")
                          ".endr\n"
                          PERF_ENTRY("mrs %0, pmccntr_el0", "2f")
                          PERF_ENTRY("mrs %0, s3_3_c9_c4_0", "2f") /* PMICNTR_EL0 */
                          "2:"
                          : "=&r"(value) : "r"(head & ~0xffffffffULL) : "memory" : unreadable);
    // clang-format on
    *raw = value;
    return true;
unreadable:
    return false;
}

static inline uint64_t perf_timer_read(void)
{
    uint64_t cycles;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(cycles));
    return cycles;
}

#else
#define PERF_NO_USER_READS

static inline bool perf_hardware_read(perf_shared_page *shared, uint64_t head, uint64_t *raw)
{
    (void)shared, (void)head, (void)raw;
    return false;
}

static inline uint64_t perf_timer_read(void)
{
    return 0;
}

#endif

/* The count: the kernel's offset, plus the counter sign-extended from its width. */
static inline uint64_t perf_page_extend(uint64_t raw, uint64_t offset, uint64_t shift)
{
    return offset + (uint64_t)((int64_t)(raw << shift) >> shift);
}

/* Only for the counted thread. False if the event is not on a counter now. */
static inline bool perf_page_count(const struct perf_page *page, uint64_t *count)
{
    perf_shared_page *shared = page->shared;
    uint64_t shift = page->shift, head, raw;
    do {
        head = perf_page_head(shared);
        if (!perf_hardware_read(shared, head, &raw))
            return false;
        *count = perf_page_extend(raw, (uint64_t)shared->offset, shift);
    } while (__builtin_expect(shared->lock != (uint32_t)head, 0));
    return true;
}

/* How long a running event has been enabled. False if it has had to wait for a counter. Where the
 * kernel shares no clock, the time is as of the thread's last switch. */
static inline bool perf_page_time(perf_shared_page *shared, uint64_t *time_ns)
{
    enum { HAS_TIME = 1 << 3, HAS_SHORT_TIME = 1 << 5 };
    uint32_t lock;
    do {
        lock = shared->lock;
        uint64_t capabilities = shared->capabilities;
        *time_ns = shared->time_enabled;
        if (*time_ns != shared->time_running)
            return false;
        if (capabilities & HAS_TIME) {
            uint64_t cycles = perf_timer_read();
            if (capabilities & HAS_SHORT_TIME) {
                uint64_t base = shared->time_cycles;
                cycles = base + ((cycles - base) & shared->time_mask);
            }
            unsigned shift = shared->time_shift;
            uint64_t multiplier = shared->time_mult, whole = cycles >> shift;
            *time_ns += shared->time_offset + whole * multiplier +
                        ((cycles - (whole << shift)) * multiplier >> shift);
        }
    } while (__builtin_expect(shared->lock != lock, 0));
    return true;
}

#endif
