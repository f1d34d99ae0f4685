#include "kindred/metrics/cohesion.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/vector.h"

#include <math.h>

enum { LEAST_PAIRS = 200, MOST_PAIRS = 3000, CHANCE_ONE_IN = 20 };

typedef struct {
    const Matrix *rows;
    const float *idf;
    float *lengths;
    Grouping groups; /* the clusters, then the unassigned, then the rows of zeros */
    double *cohesions;
} Pairing;

/* A term counts once in a text, however often it is used. */
static float dot(const Pairing *job, size_t first, size_t second) {
    if (!matrix_is_sparse(job->rows))
        return row_dot(job->rows, first, matrix_row(job->rows, second));
    Entries a = sparse_entries(job->rows, first), b = sparse_entries(job->rows, second);
    float sum = 0;
    for (size_t i = 0, j = 0; i < a.count && j < b.count;) {
        uint32_t left = a.indices[i], right = b.indices[j];
        sum += left == right ? job->idf[left] * job->idf[left] : 0;
        i += left <= right;
        j += right <= left;
    }
    return sum;
}

/* Of two places in the groups. */
static float cosine(const Pairing *job, size_t first, size_t second) {
    size_t a = job->groups.members[first], b = job->groups.members[second];
    return dot(job, a, b) / job->lengths[a] / job->lengths[b];
}

static Status measure_cluster(void *context, Chunk chunk) {
    const Pairing *job = context;
    size_t cluster = chunk.begin, start = job->groups.starts[cluster],
           size = group_size(&job->groups, cluster);
    size_t outsiders = job->groups.starts[job->groups.count] - size;
    job->cohesions[cluster] = NAN;
    if (size < 2 || outsiders == 0)
        return STATUS_OK;
    size_t pairs = min_size(MOST_PAIRS, LEAST_PAIRS + size * size), alike = 0;
    Random random = {0};
    float across[MOST_PAIRS];
    uint32_t order[MOST_PAIRS];
    for (size_t pair = 0; pair < pairs; pair++) {
        size_t member = start + random_below(&random, size), outsider = random_below(&random, outsiders);
        across[pair] = cosine(job, member, outsider < start ? outsider : outsider + size);
    }
    TRY(sort_descending(across, pairs, order));
    for (size_t pair = 0; pair < pairs; pair++) {
        size_t member = random_below(&random, size),
               other = (member + 1 + random_below(&random, size - 1)) % size;
        alike += cosine(job, start + member, start + other) > across[order[pairs / CHANCE_ONE_IN]];
    }
    job->cohesions[cluster] =
        fmax((CHANCE_ONE_IN * (double)alike / (double)pairs - 1) / (CHANCE_ONE_IN - 1), 0);
    return STATUS_OK;
}

Status cohesion_measure(const Run *run, const Matrix *rows, const float *idf, const int32_t *labels, size_t k,
                        double *cohesions) {
    SCOPED(arena_free) Arena scratch = {0};
    Pairing job = {rows, idf, .cohesions = cohesions};
    int32_t *groups;
    TRY(ALLOC(&scratch, groups, rows->rows));
    TRY(ALLOC(&scratch, job.lengths, rows->rows));
    for (size_t row = 0; row < rows->rows; row++) {
        job.lengths[row] = sqrtf(dot(&job, row, row));
        groups[row] = job.lengths[row] == 0 ? -1 : labels[row] < 0 ? (int32_t)k : labels[row];
    }
    TRY(group_by_label(&scratch, groups, rows->rows, k + 1, &job.groups));
    return parallel_for(run, k, 1, measure_cluster, &job);
}
