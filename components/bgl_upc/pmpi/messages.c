/* Point-to-point calls. Each send is one message on the torus. */
#include "traffic.h"
#include "wrap.h"

#include <engine/request.h>
#include <pthread.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

#define SEND_PARAMETERS                                                                            \
    const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm
#define SEND_ARGUMENTS buffer, count, type, to, tag, comm
#define SEND traffic_to_node(traffic_node(comm, to), traffic_bytes(count, type))

WRAP_BOTH(Send, Isend, (SEND_PARAMETERS), (SEND_ARGUMENTS), SEND);
WRAP_BOTH(Bsend, Ibsend, (SEND_PARAMETERS), (SEND_ARGUMENTS), SEND);
WRAP_BOTH(Rsend, Irsend, (SEND_PARAMETERS), (SEND_ARGUMENTS), SEND);
WRAP_BOTH(Ssend, Issend, (SEND_PARAMETERS), (SEND_ARGUMENTS), SEND);
WRAP(Sendrecv,
     (const void *buffer, int count, MPI_Datatype type, int to, int tag, void *in, int in_count,
      MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm, MPI_Status *status),
     (buffer, count, type, to, tag, in, in_count, in_type, from, in_tag, comm, status), SEND);
WRAP(Sendrecv_replace,
     (void *buffer, int count, MPI_Datatype type, int to, int tag, int from, int in_tag,
      MPI_Comm comm, MPI_Status *status),
     (buffer, count, type, to, tag, from, in_tag, comm, status), SEND);

/* ---- Persistent sends, which count at each start ---- */

struct persistent {
    MPI_Request request; /* first, so that a request's address is a key */
    int node;
    uint64_t bytes;
};

static void *persistents;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static int compare(const void *one, const void *other)
{
    return memcmp(one, other, sizeof(MPI_Request));
}

static struct persistent *find(const MPI_Request *request)
{
    struct persistent **found = (struct persistent **)tfind(request, &persistents, compare);
    return found ? *found : NULL;
}

static void forget(const MPI_Request *request)
{
    pthread_mutex_lock(&lock);
    struct persistent *persistent = find(request);
    tdelete(request, &persistents, compare);
    pthread_mutex_unlock(&lock);
    free(persistent);
}

static void remember(struct persistent send)
{
    struct persistent *persistent = malloc(sizeof *persistent);
    if (persistent)
        *persistent = send;
    pthread_mutex_lock(&lock);
    if (!persistent || !tsearch(persistent, &persistents, compare)) {
        free(persistent);
        engine_request(REQUEST_UNMODELLED, 0, 0, 0, 0);
    }
    pthread_mutex_unlock(&lock);
}

static void start(int count, const MPI_Request *requests)
{
    pthread_mutex_lock(&lock);
    for (int i = 0; i < count; i++) {
        const struct persistent *persistent = find(&requests[i]);
        if (persistent)
            traffic_to_node(persistent->node, persistent->bytes);
    }
    pthread_mutex_unlock(&lock);
}

#define WRAP_PERSISTENT(name)                                                                      \
    WRAP(name, (SEND_PARAMETERS, MPI_Request * request), (SEND_ARGUMENTS, request),                \
         remember(                                                                                 \
             (struct persistent){*request, traffic_node(comm, to), traffic_bytes(count, type)}))

WRAP_PERSISTENT(Send_init);
WRAP_PERSISTENT(Bsend_init);
WRAP_PERSISTENT(Rsend_init);
WRAP_PERSISTENT(Ssend_init);
WRAP(Start, (MPI_Request * request), (request), start(1, request));
WRAP(Startall, (int count, MPI_Request requests[]), (count, requests), start(count, requests));

/* The call clears the handle, so it is forgotten first. */
WRAP(Request_free, (MPI_Request * request), ((request ? forget(request) : (void)0, request)),
     (void)0);
