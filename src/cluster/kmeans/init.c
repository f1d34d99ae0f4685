/* First clusters. Greedy k-means++ (Arthur and Vassilvitskii 2007) draws a vector's width of candidates for
 * each centre, since they cost no more to measure than one, and works on a sample, since its mistakes are
 * mended later. */
#include "partition.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/vector.h"

#include <math.h>

/* The sample has some rows for each centre, and at least LEAST_SAMPLE. */
enum { CANDIDATES = LANE_COUNT, ROWS_PER_CENTER = 16, LEAST_SAMPLE = 2048, CHUNK = 4 * CENTERS_BLOCK };

typedef struct {
    const Matrix *matrix;
    uint32_t *sample;
    size_t count;
    Centers candidates;
    float *nearest; /* [count]: the squared distance to the centres so far */
    float *with;    /* [count][CANDIDATES]: the same, were each candidate added */
    float *totals;  /* [chunks][CANDIDATES] */
    float *blocks;  /* one for each worker */
    double *cumulative;
} Seeding;

KERNEL static Status weigh_candidates(void *context, Chunk chunk) {
    const Seeding *seeding = context;
    float *lines = seeding->blocks + chunk.worker * centers_block_size(&seeding->candidates);
    float totals[CANDIDATES] = {0};
    for (size_t first = chunk.begin; first < chunk.end; first += CENTERS_BLOCK) {
        size_t count = min_size(CENTERS_BLOCK, chunk.end - first);
        centers_distances(&seeding->candidates, seeding->matrix, seeding->sample + first, count, lines);
        for (size_t i = 0; i < count; i++) {
            float nearest = seeding->nearest[first + i], *with = seeding->with + (first + i) * CANDIDATES;
#pragma omp simd
            for (size_t lane = 0; lane < CANDIDATES; lane++) {
                with[lane] = lines[i * CANDIDATES + lane] < nearest ? lines[i * CANDIDATES + lane] : nearest;
                totals[lane] += with[lane];
            }
        }
    }
    memcpy(seeding->totals + chunk.index * CANDIDATES, totals, sizeof totals);
    return STATUS_OK;
}

static Status take_best(const Run *run, Seeding *seeding, const uint32_t *rows, size_t count,
                        uint32_t *taken) {
    centers_set_rows(&seeding->candidates, seeding->matrix, rows, count);
    TRY(parallel_for(run, seeding->count, CHUNK, weigh_candidates, seeding));
    for (size_t chunk = 1; chunk < chunk_count(seeding->count, CHUNK); chunk++)
        vector_add_scaled(seeding->totals, 1, seeding->totals + chunk * CANDIDATES, CANDIDATES);
    size_t best = vector_least_index(seeding->totals, count);
    double total = 0;
    for (size_t i = 0; i < seeding->count; i++) {
        seeding->nearest[i] = seeding->with[i * CANDIDATES + best];
        seeding->cumulative[i] = total += seeding->nearest[i];
    }
    *taken = rows[best];
    return STATUS_OK;
}

static uint32_t draw_by_distance(const Seeding *seeding, Random *random) {
    double point = random_uniform(random) * seeding->cumulative[seeding->count - 1];
    size_t low = 0, high = seeding->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (seeding->cumulative[middle] > point)
            high = middle;
        else
            low = middle + 1;
    }
    return seeding->sample[low];
}

/* Leaves `*found` below k when every row of the sample lies on a centre. */
static Status spread_rows(const Run *run, const Matrix *matrix, size_t k, Random *random, uint32_t *chosen,
                          size_t *found) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t count = min_size(matrix->rows, max_size(LEAST_SAMPLE, ROWS_PER_CENTER * k));
    Seeding seeding = {.matrix = matrix, .count = count};
    TRY(centers_create(&scratch, matrix, CANDIDATES, &seeding.candidates));
    TRY(ALLOC(&scratch, seeding.sample, count));
    TRY(ALLOC(&scratch, seeding.nearest, count));
    TRY(ALLOC(&scratch, seeding.cumulative, count));
    TRY(ALLOC(&scratch, seeding.with, count * CANDIDATES));
    TRY(ALLOC(&scratch, seeding.totals, chunk_count(count, CHUNK) * CANDIDATES));
    TRY(ALLOC(&scratch, seeding.blocks, run_threads(run) * centers_block_size(&seeding.candidates)));
    random_sample(random, matrix->rows, count, seeding.sample);
    for (size_t i = 0; i < count; i++)
        seeding.nearest[i] = INFINITY;

    uint32_t rows[CANDIDATES] = {seeding.sample[random_below(random, count)]};
    TRY(take_best(run, &seeding, rows, 1, chosen));
    for (*found = 1; *found < k && seeding.cumulative[count - 1] > 0; ++*found) {
        for (size_t i = 0; i < CANDIDATES; i++)
            rows[i] = draw_by_distance(&seeding, random);
        TRY(take_best(run, &seeding, rows, CANDIDATES, chosen + *found));
    }
    return STATUS_OK;
}

Status partition_init(const Run *run, Partition *partition, KmeansInit init, Random *random) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix *matrix = partition->matrix;
    if (init == KMEANS_INIT_PARTITION) {
        for (size_t row = 0; row < matrix->rows; row++)
            partition->labels[row] = (int32_t)(row % partition->k);
        random_shuffle(random, (uint32_t *)partition->labels, matrix->rows);
        return partition_rebuild(run, partition);
    }
    uint32_t *chosen;
    size_t found = min_size(partition->k, matrix->rows);
    TRY(ALLOC(&scratch, chosen, found));
    if (init == KMEANS_INIT_RANDOM)
        random_sample(random, matrix->rows, found, chosen);
    else
        TRY(spread_rows(run, matrix, found, random, chosen, &found));
    centers_set_rows(&partition->centers, matrix, chosen, found);
    TRY(partition_assign(run, partition, &partition->centers));
    return partition_rebuild(run, partition);
}
