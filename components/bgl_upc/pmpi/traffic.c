#include "traffic.h"

#include "wrap.h"

#include <engine/request.h>

_Thread_local int wrap_depth;

uint64_t traffic_bytes(int count, MPI_Datatype type)
{
    MPI_Count size = 0;
    if (count > 0)
        PMPI_Type_size_x(type, &size);
    return (uint64_t)count * (uint64_t)size;
}

int traffic_node(MPI_Comm comm, int rank)
{
    if (comm == MPI_COMM_WORLD || rank == MPI_PROC_NULL)
        return rank;
    int node = MPI_UNDEFINED;
    int is_inter = 0;
    MPI_Group peers;
    MPI_Group world;
    PMPI_Comm_test_inter(comm, &is_inter);
    if ((is_inter ? PMPI_Comm_remote_group : PMPI_Comm_group)(comm, &peers) != MPI_SUCCESS)
        return node;
    if (PMPI_Comm_group(MPI_COMM_WORLD, &world) == MPI_SUCCESS) {
        PMPI_Group_translate_ranks(peers, 1, &rank, world, &node);
        PMPI_Group_free(&world);
    }
    PMPI_Group_free(&peers);
    return node;
}

static void report(enum engine_request request, uint64_t bytes, int node)
{
    int nodes = 0;
    int self = 0;
    PMPI_Comm_size(MPI_COMM_WORLD, &nodes);
    PMPI_Comm_rank(MPI_COMM_WORLD, &self);
    engine_request(request, (uintptr_t)nodes, (uintptr_t)self, bytes, (uintptr_t)node);
}

void traffic_to_node(int node, uint64_t bytes)
{
    if (node != MPI_PROC_NULL)
        report(node == MPI_UNDEFINED ? REQUEST_UNMODELLED : REQUEST_MESSAGE, bytes, node);
}

void traffic_combine(uint64_t bytes)
{
    report(REQUEST_COMBINE, bytes, 0);
}
