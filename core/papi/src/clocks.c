#include "library.h"

#include <time.h>

static long long nanoseconds(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return now.tv_sec * 1000000000LL + now.tv_nsec;
}

static long long cycles(clockid_t clock)
{
    const PAPI_hw_info_t *hardware = PAPI_get_hardware_info();
    long long mhz = hardware ? hardware->cpu_max_mhz : 0, ns = nanoseconds(clock);
    return ns / 1000 * mhz + ns % 1000 * mhz / 1000;
}

/* Unix time, as in PAPI: tracers compare it between nodes. */
long long PAPI_get_real_nsec(void)
{
    return nanoseconds(CLOCK_REALTIME);
}

long long PAPI_get_real_usec(void)
{
    return nanoseconds(CLOCK_REALTIME) / 1000;
}

long long PAPI_get_real_cyc(void)
{
#if defined(__x86_64__)
    return (long long)__builtin_ia32_rdtsc();
#else
    return cycles(CLOCK_MONOTONIC);
#endif
}

long long PAPI_get_virt_nsec(void)
{
    return nanoseconds(CLOCK_THREAD_CPUTIME_ID);
}

long long PAPI_get_virt_usec(void)
{
    return nanoseconds(CLOCK_THREAD_CPUTIME_ID) / 1000;
}

long long PAPI_get_virt_cyc(void)
{
    return cycles(CLOCK_THREAD_CPUTIME_ID);
}
