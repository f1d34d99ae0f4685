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

static const float RESOLUTION = 14;

/* A community's cohesion is the share of its steps to other rows that stay within it. */
static const float LEAST_COHESION = 0.45F;

/* How much it may have in common with the other rows at the corpus's usual cohesion. More cohesion adds to
 * that. */
static const float USUAL_OVERLAP = 0.35F;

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

/* Fills cohesions[groups->count], and returns their mean over the rows. */
static float measure_cohesions(const Matrix *walk, const int32_t *communities, const Grouping *groups,
                               float *cohesions) {
    float total = 0;
    for (size_t row = 0; row < walk->rows; row++) {
        Entries steps = sparse_entries(walk, row);
        float staying = 0, all = 0;
        for (size_t i = 0; i < steps.count; i++) {
            float chance = steps.indices[i] == row ? 0 : steps.values[i];
            staying += communities[steps.indices[i]] == communities[row] ? chance : 0;
            all += chance;
        }
        float share = all > 0 ? staying / all : 0;
        cohesions[communities[row]] += share / (float)group_size(groups, (size_t)communities[row]);
        total += share;
    }
    return total / (float)walk->rows;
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

/* The overlap has two parts: the cosine of its words with the rest of its cluster's, and what its rows have in
 * common with all the others, as a share of what those have with each other. */
static bool is_distinct(const Clusters *clusters, RowList members, float most_overlap) {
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
    vector_normalize(rest, width);
    float cosine = vector_dot(own, rest, width) / fmaxf(sqrtf(vector_dot(own, own, width)), 1);
    memcpy(rest, clusters->total, width * sizeof *rest);
    vector_add_scaled(rest, -1, own, width);
    float others = (float)(terms->rows - members.count);
    float common = vector_dot(own, rest, width) / (float)members.count;
    float usual = (vector_dot(rest, rest, width) - others) / others;
    return usual > 0 && cosine + common / usual < most_overlap;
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
    float usual = measure_cohesions(&embedding->walk, communities, &groups, cohesions);
    TRY(sort_descending(cohesions, count, order));
    TRY(clusters_create(&scratch, &embedding->terms, labels, *k, &clusters));
    for (size_t i = 0; i < count && cohesions[order[i]] >= LEAST_COHESION && *k < max_k; i++) {
        RowList members = {group_size(&groups, order[i]), groups.members + groups.starts[order[i]]};
        if (members.count >= max_size(FEWEST_ROWS, rows / ONE_ROW_IN) &&
            is_distinct(&clusters, members, USUAL_OVERLAP + cohesions[order[i]] - usual))
            set_apart(&clusters, members, (*k)++);
    }
    return STATUS_OK;
}
