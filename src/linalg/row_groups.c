#include "kindred/linalg/row_groups.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/prefetch.h"

typedef struct {
    const Matrix *matrix;
    const Grouping *groups;
    RowAdder add;
    const void *context;
    uint32_t *rows; /* of the groups' members, in their order */
    float *totals;  /* [threads][columns], zero between groups */
    Matrix *sums;   /* whose rows have room to spare, until they are closed up */
    size_t *ends;
} Summing;

static Status sum_group(void *context, Chunk chunk) {
    const Summing *job = context;
    size_t group = chunk.begin, count = group_size(job->groups, group), end = job->sums->starts[group];
    const uint32_t *rows = job->rows + job->groups->starts[group];
    float *totals = job->totals + chunk.worker * job->matrix->columns;
    for (size_t i = 0; i < count; i++) {
        prefetch_listed_rows(job->matrix, rows, i, count);
        job->add(job->context, sparse_entries(job->matrix, rows[i]), totals);
    }
    /* Every column is written and few are kept, since a branch here would be a coin's toss. */
    for (uint32_t column = 0; count && column < job->matrix->columns; column++) {
        job->sums->indices[end] = column;
        job->sums->values[end] = totals[column];
        end += totals[column] > 0;
        totals[column] = 0;
    }
    job->ends[group] = end;
    return STATUS_OK;
}

/* One more than the most entries that the group's sum can have. */
static size_t room_for(const Summing *job, size_t group) {
    size_t entries = 0, columns = job->matrix->columns;
    for (size_t i = job->groups->starts[group]; i < job->groups->starts[group + 1] && entries < columns; i++)
        entries += sparse_entries(job->matrix, job->rows[i]).count;
    return min_size(entries, columns) + 1;
}

void rows_close_up(Matrix *matrix, const size_t *ends) {
    size_t end = 0;
    for (size_t row = 0; row < matrix->rows; row++) {
        size_t start = matrix->starts[row], count = ends[row] - start;
        memmove(matrix->indices + end, matrix->indices + start, count * sizeof *matrix->indices);
        memmove(matrix->values + end, matrix->values + start, count * sizeof *matrix->values);
        matrix->starts[row] = end;
        end += count;
    }
    matrix->starts[matrix->rows] = end;
}

Status rows_sum_by_group(const Run *run, Arena *arena, const Matrix *matrix, const uint32_t *rows,
                         const Grouping *groups, RowAdder add, const void *context, Matrix *sums) {
    SCOPED(arena_free) Arena scratch = {0};
    Summing job = {matrix, groups, add, context, .sums = sums};
    size_t k = groups->count, *starts;
    TRY(ALLOC(&scratch, job.rows, groups->starts[k]));
    TRY(ALLOC(&scratch, job.totals, run_threads(run) * matrix->columns));
    TRY(ALLOC(&scratch, job.ends, k));
    TRY(ALLOC(&scratch, starts, k + 1));
    for (size_t i = 0; i < groups->starts[k]; i++)
        job.rows[i] = rows[groups->members[i]];
    for (size_t group = 0; group < k; group++)
        starts[group + 1] = starts[group] + room_for(&job, group);
    TRY(matrix_create_sparse(arena, k, matrix->columns, starts[k], sums));
    memcpy(sums->starts, starts, (k + 1) * sizeof *starts);
    TRY(parallel_for(run, k, 1, sum_group, &job));
    rows_close_up(sums, job.ends);
    return STATUS_OK;
}
