/* K-means gains more by halving a large theme than by setting a small one apart, so small themes end up in
 * whichever cluster is vaguest. The neighbour graph has no such bias, and shows them as close communities.
 * Most of those are parts of a larger theme, which is told by their sharing its words. */
#include "themes.h"

#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/vector.h"
#include "neighbour_graph.h"

#include <math.h>
#include <string.h>

enum { FEWEST_ROWS = 8, ONE_ROW_IN = 200 };

static const float RESOLUTION = 16;

/* The share of a theme's steps to other rows that stay within it. */
static const float LEAST_COHESION = 0.35F;

/* The cosine of its words with the rest of its cluster's. */
static const float MOST_COSINE = 0.15F;

/* How much its rows have in common with all the others, beside what those have with each other. */
static const float MOST_COMMONNESS = 0.5F;

/* A community that is more than this of its cluster has one already. */
static const float MOST_OF_CLUSTER = 0.6F;

typedef struct {
    const Matrix *terms;
    int32_t *labels;
    Matrix sums;      /* [k][terms], less the small themes found so far */
    uint32_t *sizes;  /* [k], likewise */
    uint32_t *shared; /* [k]: a community's rows in each cluster */
    float *total;     /* [terms], of all rows */
    float *own, *rest; /* [terms], scratch */
} Clusters;

static float cohesion(const Matrix *walk, const int32_t *communities, RowList members) {
    float staying = 0, all = 0;
    for (size_t i = 0; i < members.count; i++) {
        uint32_t row = members.rows[i];
        Entries steps = sparse_entries(walk, row);
        for (size_t step = 0; step < steps.count; step++) {
            float chance = steps.indices[step] == row ? 0 : steps.values[step];
            staying += communities[steps.indices[step]] == communities[row] ? chance : 0;
            all += chance;
        }
    }
    return all > 0 ? staying / all : 0;
}

static size_t host_of(const Clusters *clusters, RowList members) {
    size_t host = 0;
    memset(clusters->shared, 0, clusters->sums.rows * sizeof *clusters->shared);
    for (size_t i = 0; i < members.count; i++) {
        size_t cluster = (size_t)clusters->labels[members.rows[i]];
        host = ++clusters->shared[cluster] > clusters->shared[host] ? cluster : host;
    }
    return host;
}

static bool is_distinct(const Clusters *clusters, RowList members) {
    const Matrix *terms = clusters->terms;
    size_t host = host_of(clusters, members), width = terms->columns;
    if ((float)clusters->shared[host] > MOST_OF_CLUSTER * (float)clusters->sizes[host])
        return false;
    float *own = memset(clusters->own, 0, width * sizeof *own);
    float *rest = memcpy(clusters->rest, matrix_row(&clusters->sums, host), width * sizeof *rest);
    for (size_t i = 0; i < members.count; i++) {
        row_add_scaled(terms, members.rows[i], 1, own);
        if ((size_t)clusters->labels[members.rows[i]] == host)
            row_add_scaled(terms, members.rows[i], -1, rest);
    }
    float lengths = sqrtf(vector_dot(own, own, width) * vector_dot(rest, rest, width));
    if (vector_dot(own, rest, width) >= MOST_COSINE * lengths)
        return false;
    memcpy(rest, clusters->total, width * sizeof *rest);
    vector_add_scaled(rest, -1, own, width);
    float others = (float)(terms->rows - members.count);
    return vector_dot(own, rest, width) / (float)members.count <
           MOST_COMMONNESS * (vector_dot(rest, rest, width) - others) / others;
}

static void set_apart(Clusters *clusters, RowList members, size_t label) {
    for (size_t i = 0; i < members.count; i++) {
        int32_t *cluster = &clusters->labels[members.rows[i]];
        row_add_scaled(clusters->terms, members.rows[i], -1, matrix_row(&clusters->sums, *cluster));
        clusters->sizes[*cluster]--;
        *cluster = (int32_t)label;
    }
}

static Status clusters_create(Arena *arena, const Matrix *terms, int32_t *labels, size_t k,
                              Clusters *clusters) {
    *clusters = (Clusters){terms, labels};
    TRY(matrix_create(arena, k, terms->columns, &clusters->sums));
    TRY(ALLOC(arena, clusters->sizes, k));
    TRY(ALLOC(arena, clusters->shared, k));
    TRY(ALLOC(arena, clusters->total, terms->columns));
    TRY(ALLOC(arena, clusters->own, terms->columns));
    TRY(ALLOC(arena, clusters->rest, terms->columns));
    for (size_t row = 0; row < terms->rows; row++) {
        row_add_scaled(terms, row, 1, matrix_row(&clusters->sums, labels[row]));
        row_add_scaled(terms, row, 1, clusters->total);
        clusters->sizes[labels[row]]++;
    }
    return STATUS_OK;
}

static RowList members_of(const Grouping *groups, size_t group) {
    return (RowList){group_size(groups, group), groups->members + groups->starts[group]};
}

Status small_themes_separate(const Run *run, const Embedding *embedding, size_t max_k, int32_t *labels,
                             size_t *k) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = embedding->walk.rows, count;
    Clusters clusters;
    Grouping groups;
    int32_t *communities;
    uint32_t *order;
    float *cohesions;
    TRY(ALLOC(&scratch, communities, rows));
    TRY(graph_communities(run, &embedding->walk, RESOLUTION, communities, &count));
    TRY(group_by_label(&scratch, communities, rows, count, &groups));
    TRY(ALLOC(&scratch, cohesions, count));
    TRY(ALLOC(&scratch, order, count));
    for (size_t community = 0; community < count; community++)
        if (group_size(&groups, community) >= max_size(FEWEST_ROWS, rows / ONE_ROW_IN))
            cohesions[community] = cohesion(&embedding->walk, communities, members_of(&groups, community));
    TRY(sort_descending(cohesions, count, order));
    TRY(clusters_create(&scratch, &embedding->terms, labels, *k, &clusters));
    for (size_t i = 0; i < count && cohesions[order[i]] >= LEAST_COHESION && *k < max_k; i++)
        if (is_distinct(&clusters, members_of(&groups, order[i])))
            set_apart(&clusters, members_of(&groups, order[i]), (*k)++);
    return STATUS_OK;
}
