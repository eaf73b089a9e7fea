#include "tool.h"

static const char *contents(int type)
{
    switch (PAPI_MH_CACHE_TYPE(type)) {
    case PAPI_MH_TYPE_DATA:
        return "Data";
    case PAPI_MH_TYPE_INST:
        return "Instruction";
    default:
        return "Unified";
    }
}

static void print_associativity(int ways)
{
    if (ways == SHRT_MAX)
        printf("  Associativity:       Full\n\n");
    else
        printf("  Associativity:     %6d\n\n", ways);
}

static void print_tlb(int level, const PAPI_mh_tlb_info_t *tlb)
{
    printf("L%d %s TLB:\n", level, contents(tlb->type));
    printf("  Page Size:         %6d KB\n", tlb->page_size / 1024);
    printf("  Number of Entries: %6d\n", tlb->num_entries);
    print_associativity(tlb->associativity);
}

static void print_cache(int level, const PAPI_mh_cache_info_t *cache)
{
    printf("L%d %s Cache:\n", level, contents(cache->type));
    printf("  Total size:        %6d KB\n", cache->size / 1024);
    printf("  Line size:         %6d B\n", cache->line_size);
    printf("  Number of Lines:   %6d\n", cache->num_lines);
    print_associativity(cache->associativity);
}

static int run(struct invocation *call)
{
    int status = start_papi(call, false);
    if (status)
        return status;
    const PAPI_mh_info_t *memory = &PAPI_get_hardware_info()->mem_hierarchy;
    puts("Memory Cache and TLB Hierarchy Information.");
    print_rule('-');
    puts("TLB Information.\n  These are the TLBs that the CPU describes; a guest may see none.\n"
         "  One that serves several page sizes is listed with its smallest.\n");
    for (int level = 0; level < memory->levels; level++)
        for (int i = 0; i < PAPI_MH_MAX_LEVELS && memory->level[level].tlb[i].type; i++)
            print_tlb(level + 1, &memory->level[level].tlb[i]);
    puts("\nCache Information.\n");
    for (int level = 0; level < memory->levels; level++)
        for (int i = 0; i < PAPI_MH_MAX_LEVELS && memory->level[level].cache[i].type; i++)
            print_cache(level + 1, &memory->level[level].cache[i]);
    return EXIT_SUCCESS;
}

const struct command tool = {
    .name = "papi_mem_info",
    .summary = "Show the caches and TLBs",
    .run = run,
};
