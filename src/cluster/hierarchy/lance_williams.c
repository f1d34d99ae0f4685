/* Linkage from the distances between all clusters: average, complete, and Ward's on wide rows.
 *
 * The usual triangular matrix spends its time on column updates, each of which misses the cache. Here only a
 * cluster that has been visited has a row of distances, and merges go into a log. A row catches up with the
 * log when it is next used, while it is in cache, and a leaf's row is computed from the points when first
 * needed. At most half of the leaves can head a merged cluster at once; in practice far fewer do.
 * Wide leaves get all their rows at the start, from a distance matrix. */
#include "kindred/base/parallel.h"
#include "kindred/linalg/distance_matrix.h"
#include "linkage.h"

#include <math.h>

typedef struct {
    uint32_t kept, dropped;
    float kept_size, dropped_size, cost;
} Logged;

typedef struct {
    float *distances; /* by cluster; infinite for itself and for those merged away. NULL until needed. */
    size_t replayed;
    bool merged; /* otherwise the row can be computed again */
} Row;

/* Clusters are numbered as the index's points are, if there is one. Ward's distances are its costs. */
typedef struct {
    const Run *run;
    Arena *arena;
    const Leaves *leaves;
    PointIndex index;
    PointSearch *search;
    double *sizes;
    size_t count, width;
    Row *rows;
    Logged *log;
    size_t logged;
    float **spare;
    size_t spare_count, allocated;
} Table;

static size_t row_limit(size_t leaves) {
    return leaves / 2 + 4;
}

size_t lance_williams_memory(size_t leaves) {
    return row_limit(leaves) * round_up_to_lanes(leaves) * sizeof(float);
}

static void release_row(Table *table, Row *row) {
    table->spare[table->spare_count++] = row->distances;
    *row = (Row){0};
}

/* At the limit, a leaf other than `pinned` gives its row up. Merged clusters never hold them all. */
static Status take_row(Table *table, const Row *pinned, Row *row) {
    if (table->spare_count == 0 && table->allocated < row_limit(table->count)) {
        table->allocated++;
        return ALLOC(table->arena, row->distances, table->width);
    }
    for (Row *other = table->rows; table->spare_count == 0; other++)
        if (other->distances && !other->merged && other != pinned)
            release_row(table, other);
    row->distances = table->spare[--table->spare_count];
    return STATUS_OK;
}

KERNEL static void unsquare(float *distances, size_t count, bool cosine) {
    for (size_t i = 0; i < count; i++)
        distances[i] = cosine ? distances[i] / 2 : sqrtf(distances[i]);
}

/* Lance and Williams: from a cluster of `size` to the one that `merge` made. */
KERNEL_INLINE float combine(Linkage linkage, Logged merge, float size, float to_kept, float to_dropped) {
    float a = merge.kept_size, b = merge.dropped_size;
    if (linkage == LINKAGE_COMPLETE)
        return to_kept > to_dropped ? to_kept : to_dropped;
    if (linkage == LINKAGE_AVERAGE)
        return isinf(to_kept + to_dropped) ? INFINITY : to_kept + b / (a + b) * (to_dropped - to_kept);
    float share = 1 / (a + b + size);
    float cost = (a + size) * share * to_kept + (b + size) * share * to_dropped - size * share * merge.cost;
    return cost > 0 ? cost : 0;
}

KERNEL static Status catch_up(Table *table, uint32_t cluster, const Row *pinned) {
    Row *row = &table->rows[cluster];
    if (!row->distances) {
        TRY(take_row(table, pinned, row));
        TRY(point_search_all(table->run, table->search, table->leaves->points, table->index.rows[cluster],
                             row->distances));
        unsquare(row->distances, table->width, table->leaves->cosine);
        row->distances[cluster] = INFINITY;
    }
    Linkage linkage = table->leaves->linkage;
    float *distances = row->distances;
    float size = (float)table->sizes[cluster];
    for (const Logged *merge = table->log + row->replayed; merge < table->log + table->logged; merge++) {
        distances[merge->kept] =
            combine(linkage, *merge, size, distances[merge->kept], distances[merge->dropped]);
        distances[merge->dropped] = INFINITY;
    }
    row->replayed = table->logged;
    return STATUS_OK;
}

