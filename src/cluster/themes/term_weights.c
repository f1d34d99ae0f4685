#include "term_weights.h"

#include "kindred/base/kernel.h"
#include "kindred/linalg/svd.h"
#include "kindred/linalg/vector.h"
#include "neighbour_graph.h"

enum { FEW_ROWS = 200, REGION_DIMENSIONS = 24, REGION_STEPS = 4 };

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
static Status find_regions(const Run *run, Arena *arena, const Matrix *walk, const Matrix *matrix,
                           Matrix *regions) {
    Run quiet = run_stage(run, NULL, 0, 0);
    TRY(svd_reduce(&quiet, arena, matrix, REGION_DIMENSIONS, 1, regions));
    TRY(matrix_normalize_rows(run, regions));
    TRY(graph_smooth(run, walk, REGION_STEPS, regions));
    return center_directions(run, regions, NULL);
}

static Status find_locality(const Run *run, Arena *arena, const Matrix *walk, const Matrix *matrix,
                            float *locality) {
    Matrix regions, sums;
    float *holders;
    TRY(find_regions(run, arena, walk, matrix, &regions));
    TRY(matrix_create(arena, matrix->columns, regions.columns, &sums));
    TRY(ALLOC(arena, holders, matrix->columns));
    for (size_t row = 0; row < matrix->rows; row++)
        for (size_t entry = matrix->starts[row]; entry < matrix->starts[row + 1]; entry++) {
            row_add_scaled(&regions, row, 1, matrix_row(&sums, matrix->indices[entry]));
            holders[matrix->indices[entry]]++;
        }
    for (size_t column = 0; column < matrix->columns; column++) {
        float held = holders[column], cosines = row_squared_norm(&sums, column) - held;
        locality[column] = (cosines + PRIOR_PAIRS * PRIOR_LOCALITY) / (held * (held - 1) + PRIOR_PAIRS);
    }
    return STATUS_OK;
}

Status term_weights_by_locality(const Run *run, const Matrix *walk, WeightedRows *weighted, float *weights) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix *matrix = &weighted->matrix;
    float *factors;
    TRY(ALLOC(&scratch, factors, matrix->columns));
    TRY(find_locality(run, &scratch, walk, matrix, factors));
    for (size_t column = 0; column < matrix->columns; column++) {
        factors[column] = powf(fmaxf(factors[column], LEAST_LOCALITY) / PRIOR_LOCALITY, LOCALITY_POWER);
        weights[weighted->terms[column]] *= factors[column];
    }
    for (size_t entry = 0; entry < matrix_stored(matrix); entry++)
        matrix->values[entry] *= factors[matrix->indices[entry]];
    return matrix_normalize_rows(run, matrix);
}
