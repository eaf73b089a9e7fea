/* Marks regions as a user's program would. Each call of "inner" is 1000 page faults. */
#include <papi.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PAGES = 1000, CALLS = 3 };

static void require(int result)
{
    if (result != PAPI_OK)
        exit(3);
}

static void fault(void)
{
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    volatile char *memory =
        mmap(NULL, PAGES * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    require(memory == MAP_FAILED);
    madvise((void *)memory, PAGES * page, MADV_NOHUGEPAGE);
    for (size_t i = 0; i < PAGES; i++)
        memory[i * page] = 1;
}

static void *work(void *unused)
{
    require(PAPI_hl_region_begin("solve \"A\\B\""));
    for (int call = 0; call < CALLS; call++) {
        require(PAPI_hl_region_begin("inner"));
        fault();
        require(PAPI_hl_region_end("inner"));
        if (call == 0)
            require(PAPI_hl_read("solve \"A\\B\""));
    }
    require(PAPI_hl_region_end("solve \"A\\B\""));
    require(PAPI_hl_stop());
    return unused;
}

int main(void)
{
    pthread_t thread;
    work(NULL);
    require(pthread_create(&thread, NULL, work, NULL));
    require(pthread_join(thread, NULL));
    require(PAPI_hl_region_begin("left open"));
    PAPI_shutdown();
    return chdir("/");
}
