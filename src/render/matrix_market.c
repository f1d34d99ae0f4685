/* Threads print a piece each, a wave of pieces at a time, so that memory does not grow with the matrix. */
#include "kindred/render/matrix_market.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/print.h"
#include "kindred/render/json.h"

enum { PIECE_ENTRIES = 8192, WAVE_PIECES = 32, LOOKAHEAD = 4 };

typedef struct {
    const Features *features;
    const uint32_t *rows;
    size_t first; /* the wave's first document */
    Buffer pieces[WAVE_PIECES];
} Wave;

static void wave_free(Wave *wave) {
    for (size_t i = 0; i < WAVE_PIECES; i++)
        buffer_free(&wave->pieces[i]);
}

static size_t row_start(const Matrix *matrix, size_t row) {
    return matrix_is_sparse(matrix) ? matrix->starts[row] : row * matrix->columns;
}

static void write_row(Buffer *text, const Features *features, size_t row, size_t document) {
    const Matrix *matrix = &features->matrix;
    bool sparse = matrix_is_sparse(matrix);
    size_t begin = row_start(matrix, row), end = row_start(matrix, row + 1);
    for (size_t entry = begin; entry < end; entry++) {
        size_t column = sparse ? matrix->indices[entry] : entry - begin;
        double origin = features->column_origins ? features->column_origins[column] : 0;
        print_integer(text, (int64_t)document + 1);
        buffer_append(text, " ", 1);
        print_integer(text, (int64_t)column + 1);
        buffer_append(text, " ", 1);
        json_write_number(text, origin + float_as_written(matrix->values[entry]));
        buffer_append(text, "\n", 1);
    }
}

/* Rows lie in the order of their hashes, so each is a cache miss unless it is asked for early. GCC drops a
 * call that only prefetches, so it is inlined first. */
__attribute__((always_inline)) static inline void prefetch(const Wave *wave, size_t document) {
    const Matrix *matrix = &wave->features->matrix;
    const uint32_t *ahead = wave->rows + document;
    if (!matrix_is_sparse(matrix) || document + 2 * LOOKAHEAD >= wave->features->documents)
        return;
    if (ahead[2 * LOOKAHEAD] != UINT32_MAX)
        __builtin_prefetch(&matrix->starts[ahead[2 * LOOKAHEAD]]);
    if (ahead[LOOKAHEAD] != UINT32_MAX) {
        __builtin_prefetch(&matrix->indices[matrix->starts[ahead[LOOKAHEAD]]]);
        __builtin_prefetch(&matrix->values[matrix->starts[ahead[LOOKAHEAD]]]);
    }
}

static Status write_piece(void *context, Chunk chunk) {
    Wave *wave = context;
    Buffer text = wave->pieces[chunk.index]; /* a copy, since neighbours share a cache line */
    text.length = 0;
    for (size_t document = wave->first + chunk.begin; document < wave->first + chunk.end; document++) {
        prefetch(wave, document);
        if (wave->rows[document] != UINT32_MAX)
            write_row(&text, wave->features, wave->rows[document], document);
    }
    wave->pieces[chunk.index] = text;
    return buffer_status(&text);
}

Status matrix_market_write(const Run *run, const Features *features, const uint32_t *rows, Spool *output) {
    const Matrix *matrix = &features->matrix;
    size_t entries = 0;
    for (size_t row = 0; row < features->rows; row++)
        if (rows[features->row_documents[row]] != UINT32_MAX)
            entries += row_start(matrix, row + 1) - row_start(matrix, row);
    buffer_printf(&output->buffer, "%%%%MatrixMarket matrix coordinate real general\n");
    if (matrix->shift)
        buffer_printf(&output->buffer, "%% Scaled but not centred, so that it stays sparse.\n");
    buffer_printf(&output->buffer, "%zu %zu %zu\n", features->documents, matrix->columns, entries);

    SCOPED(wave_free) Wave wave = {features, rows};
    size_t piece = PIECE_ENTRIES * features->documents / (entries + features->documents + 1) + 1;
    for (; wave.first < features->documents; wave.first += WAVE_PIECES * piece) {
        size_t count = min_size(WAVE_PIECES * piece, features->documents - wave.first);
        TRY(parallel_for(run, count, piece, write_piece, &wave));
        for (size_t i = 0; i < chunk_count(count, piece); i++) {
            buffer_append_str(&output->buffer, buffer_str(&wave.pieces[i]));
            TRY(spool_settle(output));
        }
    }
    return STATUS_OK;
}
