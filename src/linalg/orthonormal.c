#include "orthonormal.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/linalg/cholesky.h"

#include <cblas.h>
#include <math.h>

enum { BLOCK_ROWS = 256, GRAM_PARTS = 8 };

/* What keeps a Gram matrix definite, as a share of its trace. */
static const double RIDGE = 1e-13;

/* A float's rounding, magnified by more than this, shows in the second digit. */
static const double MOST_MAGNIFIED = 1e5;

typedef struct {
    const Matrix *basis;
    double *parts; /* [GRAM_PARTS][columns][columns] */
} Gram;

static Status gram_chunk(void *context, Chunk chunk) {
    const Gram *job = context;
    size_t width = job->basis->columns;
    SCOPED(arena_free) Arena scratch = {0};
    double *widened;
    TRY(ALLOC(&scratch, widened, BLOCK_ROWS * width));
    for (size_t begin = chunk.begin; begin < chunk.end; begin += BLOCK_ROWS) {
        size_t count = min_size(BLOCK_ROWS, chunk.end - begin);
        const float *block = matrix_row(job->basis, begin);
        for (size_t i = 0; i < count * width; i++)
            widened[i] = block[i];
        scatter_add(widened, count, width, job->parts + chunk.index * width * width);
    }
    return STATUS_OK;
}

Status basis_gram(const Run *run, Arena *arena, const Matrix *basis, double **gram) {
    size_t size = basis->columns * basis->columns;
    size_t chunk_size = max_size(BLOCK_ROWS, chunk_count(basis->rows, GRAM_PARTS));
    Gram job = {basis};
    TRY(ALLOC(arena, job.parts, GRAM_PARTS * size));
    TRY(parallel_for(run, basis->rows, chunk_size, gram_chunk, &job));
    for (size_t part = 1; part < chunk_count(basis->rows, chunk_size); part++)
        for (size_t i = 0; i < size; i++)
            job.parts[i] += job.parts[part * size + i];
    *gram = job.parts;
    return STATUS_OK;
}

typedef struct {
    Matrix *basis;
    float *factor; /* [columns][columns] */
} Whitening;

static Status whiten_chunk(void *context, Chunk chunk) {
    const Whitening *job = context;
    int width = (int)job->basis->columns;
    cblas_strmm(CblasColMajor, CblasLeft, CblasUpper, CblasTrans, CblasNonUnit, width,
                (int)(chunk.end - chunk.begin), 1, job->factor, width, matrix_row(job->basis, chunk.begin),
                width);
    return STATUS_OK;
}

Status not_decomposed(void) {
    return FAIL(STATUS_INVALID, "svd_failed", "The values are too large to decompose; scale them down.");
}

static Status whiten(const Run *run, Matrix *basis, bool *blurred) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t width = basis->columns;
    double *gram, trace = 0;
    TRY(basis_gram(run, &scratch, basis, &gram));
    for (size_t i = 0; i < width; i++)
        trace += gram[i * width + i];
    if (trace == 0)
        return STATUS_OK;
    for (size_t i = 0; i < width; i++)
        gram[i * width + i] += RIDGE * trace;
    if (!isfinite(trace) || !cholesky_invert(gram, width))
        return not_decomposed();
    for (size_t i = 0; i < width; i++)
        *blurred |= gram[i * width + i] * sqrt(trace) > MOST_MAGNIFIED;
    Whitening job = {basis};
    TRY(ALLOC(&scratch, job.factor, width * width));
    for (size_t i = 0; i < width * width; i++)
        job.factor[i] = (float)gram[i];
    return parallel_for(run, basis->rows, 4 * BLOCK_ROWS, whiten_chunk, &job);
}

Status basis_orthonormalize(const Run *run, Matrix *basis) {
    return whiten(run, basis, &(bool){false});
}

Status basis_orthonormalize_finely(const Run *run, Matrix *basis) {
    bool blurred = false;
    TRY(whiten(run, basis, &blurred));
    return blurred ? basis_orthonormalize(run, basis) : STATUS_OK;
}

size_t basis_memory(size_t columns) {
    return (GRAM_PARTS + 1) * (columns + BLOCK_ROWS) * columns * sizeof(double);
}
