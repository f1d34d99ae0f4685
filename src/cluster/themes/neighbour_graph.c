#include "neighbour_graph.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/linalg/knn_graph.h"
#include "kindred/linalg/product_chain.h"
#include "kindred/linalg/row_groups.h"
#include "kindred/linalg/vector.h"

#include <math.h>
#include <string.h>

enum { WALKS = 8192, FEWEST_WALKS_A_ROW = 4, ROWS_A_CHUNK = 256, JUDGED_ROWS = 2000 };

static const float SELF_WEIGHT = 0.5F;

/* The logarithm of how much more a dense row's nearest neighbour weighs than its farthest. */
static const float FALL_OFF = 2;

static uint32_t next_index(Entries entries, size_t entry) {
    return entry < entries.count ? entries.indices[entry] : UINT32_MAX;
}

/* Writes from `start` the union of two ascending lists and the row itself, which neither holds. Returns its
 * length. */
static size_t unite(Matrix *walk, size_t start, uint32_t row, Entries out, Entries in) {
    size_t end = start;
    float total = 0;
    for (uint32_t self = row, i = 0, j = 0; i < out.count || j < in.count || self == row; end++) {
        uint32_t left = next_index(out, i), right = next_index(in, j), index = left < right ? left : right;
        float weight = 0;
        if (self < index) {
            index = self;
            weight = SELF_WEIGHT;
            self = UINT32_MAX;
        }
        if (left == index)
            weight = out.values[i++];
        if (right == index) {
            weight = in.values[j] > weight ? in.values[j] : weight;
            j++;
        }
        walk->indices[end] = index;
        walk->values[end] = weight;
        total += weight;
    }
    for (size_t entry = start; entry < end; entry++)
        walk->values[entry] /= total;
    return end - start;
}

/* An embedding's cosines are all alike, and higher in crowded regions, so each row gets its own scale, as in
 * UMAP. */
static void scale_locally(Matrix *nearest) {
    for (size_t row = 0; row < nearest->rows; row++) {
        size_t count = sparse_entries(nearest, row).count;
        if (count == 0)
            continue;
        float *cosines = nearest->values + nearest->starts[row];
        float most = cosines[vector_greatest_index(cosines, count)];
        float span = most - vector_least(cosines, count) + 1e-4F;
        for (size_t i = 0; i < count; i++)
            cosines[i] = expf(FALL_OFF * (cosines[i] - most) / span);
    }
}

typedef struct {
    Matrix out, in, *walk;
    size_t *ends;
} Joining;

/* Where a row would begin if no edge went both ways. */
static size_t latest_start(const Joining *job, size_t row) {
    return job->out.starts[row] + job->in.starts[row] + row;
}

static Status join_chunk(void *context, Chunk chunk) {
    const Joining *job = context;
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        size_t start = job->walk->starts[row] = latest_start(job, row);
        job->ends[row] = start + unite(job->walk, start, (uint32_t)row, sparse_entries(&job->out, row),
                                       sparse_entries(&job->in, row));
    }
    return STATUS_OK;
}

static Status join_both_ways(const Run *run, Arena *arena, const Matrix *nearest, Matrix *walk) {
    SCOPED(arena_free) Arena scratch = {0};
    Joining job = {*nearest, .walk = walk};
    size_t rows = nearest->rows;
    TRY(matrix_transpose_parallel(run, &scratch, nearest, &job.in));
    TRY(matrix_create_sparse(arena, rows, rows, latest_start(&job, rows), walk));
    TRY(ALLOC(&scratch, job.ends, rows));
    TRY(parallel_for(run, rows, ROWS_A_CHUNK, join_chunk, &job));
    rows_close_up(walk, job.ends);
    return STATUS_OK;
}

Status graph_create(const Run *run, Arena *arena, const Matrix *matrix, size_t neighbours, Matrix *walk) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix nearest;
    TRY(knn_graph_build(run, &scratch, matrix, neighbours, &nearest));
    if (!matrix_is_sparse(matrix))
        scale_locally(&nearest);
    return join_both_ways(run, arena, &nearest, walk);
}

Status graph_create_sparse(const Run *run, Arena *arena, const Matrix *matrix, const Matrix *transposed,
                           size_t neighbours, Matrix *walk) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix nearest;
    TRY(knn_graph_search(run, &scratch, matrix, transposed, neighbours, &nearest));
    return join_both_ways(run, arena, &nearest, walk);
}

Status graph_mix(Arena *arena, const Matrix *first, const Matrix *second, float share, Matrix *mixed) {
    size_t rows = first->rows, end = 0;
    TRY(matrix_create_sparse(arena, rows, rows, matrix_stored(first) + matrix_stored(second), mixed));
    for (size_t row = 0; row < rows; mixed->starts[++row] = end) {
        Entries a = sparse_entries(first, row), b = sparse_entries(second, row);
        float of_b = a.count == 1 ? 1 : b.count == 1 ? 0 : share;
        for (size_t i = 0, j = 0; i < a.count || j < b.count; end++) {
            uint32_t left = next_index(a, i), right = next_index(b, j);
            mixed->indices[end] = left < right ? left : right;
            if (left <= right)
                mixed->values[end] += (1 - of_b) * a.values[i++];
            if (right <= left)
                mixed->values[end] += of_b * b.values[j++];
        }
    }
    return STATUS_OK;
}

