#include "support/workload.hpp"

#include <filesystem>
#include <stdexcept>
#include <sys/mman.h>
#include <unistd.h>

// A sanitizer would fault its own shadow pages in.
__attribute__((no_sanitize("address", "thread", "undefined"))) void touch_fresh_pages(size_t count)
{
    static const size_t page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    const size_t size = (count + 1) * page;
    void *memory = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        throw std::runtime_error("cannot map pages");
    madvise(memory, size, MADV_NOHUGEPAGE);
    for (size_t index = 0; index < count; index++)
        static_cast<volatile char *>(memory)[index * page] = 1;
    munmap(memory, size);
}

size_t open_descriptors()
{
    std::filesystem::directory_iterator entries("/proc/self/fd");
    return static_cast<size_t>(std::distance(begin(entries), end(entries)));
}
