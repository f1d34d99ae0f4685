/* The Louvain method (Blondel and others, 2008). Nodes join the neighbouring community that raises modularity
 * most, and the communities are then the nodes of a smaller graph. */
#include "neighbour_graph.h"

#include "kindred/base/sort.h"

enum { MOST_PASSES = 5, SETTLED_ONE_IN = 50 };

/* The flow from some nodes into each community that they touch. */
typedef struct {
    float *flows;      /* [nodes]; zero where untouched */
    uint32_t *touched; /* [nodes + 1] */
    size_t count;
} Tally;

static void tally_node(Tally *tally, const Matrix *graph, size_t node, const int32_t *labels) {
    Entries edges = sparse_entries(graph, node);
    size_t count = tally->count;
    for (size_t i = 0; i < edges.count; i++) {
        if (edges.indices[i] == node || edges.values[i] == 0)
            continue;
        uint32_t community = tally->touched[count] = (uint32_t)labels[edges.indices[i]];
        count += tally->flows[community] == 0;
        tally->flows[community] += edges.values[i];
    }
    tally->count = count;
}

/* A node's mass is its rows, and a community's `price` is the flow that each pair of rows must bring. */
static size_t move_nodes(const Matrix *graph, const float *masses, float price, Tally *tally, float *totals,
                         int32_t *labels) {
    size_t moved = 0;
    for (size_t node = 0; node < graph->rows; node++) {
        int32_t best = labels[node];
        tally_node(tally, graph, node, labels);
        totals[best] -= masses[node];
        float most = tally->flows[best] - price * masses[node] * totals[best];
        while (tally->count > 0) {
            uint32_t community = tally->touched[--tally->count];
            float gain = tally->flows[community] - price * masses[node] * totals[community];
            best = gain > most ? (int32_t)community : best;
            most = gain > most ? gain : most;
            tally->flows[community] = 0;
        }
        totals[best] += masses[node];
        moved += best != labels[node];
        labels[node] = best;
    }
    return moved;
}

static Status contract(Arena *arena, const Matrix *graph, const int32_t *labels, size_t count, Tally *tally,
                       Matrix *smaller) {
    Grouping groups;
    size_t room = count * count < matrix_stored(graph) ? count * count : matrix_stored(graph);
    TRY(group_by_label(arena, labels, graph->rows, count, &groups));
    TRY(matrix_create_sparse(arena, count, count, room, smaller));
    for (size_t community = 0, end = 0; community < count; smaller->starts[++community] = end) {
        for (size_t i = groups.starts[community]; i < groups.starts[community + 1]; i++)
            tally_node(tally, graph, groups.members[i], labels);
        for (; tally->count > 0; end++) {
            uint32_t other = smaller->indices[end] = tally->touched[--tally->count];
            smaller->values[end] = tally->flows[other];
            tally->flows[other] = 0;
        }
    }
    return STATUS_OK;
}

static Status find_level(const Run *run, const Matrix *graph, const float *masses, float price,
                         int32_t *labels, size_t *count) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t nodes = graph->rows, moved = nodes;
    Tally tally = {0};
    float *totals;
    int32_t *numbers;
    TRY(ALLOC(&scratch, tally.flows, nodes));
    TRY(ALLOC(&scratch, tally.touched, nodes + 1));
    TRY(ALLOC(&scratch, numbers, nodes));
    TRY(COPY(&scratch, totals, masses, nodes));
    for (size_t node = 0; node < nodes; node++)
        labels[node] = (int32_t)node;
    for (size_t pass = 0; pass < MOST_PASSES && moved > nodes / SETTLED_ONE_IN; pass++) {
        TRY(run_check(run));
        moved = move_nodes(graph, masses, price, &tally, totals, labels);
    }
    *count = 0;
    for (size_t community = 0; community < nodes; community++)
        if (totals[community] > 0) {
            totals[*count] = totals[community];
            numbers[community] = (int32_t)(*count)++;
        }
    for (size_t node = 0; node < nodes; node++)
        labels[node] = numbers[labels[node]];
    if (*count == nodes)
        return STATUS_OK;
    Matrix smaller;
    TRY(contract(&scratch, graph, labels, *count, &tally, &smaller));
    TRY(find_level(run, &smaller, totals, price, numbers, count));
    for (size_t node = 0; node < nodes; node++)
        labels[node] = numbers[labels[node]];
    return STATUS_OK;
}

Status graph_communities(const Run *run, const Matrix *walk, float resolution, int32_t *labels,
                         size_t *count) {
    SCOPED(arena_free) Arena scratch = {0};
    float *masses;
    TRY(ALLOC(&scratch, masses, walk->rows));
    for (size_t row = 0; row < walk->rows; row++)
        masses[row] = 1;
    return find_level(run, walk, masses, resolution / (float)walk->rows, labels, count);
}
