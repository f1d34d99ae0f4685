#include "term_weights.h"

#include "kindred/base/kernel.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/row_product.h"
#include "kindred/linalg/svd.h"
#include "kindred/linalg/vector.h"
#include "neighbour_graph.h"

enum { FEW_ROWS = 200, ROWS_A_CHUNK = 1024, REGION_DIMENSIONS = 16, REGION_ITERATIONS = 2, REGION_STEPS = 4 };

/* A term's locality is the mean cosine between the regions of two documents that hold it, drawn towards a
 * prior as if by two more pairs. Its weight is multiplied by a power of that. */
static const float PRIOR_LOCALITY = 0.1F, PRIOR_PAIRS = 2, LEAST_LOCALITY = 0.01F, LOCALITY_POWER = 0.3F;

static Status count_holders(Arena *arena, const Matrix *counts, RowList rows, uint32_t **holders) {
    TRY(ALLOC(arena, *holders, counts->columns));
    for (size_t i = 0; i < rows.count; i++) {
        Entries entries = sparse_entries(counts, rows.rows[i]);
        for (size_t entry = 0; entry < entries.count; entry++)
            (*holders)[entries.indices[entry]]++;
    }
    return STATUS_OK;
}

Status term_weights_idf(Arena *arena, const Matrix *counts, RowList rows, float **weights) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *holders;
    TRY(count_holders(&scratch, counts, rows, &holders));
    TRY(ALLOC(arena, *weights, counts->columns));
    float all = (float)rows.count + 1;
    for (size_t term = 0; term < counts->columns; term++) {
        float held = (float)holders[term];
        (*weights)[term] = (1 + logf(all / (held + 1))) * (1 - (held / all) * (held / all));
    }
    return STATUS_OK;
}

Status term_weights_apply(const Run *run, Arena *arena, const Matrix *counts, RowList rows,
                          const float *weights, WeightedRows *weighted) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix *matrix = &weighted->matrix;
    uint32_t *holders, *columns, least = rows.count > FEW_ROWS ? 2 : 1;
    TRY(count_holders(&scratch, counts, rows, &holders));
    TRY(ALLOC(&scratch, columns, counts->columns));
    TRY(ALLOC(arena, weighted->terms, counts->columns));
    size_t kept = 0, stored = 0;
    for (uint32_t term = 0; term < counts->columns; term++)
        if (holders[term] >= least) {
            columns[term] = (uint32_t)kept;
            weighted->terms[kept++] = term;
            stored += holders[term];
        }
    TRY(matrix_create_sparse(arena, rows.count, kept, stored, matrix));
    for (size_t i = 0, next = 0; i < rows.count; matrix->starts[++i] = next) {
        Entries entries = sparse_entries(counts, rows.rows[i]);
        for (size_t entry = 0; entry < entries.count; entry++) {
            uint32_t term = entries.indices[entry];
            if (holders[term] >= least) {
                matrix->indices[next] = columns[term];
                matrix->values[next++] = sublinear_tf(entries.values[entry]) * weights[term];
            }
        }
    }
    return matrix_normalize_rows(run, matrix);
}

/* A rough embedding, blurred until it says only which part of the graph a row is in. */
static Status find_regions(const Run *run, Arena *arena, const Matrix *matrix, const Matrix *by_term,
                           size_t neighbours, Matrix *regions) {
    SCOPED(arena_free) Arena scratch = {0};
    Run quiet = run_stage(run, NULL, 0, 0);
    Matrix walk;
    TRY(graph_create_sparse(run, &scratch, matrix, by_term, neighbours, &walk));
    TRY(svd_reduce_unordered(&quiet, arena, matrix, by_term, REGION_DIMENSIONS, REGION_ITERATIONS, regions));
    TRY(matrix_normalize_rows(run, regions));
    TRY(graph_smooth(run, &walk, REGION_STEPS, regions));
    return center_directions(run, regions, NULL);
}

typedef struct {
    Matrix *matrix, by_term, regions;
    Matrix sums;    /* [terms][regions.columns]: of the regions of each term's documents */
    float *factors; /* [terms] */
} Locality;

static Status measure_terms(void *context, Chunk chunk) {
    const Locality *job = context;
    for (size_t term = chunk.begin; term < chunk.end; term++) {
        float held = (float)sparse_entries(&job->by_term, term).count;
        float cosines = row_squared_norm(&job->sums, term) - held;
        float locality = (cosines + PRIOR_PAIRS * PRIOR_LOCALITY) / (held * (held - 1) + PRIOR_PAIRS);
        job->factors[term] = powf(fmaxf(locality, LEAST_LOCALITY) / PRIOR_LOCALITY, LOCALITY_POWER);
    }
    return STATUS_OK;
}

static Status scale_rows(void *context, Chunk chunk) {
    const Locality *job = context;
    Matrix *matrix = job->matrix;
    for (size_t entry = matrix->starts[chunk.begin]; entry < matrix->starts[chunk.end]; entry++)
        matrix->values[entry] *= job->factors[matrix->indices[entry]];
    return STATUS_OK;
}

Status term_weights_by_locality(const Run *run, size_t neighbours, WeightedRows *weighted, float *weights) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix *matrix = &weighted->matrix;
    Locality job = {matrix};
    TRY(matrix_transpose_parallel(run, &scratch, matrix, &job.by_term));
    TRY(find_regions(run, &scratch, matrix, &job.by_term, neighbours, &job.regions));
    /* Every document of a term counts alike. */
    for (size_t entry = 0; entry < matrix_stored(matrix); entry++)
        job.by_term.values[entry] = 1;
    TRY(matrix_create(&scratch, matrix->columns, job.regions.columns, &job.sums));
    TRY(rows_times_table(run, &job.by_term, &job.regions, &job.sums));
    TRY(ALLOC(&scratch, job.factors, matrix->columns));
    TRY(parallel_for(run, matrix->columns, ROWS_A_CHUNK, measure_terms, &job));
    for (size_t column = 0; column < matrix->columns; column++)
        weights[weighted->terms[column]] *= job.factors[column];
    TRY(parallel_for(run, matrix->rows, ROWS_A_CHUNK, scale_rows, &job));
    return matrix_normalize_rows(run, matrix);
}
