/* An MPI program in which rank R touches 1000 (R + 1) fresh pages, inside the region "touch". */
#include <mpi.h>
#include <sys/mman.h>
#include <tally/tally.h>
#include <unistd.h>

int main(int argc, char **argv)
{
    int rank;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    size_t page = (size_t)getpagesize(), size = 1000 * (size_t)(rank + 1) * page;
    char *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (memory == MAP_FAILED)
        return 1;
    madvise(memory, size, MADV_NOHUGEPAGE);
    tally_region_begin("touch");
    for (size_t at = 0; at < size; at += page)
        ((volatile char *)memory)[at] = 1;
    tally_region_end("touch");
    return MPI_Finalize();
}
