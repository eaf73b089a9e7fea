// touch_pages PAGES THREADS CHILDREN: each thread, and each child, touches that many fresh pages.
#include "support/workload.hpp"

#include <cstdlib>
#include <sys/wait.h>
#include <thread>
#include <unistd.h>

int main(int argc, char **argv)
{
    if (argc != 4)
        return 2;
    const size_t pages = std::strtoul(argv[1], nullptr, 10);
    for (long left = std::strtol(argv[3], nullptr, 10); left > 0; left--) {
        if (fork() == 0) {
            touch_fresh_pages(pages);
            _exit(0);
        }
        wait(nullptr);
    }
    for (long left = std::strtol(argv[2], nullptr, 10); left > 0; left--)
        std::thread(touch_fresh_pages, pages).join();
    return 0;
}
