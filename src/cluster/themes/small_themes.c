/* K-means gains more by halving a large theme than by setting a small one apart, so small themes end up in
 * whichever cluster is vaguest. The neighbour graph has no such bias, and shows them as close communities.
 * Most of those are parts of a larger theme, which is told by their sharing its words. */
#include "themes.h"

#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/vector.h"
#include "neighbour_graph.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FEWEST_ROWS = 8, ONE_ROW_IN = 200 };

static const float RESOLUTION = 14;

/* A community's cohesion is the share of its steps to other rows that stay within it. */
static const float LEAST_COHESION = 0.45F;

/* The most that its commonness and its cosine with its cluster may add up to, at the corpus's usual cohesion.
 * More cohesion adds to that. */
static const float USUAL_OVERLAP = 0.35F;

/* A community that is more than this of its cluster has one already. */
static const float MOST_OF_CLUSTER = 0.6F;

/* A theme with few rows has too few neighbours of its own, and the corpus's main subject supplies the rest.
 * So the communities below this commonness are looked at again by themselves, unless they are large. */
static const float OUTLYING_COMMONNESS = 0.7F;
enum { MOST_OUTLYING = 2000 };

typedef struct {
    const Matrix *terms;
    int32_t *labels;
    size_t k, max_k;
    Matrix sums;       /* [max_k][terms] */
    uint32_t *sizes;   /* [max_k] */
    uint32_t *shared;  /* [max_k]: a community's rows in each cluster */
    float *total;      /* [terms], of all rows */
    float square;      /* its squared length */
    float *own, *rest; /* [terms], scratch; the first is left as zeros */
} Clusters;

typedef struct {
    Grouping groups;  /* of the embedding's rows */
    float *cohesions; /* [groups.count] */
    float usual;      /* their mean over the rows */
} Communities;

static RowList members_of(const Communities *communities, size_t community) {
    const Grouping *groups = &communities->groups;
    return (RowList){group_size(groups, community), groups->members + groups->starts[community]};
}

/* `walk` is over rows[walk->rows] of the `all` rows, or over all of them if that is NULL. */
static Status communities_find(const Run *run, Arena *arena, const Matrix *walk, const uint32_t *rows,
                               size_t all, Communities *found) {
    int32_t *labels;
    size_t count;
    *found = (Communities){0};
    TRY(ALLOC(arena, labels, walk->rows));
    TRY(graph_communities(run, walk, RESOLUTION * (float)walk->rows / (float)all, labels, &count));
    TRY(group_by_label(arena, labels, walk->rows, count, &found->groups));
    TRY(ALLOC(arena, found->cohesions, count));
    for (size_t row = 0; row < walk->rows; row++) {
        Entries steps = sparse_entries(walk, row);
        float staying = 0, total = 0;
        for (size_t i = 0; i < steps.count; i++) {
            float chance = steps.indices[i] == row ? 0 : steps.values[i];
            staying += labels[steps.indices[i]] == labels[row] ? chance : 0;
            total += chance;
        }
        float share = total > 0 ? staying / total : 0;
        found->cohesions[labels[row]] += share / (float)group_size(&found->groups, (size_t)labels[row]);
        found->usual += share / (float)walk->rows;
    }
    for (size_t i = 0; rows && i < walk->rows; i++)
        found->groups.members[i] = rows[found->groups.members[i]];
    return STATUS_OK;
}

/* The dot product of the members' sum with `vector`. */
static float sum_dot(const Matrix *terms, RowList members, const float *vector) {
    float product = 0;
    for (size_t i = 0; i < members.count; i++)
        product += row_dot(terms, members.rows[i], vector);
    return product;
}

static float sum_squared_length(const Clusters *clusters, RowList members) {
    for (size_t i = 0; i < members.count; i++)
        row_add_scaled(clusters->terms, members.rows[i], 1, clusters->own);
    float square = sum_dot(clusters->terms, members, clusters->own);
    for (size_t i = 0; i < members.count; i++) {
        Entries entries = sparse_entries(clusters->terms, members.rows[i]);
        for (size_t entry = 0; entry < entries.count; entry++)
            clusters->own[entries.indices[entry]] = 0;
    }
    return square;
}

/* What the members have in common with all other rows, as a share of what those have with each other. */
static float commonness(const Clusters *clusters, RowList members) {
    float square = sum_squared_length(clusters, members),
          others = (float)(clusters->terms->rows - members.count);
    float across = sum_dot(clusters->terms, members, clusters->total) - square;
    float among = clusters->square - square - 2 * across - others;
    return among > 0 ? across * others / ((float)members.count * among) : INFINITY;
}