static Status improve(void *clusters, uint32_t cluster, Partner *best) {
    Table *table = clusters;
    TRY(catch_up(table, cluster, NULL));
    partner_improve(table->rows[cluster].distances, table->count, best);
    return STATUS_OK;
}

KERNEL static Status merge(void *clusters, uint32_t kept, uint32_t dropped, double cost, double *height) {
    Table *table = clusters;
    Row *row = &table->rows[kept];
    TRY(catch_up(table, kept, NULL));
    TRY(catch_up(table, dropped, row));
    const double *sizes = table->sizes;
    Logged logged = {kept, dropped, (float)sizes[kept], (float)sizes[dropped], (float)cost};
    Linkage linkage = table->leaves->linkage;
    float *distances = row->distances;
    const float *others = table->rows[dropped].distances;
    for (size_t i = 0; i < table->count; i++)
        distances[i] = combine(linkage, logged, (float)sizes[i], distances[i], others[i]);
    table->log[table->logged++] = logged;
    *row = (Row){distances, table->logged, true};
    release_row(table, &table->rows[dropped]);
    *height = linkage == LINKAGE_WARD ? sqrt(2 * cost) : cost;
    return STATUS_OK;
}

KERNEL static Status start_rows(void *context, Chunk chunk) {
    const Table *table = context;
    const double *sizes = table->sizes;
    for (size_t leaf = chunk.begin; leaf < chunk.end; leaf++) {
        float *distances = table->rows[leaf].distances, size = (float)sizes[leaf];
        if (table->leaves->linkage != LINKAGE_WARD)
            unsquare(distances, table->count, table->leaves->cosine);
        else
            for (size_t other = 0, count = table->count; other < count; other++)
                distances[other] *= size * (float)sizes[other] / (size + (float)sizes[other]);
    }
    return STATUS_OK;
}

static Status link_by_table(const Run *run, Table *table, Edge *edges) {
    Matrix pairs;
    Run measuring = run_stage(run, NULL, 0, 0.7), merging = run_stage(run, NULL, 0.7, 1);
    TRY(distance_matrix_create(&measuring, table->arena, table->leaves->points, &pairs));
    for (size_t leaf = 0; leaf < table->count; leaf++)
        table->rows[leaf].distances = matrix_row(&pairs, leaf);
    TRY(parallel_for(run, table->count, 256, start_rows, table));
    return nn_chain(&merging, &(Agglomeration){table, table->count, table->sizes, improve, merge}, edges);
}

Status link_lance_williams(const Run *run, const Leaves *leaves, double *sizes, Edge *edges) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t count = leaves->points->rows;
    Table table = {run, &scratch, leaves, .sizes = sizes, .count = count, .width = round_up_to_lanes(count)};
    TRY(ALLOC(&scratch, table.rows, count));
    TRY(ALLOC(&scratch, table.log, count));
    TRY(ALLOC(&scratch, table.spare, count));
    if (leaves->by_table)
        return link_by_table(run, &table, edges);
    TRY(point_index_build(run, &scratch, leaves->points, NULL, count, &table.index));
    TRY(point_searches_create(&(Run){0}, &scratch, &table.index, &table.search));
    TRY(ALLOC(&scratch, table.sizes, count));
    for (size_t point = 0; point < count; point++)
        table.sizes[point] = sizes[table.index.rows[point]];
    TRY(nn_chain(run, &(Agglomeration){&table, count, table.sizes, improve, merge}, edges));
    edges_rename(edges, count - 1, table.index.rows);
    return STATUS_OK;
}
