#include "kindred/metrics/cohesion.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/prefetch.h"
#include "kindred/linalg/vector.h"

#include <math.h>

/* A cluster's sample of pairs grows with the square of its size, between these. */
enum { LEAST_PAIRS = 200, MOST_PAIRS = 3000 };

/* Members are alike if only one pair in this many of a member and an outsider is more so. */
enum { CHANCE_ONE_IN = 20 };

enum { ROWS_A_CHUNK = 4096 };

typedef struct {
    const Matrix *rows;
    const float *idf;
    float *lengths;
    float *weights;  /* [threads][columns] */
    Grouping groups; /* the clusters, then the unassigned, then the rows of zeros */
    double *cohesions;
} Pairing;

/* A term counts once in a text, however often it is used. `weights` is [columns] of zeros, and is left so. */
static float dot(const Pairing *job, size_t first, size_t second, float *weights) {
    if (!matrix_is_sparse(job->rows))
        return row_dot(job->rows, first, matrix_row(job->rows, second));
    Entries a = sparse_entries(job->rows, first), b = sparse_entries(job->rows, second);
    float sum = 0;
    for (size_t i = 0; i < a.count; i++)
        weights[a.indices[i]] = job->idf[a.indices[i]];
    for (size_t i = 0; i < b.count; i++)
        sum += weights[b.indices[i]] * weights[b.indices[i]];
    for (size_t i = 0; i < a.count; i++)
        weights[a.indices[i]] = 0;
    return sum;
}

/* Of rows[2 * pairs], taken two by two. */
static void measure_pairs(const Pairing *job, size_t worker, const uint32_t *rows, size_t pairs,
                          float *cosines) {
    for (size_t pair = 0; pair < pairs; pair++) {
        for (size_t place = 2 * pair; matrix_is_sparse(job->rows) && place < 2 * pair + 2; place++)
            prefetch_listed_rows(job->rows, rows, place, 2 * pairs);
        cosines[pair] =
            dot(job, rows[2 * pair], rows[2 * pair + 1], job->weights + worker * job->rows->columns);
    }
    for (size_t pair = 0; pair < pairs; pair++)
        cosines[pair] = cosines[pair] / job->lengths[rows[2 * pair]] / job->lengths[rows[2 * pair + 1]];
}

static Status measure_cluster(void *context, Chunk chunk) {
    const Pairing *job = context;
    const uint32_t *members = job->groups.members;
    size_t cluster = chunk.begin, start = job->groups.starts[cluster],
           size = group_size(&job->groups, cluster);
    size_t outsiders = job->groups.starts[job->groups.count] - size;
    job->cohesions[cluster] = NAN;
    if (size < 2 || outsiders == 0)
        return STATUS_OK;
    size_t pairs = min_size(MOST_PAIRS, LEAST_PAIRS + size * size), alike = 0;
    Random random = {0};
    float cosines[MOST_PAIRS];
    uint32_t rows[2 * MOST_PAIRS] = {0}, order[MOST_PAIRS];
    for (size_t pair = 0; pair < pairs; pair++) {
        rows[2 * pair] = members[start + random_below(&random, size)];
        size_t outsider = random_below(&random, outsiders);
        rows[2 * pair + 1] = members[outsider < start ? outsider : outsider + size];
    }
    measure_pairs(job, chunk.worker, rows, pairs, cosines);
    TRY(sort_descending(cosines, pairs, order));
    float by_chance = cosines[order[pairs / CHANCE_ONE_IN]];
    for (size_t pair = 0; pair < pairs; pair++) {
        size_t member = random_below(&random, size);
        rows[2 * pair] = members[start + member];
        rows[2 * pair + 1] = members[start + (member + 1 + random_below(&random, size - 1)) % size];
    }
    measure_pairs(job, chunk.worker, rows, pairs, cosines);
    for (size_t pair = 0; pair < pairs; pair++)
        alike += cosines[pair] > by_chance;
    job->cohesions[cluster] =
        fmax((CHANCE_ONE_IN * (double)alike / (double)pairs - 1) / (CHANCE_ONE_IN - 1), 0);
    return STATUS_OK;
}

static float squared_length(const Pairing *job, size_t row) {
    if (!matrix_is_sparse(job->rows))
        return row_squared_norm(job->rows, row);
    Entries terms = sparse_entries(job->rows, row);
    float sum = 0;
    for (size_t i = 0; i < terms.count; i++)
        sum += job->idf[terms.indices[i]] * job->idf[terms.indices[i]];
    return sum;
}

static Status measure_lengths(void *context, Chunk chunk) {
    const Pairing *job = context;
    for (size_t row = chunk.begin; row < chunk.end; row++)
        job->lengths[row] = sqrtf(squared_length(job, row));
    return STATUS_OK;
}

Status cohesion_measure(const Run *run, const Matrix *rows, const float *idf, const int32_t *labels, size_t k,
                        double *cohesions) {
    SCOPED(arena_free) Arena scratch = {0};
    Pairing job = {rows, idf, .cohesions = cohesions};
    int32_t *groups;
    TRY(ALLOC(&scratch, groups, rows->rows));
    TRY(ALLOC(&scratch, job.lengths, rows->rows));
    TRY(ALLOC(&scratch, job.weights, run_threads(run) * rows->columns));
    TRY(parallel_for(run, rows->rows, ROWS_A_CHUNK, measure_lengths, &job));
    for (size_t row = 0; row < rows->rows; row++)
        groups[row] = job.lengths[row] == 0 ? -1 : labels[row] < 0 ? (int32_t)k : labels[row];
    TRY(group_by_label(&scratch, groups, rows->rows, k + 1, &job.groups));
    return parallel_for(run, k, 1, measure_cluster, &job);
}