static Status take_steps(const Run *run, const Matrix *walk, size_t steps, const Matrix *points,
                         Matrix *means) {
    SCOPED(arena_free) Arena scratch = {0};
    const Matrix **factors;
    TRY(ALLOC(&scratch, factors, steps));
    for (size_t step = 0; step < steps; step++)
        factors[step] = walk;
    return product_chain(run, factors, steps, points, means);
}

Status graph_smooth(const Run *run, const Matrix *walk, size_t steps, Matrix *points) {
    TRY(take_steps(run, walk, steps, points, points));
    return matrix_normalize_rows(run, points);
}

typedef struct {
    Matrix *points, blurred;
    float weight;
} Blending;

static Status blend_chunk(void *context, Chunk chunk) {
    const Blending *job = context;
    size_t columns = job->points->columns;
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        float *point = matrix_row(job->points, row), *blurred = matrix_row(&job->blurred, row);
        vector_normalize(blurred, columns);
        vector_add_scaled(point, job->weight, blurred, columns);
        vector_normalize(point, columns);
    }
    return STATUS_OK;
}

Status graph_blend(const Run *run, const Matrix *walk, size_t steps, float weight, Matrix *points) {
    SCOPED(arena_free) Arena scratch = {0};
    Blending job = {points, .weight = weight};
    TRY(matrix_create(&scratch, points->rows, points->columns, &job.blurred));
    TRY(take_steps(run, walk, steps, points, &job.blurred));
    TRY(parallel_for(run, points->rows, ROWS_A_CHUNK, blend_chunk, &job));
    return center_directions(run, points, NULL);
}

double graph_mean_cosine(const Matrix *walk, const Matrix *points) {
    double total = 0;
    size_t edges = 0;
    for (size_t row = 0; row < min_size(walk->rows, JUDGED_ROWS); row++) {
        Entries steps = sparse_entries(walk, row);
        for (size_t i = 0; i < steps.count; i++)
            total += steps.indices[i] == row ? 0 : row_dot(points, steps.indices[i], matrix_row(points, row));
        edges += steps.count - 1;
    }
    return total / (double)max_size(edges, 1);
}

Status center_directions(const Run *run, Matrix *points, float *mean) {
    TRY(matrix_center(points, mean));
    return matrix_normalize_rows(run, points);
}

static uint32_t take_step(const Matrix *walk, uint32_t row, Random *random) {
    Entries steps = sparse_entries(walk, row);
    size_t taken = 0;
    for (float left = (float)random_uniform(random); taken + 1 < steps.count && left >= steps.values[taken];)
        left -= steps.values[taken++];
    return steps.indices[taken];
}

typedef struct {
    const Matrix *walk;
    size_t steps;
    uint64_t seed;
    RandomWalks *walks;
} Walking;

static Status walk_chunk(void *context, Chunk chunk) {
    const Walking *job = context;
    size_t count = job->walks->count;
    Random random = random_stream(~job->seed, chunk.index);
    for (size_t step = 0; step < job->steps; step++)
        for (size_t i = chunk.begin * count; i < chunk.end * count; i++) {
            uint32_t *end = &job->walks->ends[i];
            *end = take_step(job->walk, step == 0 ? (uint32_t)(i / count) : *end, &random);
        }
    return STATUS_OK;
}

Status graph_random_walks(const Run *run, Arena *arena, const Matrix *walk, size_t steps,
                          RandomWalks *walks) {
    *walks = (RandomWalks){walk->rows, max_size(FEWEST_WALKS_A_ROW, WALKS / walk->rows)};
    TRY(ALLOC(arena, walks->ends, walks->rows * walks->count));
    return parallel_for(run, walk->rows, ROWS_A_CHUNK, walk_chunk, &(Walking){walk, steps, run->seed, walks});
}

Status markov_stability(const RandomWalks *walks, const int32_t *labels, size_t k, double *stability) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t *leaving, staying = 0, all = 0;
    TRY(ALLOC(&scratch, leaving, k));
    for (size_t row = 0; row < walks->rows; row++) {
        size_t left = 0;
        for (size_t i = row * walks->count; i < (row + 1) * walks->count; i++) {
            left += walks->ends[i] != row;
            staying += (walks->ends[i] != row) & (labels[walks->ends[i]] == labels[row]);
        }
        leaving[labels[row]] += left;
        all += left;
    }
    double total = (double)max_size(all, 1);
    *stability = (double)staying / total;
    for (size_t cluster = 0; cluster < k; cluster++)
        *stability -= ((double)leaving[cluster] / total) * ((double)leaving[cluster] / total);
    return STATUS_OK;
}
