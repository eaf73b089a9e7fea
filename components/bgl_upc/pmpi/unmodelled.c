/* Calls that move data but have no model. They leave a gap in the network's events, so that a count
 * is never too low in silence.
 *
 * Their arguments are only passed on. On x86-64 each is one word, and none has more than 13, so one
 * prototype serves for all. */
#include "wrap.h"

#include <engine/request.h>

#define WORDS                                                                                      \
    (long a, long b, long c, long d, long e, long f, long g, long h, long i, long j, long k,       \
     long l, long m)
#define UNMODELLED(name)                                                                           \
    int PMPI_##name WORDS;                                                                         \
    WRAP(name, WORDS, (a, b, c, d, e, f, g, h, i, j, k, l, m),                                     \
         engine_request(REQUEST_UNMODELLED, 0, 0, 0, 0))

UNMODELLED(Put);
UNMODELLED(Get);
UNMODELLED(Accumulate);
UNMODELLED(Get_accumulate);
UNMODELLED(Rput);
UNMODELLED(Rget);
UNMODELLED(Raccumulate);
UNMODELLED(Rget_accumulate);
UNMODELLED(Fetch_and_op);
UNMODELLED(Compare_and_swap);
UNMODELLED(Alltoallw);
UNMODELLED(Ialltoallw);
UNMODELLED(Neighbor_allgather);
UNMODELLED(Neighbor_allgatherv);
UNMODELLED(Neighbor_alltoall);
UNMODELLED(Neighbor_alltoallv);
UNMODELLED(Neighbor_alltoallw);
UNMODELLED(Ineighbor_allgather);
UNMODELLED(Ineighbor_allgatherv);
UNMODELLED(Ineighbor_alltoall);
UNMODELLED(Ineighbor_alltoallv);
UNMODELLED(Ineighbor_alltoallw);