/* Of their terms with those of the rest of the cluster that has most of them. */
static float cosine_with_cluster(const Clusters *clusters, RowList members) {
    const Matrix *terms = clusters->terms;
    size_t host = 0;
    memset(clusters->shared, 0, clusters->k * sizeof *clusters->shared);
    for (size_t i = 0; i < members.count; i++) {
        size_t cluster = (size_t)clusters->labels[members.rows[i]];
        host = ++clusters->shared[cluster] > clusters->shared[host] ? cluster : host;
    }
    if ((float)clusters->shared[host] > MOST_OF_CLUSTER * (float)clusters->sizes[host])
        return INFINITY;
    float *rest = memcpy(clusters->rest, matrix_row(&clusters->sums, host), terms->columns * sizeof *rest);
    for (size_t i = 0; i < members.count; i++)
        if ((size_t)clusters->labels[members.rows[i]] == host)
            row_add_scaled(terms, members.rows[i], -1, rest);
    vector_normalize(rest, terms->columns);
    return sum_dot(terms, members, rest) / sqrtf(fmaxf(sum_squared_length(clusters, members), 1));
}

static void count_row(Clusters *clusters, size_t row, int sign) {
    row_add_scaled(clusters->terms, row, (float)sign, matrix_row(&clusters->sums, clusters->labels[row]));
    clusters->sizes[clusters->labels[row]] += (uint32_t)sign;
}

static Status separate_distinct(Arena *arena, Clusters *clusters, const Communities *communities,
                                float usual) {
    uint32_t *order;
    TRY(ALLOC(arena, order, communities->groups.count));
    TRY(sort_descending(communities->cohesions, communities->groups.count, order));
    for (size_t place = 0; place < communities->groups.count && clusters->k < clusters->max_k; place++) {
        RowList members = members_of(communities, order[place]);
        float cohesion = communities->cohesions[order[place]];
        if (cohesion < LEAST_COHESION ||
            members.count < max_size(FEWEST_ROWS, clusters->terms->rows / ONE_ROW_IN))
            continue;
        float room = USUAL_OVERLAP + cohesion - usual - commonness(clusters, members);
        if (room <= 0 || cosine_with_cluster(clusters, members) >= room)
            continue;
        for (size_t i = 0; i < members.count; i++) {
            count_row(clusters, members.rows[i], -1);
            clusters->labels[members.rows[i]] = (int32_t)clusters->k;
            count_row(clusters, members.rows[i], 1);
        }
        clusters->k++;
    }
    return STATUS_OK;
}

static Status clusters_measure(Arena *arena, Clusters *clusters) {
    const Matrix *terms = clusters->terms;
    TRY(matrix_create(arena, clusters->max_k, terms->columns, &clusters->sums));
    TRY(ALLOC(arena, clusters->sizes, clusters->max_k));
    TRY(ALLOC(arena, clusters->shared, clusters->max_k));
    TRY(ALLOC(arena, clusters->total, terms->columns));
    TRY(ALLOC(arena, clusters->own, terms->columns));
    TRY(ALLOC(arena, clusters->rest, terms->columns));
    for (size_t row = 0; row < terms->rows; row++) {
        count_row(clusters, row, 1);
        row_add_scaled(terms, row, 1, clusters->total);
    }
    clusters->square = vector_dot(clusters->total, clusters->total, terms->columns);
    return STATUS_OK;
}

static Status list_outlying(Arena *arena, const Clusters *clusters, const Communities *communities,
                            RowList *outlying) {
    TRY(ALLOC(arena, outlying->rows, clusters->terms->rows));
    for (size_t community = 0; community < communities->groups.count && outlying->count <= MOST_OUTLYING;
         community++) {
        RowList members = members_of(communities, community);
        if (commonness(clusters, members) >= OUTLYING_COMMONNESS)
            continue;
        memcpy(outlying->rows + outlying->count, members.rows, members.count * sizeof *members.rows);
        outlying->count += members.count;
    }
    qsort(outlying->rows, outlying->count, sizeof *outlying->rows, compare_uint32);
    return STATUS_OK;
}

Status small_themes_separate(const Run *run, const Embedding *embedding, size_t max_k, int32_t *labels,
                             size_t *k) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = embedding->walk.rows;
    Clusters clusters = {&embedding->terms, labels, *k, max_k};
    Communities first, second;
    RowList outlying = {0};
    TRY(clusters_measure(&scratch, &clusters));
    TRY(communities_find(run, &scratch, &embedding->walk, NULL, rows, &first));
    TRY(separate_distinct(&scratch, &clusters, &first, first.usual));
    TRY(list_outlying(&scratch, &clusters, &first, &outlying));
    if (outlying.count > FEWEST_ROWS && outlying.count <= MOST_OUTLYING) {
        Matrix walk;
        TRY(embedding_graph_among(run, &scratch, embedding, outlying, &walk));
        TRY(communities_find(run, &scratch, &walk, outlying.rows, rows, &second));
        TRY(separate_distinct(&scratch, &clusters, &second, first.usual));
    }
    *k = clusters.k;
    return STATUS_OK;
}
