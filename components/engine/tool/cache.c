/* SPDX-License-Identifier: GPL-2.0-or-later */
#include "cache.h"

#include <pub_tool_aspacemgr.h>
#include <pub_tool_vki.h>

static SizeT mapped_size(const struct cache *cache)
{
    return VG_PGROUNDUP(cache->sets * cache->ways * sizeof *cache->tags);
}

/* Fresh pages, so that a large cache costs only the sets that are used. */
struct cache cache_create(ULong sets, ULong ways)
{
    struct cache cache = {NULL, sets, ways};
    if (!sets)
        return cache;
    cache.tags = VG_(am_shadow_alloc)(mapped_size(&cache));
    if (!cache.tags)
        VG_(out_of_memory_NORETURN)("tally.cache", mapped_size(&cache));
    return cache;
}

void cache_destroy(struct cache *cache)
{
    if (cache->tags)
        VG_(am_munmap_valgrind)((Addr)cache->tags, mapped_size(cache));
    cache->tags = NULL;
}
