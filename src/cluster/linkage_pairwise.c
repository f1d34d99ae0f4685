/* Average and complete linkage, which need the distances between all clusters.
 *
 * The usual triangular matrix spends its time on column updates, each of which misses the cache. Here only a
 * cluster that has been visited has a row of distances, and merges go into a log. A row catches up with the
 * log when it is next used, while it is in cache, and a leaf's row is computed from the points when first
 * needed. At most half of the leaves can head a merged cluster at once; in practice far fewer do.
 */
#include "linkage.h"

#include <math.h>

typedef struct {
    uint32_t kept, dropped;
    float kept_share, dropped_share;
} Logged;

typedef struct {
    float *distances; /* by cluster; infinite for itself and for those merged away. NULL until needed. */
    size_t replayed;
    bool merged; /* otherwise the row can be computed again */
} Row;

/* Clusters are numbered as the index's points are. */
typedef struct {
    const Run *run;
    Arena *arena;
    const Leaves *leaves;
    PointIndex index;
    PointSearch *search;
    double *sizes;
    size_t width;
    Row *rows;
    Logged *log;
    size_t logged;
    float **spare;
    size_t spare_count, allocated;
} Table;

static size_t row_limit(size_t leaves) {
    return leaves / 2 + 4;
}

size_t pairwise_memory(size_t leaves) {
    return row_limit(leaves) * round_up_to_lanes(leaves) * sizeof(float);
}

static void release_row(Table *table, Row *row) {
    table->spare[table->spare_count++] = row->distances;
    *row = (Row){0};
}

/* At the limit, a leaf other than `pinned` gives its row up; there are too few merged clusters for none to.
 */
static Status take_row(Table *table, const Row *pinned, Row *row) {
    if (table->spare_count == 0 && table->allocated < row_limit(table->index.count)) {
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

KERNEL_INLINE float combine(bool average, Logged merge, float to_kept, float to_dropped) {
    if (average)
        return merge.kept_share * to_kept + merge.dropped_share * to_dropped;
    return to_kept > to_dropped ? to_kept : to_dropped;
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
    bool average = table->leaves->linkage == LINKAGE_AVERAGE;
    float *distances = row->distances;
    for (const Logged *merge = table->log + row->replayed; merge < table->log + table->logged; merge++) {
        distances[merge->kept] = combine(average, *merge, distances[merge->kept], distances[merge->dropped]);
        distances[merge->dropped] = INFINITY;
    }
    row->replayed = table->logged;
    return STATUS_OK;
}

static Status improve(void *clusters, uint32_t cluster, Partner *best) {
    Table *table = clusters;
    TRY(catch_up(table, cluster, NULL));
    partner_improve(table->rows[cluster].distances, table->index.count, best);
    return STATUS_OK;
}

KERNEL static Status merge(void *clusters, uint32_t kept, uint32_t dropped, double cost, double *height) {
    Table *table = clusters;
    Row *row = &table->rows[kept];
    TRY(catch_up(table, kept, NULL));
    TRY(catch_up(table, dropped, row));
    double size = table->sizes[kept] + table->sizes[dropped];
    Logged logged = {kept, dropped, (float)(table->sizes[kept] / size),
                     (float)(table->sizes[dropped] / size)};
    bool average = table->leaves->linkage == LINKAGE_AVERAGE;
    float *distances = row->distances;
    const float *others = table->rows[dropped].distances;
    for (size_t i = 0; i < table->width; i++)
        distances[i] = combine(average, logged, distances[i], others[i]);
    table->log[table->logged++] = logged;
    *row = (Row){distances, table->logged, true};
    release_row(table, &table->rows[dropped]);
    *height = cost;
    return STATUS_OK;
}

Status link_pairwise(const Run *run, const Leaves *leaves, double *sizes, Edge *edges) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t count = leaves->points->rows;
    Table table = {.run = run, .arena = &scratch, .leaves = leaves, .width = round_up_to_lanes(count)};
    TRY(point_index_build(run, &scratch, leaves->points, NULL, count, &table.index));
    TRY(point_searches_create(&(Run){0}, &scratch, &table.index, &table.search));
    TRY(ALLOC(&scratch, table.sizes, count));
    TRY(ALLOC(&scratch, table.rows, count));
    TRY(ALLOC(&scratch, table.log, count));
    TRY(ALLOC(&scratch, table.spare, row_limit(count)));
    const uint32_t *rows = table.index.rows;
    for (size_t point = 0; point < count; point++)
        table.sizes[point] = sizes[rows[point]];
    TRY(agglomerate(run, &(Agglomeration){&table, count, table.sizes, improve, merge}, edges));
    for (Edge *edge = edges; edge + 1 < edges + count; edge++)
        *edge = (Edge){rows[edge->from], rows[edge->to], edge->length};
    return STATUS_OK;
}
