/* Candidates come from MinHash bands (Broder 1997) and are then compared word by word. A slot remembers only
 * the last row to claim it: a storm claims its slots again at once, and a missed pair does no harm. */
#include "distinct.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/features/copies.h"
#include "kindred/linalg/vector.h"

#include <math.h>

enum { BLOCK_ROWS = 16384, ROWS_A_CHUNK = 512, LOOK_AHEAD = 8 };

static const float NEAR_COSINE = 0.9F;

typedef struct {
    uint32_t key;
    uint32_t place; /* in the list, plus one */
} Slot;

typedef struct {
    const Content *content;
    bool thin_near_copies;
    size_t limit;
    RowList *list;
    uint32_t *followers; /* [limit]: the near-copies met of each listed row */
    Slot *slots;
    size_t slot_count;
    size_t block_start;
    uint32_t (*keys)[COPY_KEYS]; /* for a block of rows; the first band is of the whole row */
} Sieve;

static Status key_chunk(void *context, Chunk chunk) {
    const Sieve *sieve = context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        copy_keys(&sieve->content->counts, sieve->block_start + i, sieve->keys[i]);
    return STATUS_OK;
}

static bool is_near_copy(const Content *content, size_t first, size_t second) {
    if (!rows_are_near_copies(&content->counts, first, second))
        return false;
    const Matrix *vectors = &content->vectors;
    return vectors->columns == 0 ||
           row_dot(vectors, first, matrix_row(vectors, second)) >=
               NEAR_COSINE * sqrtf(row_squared_norm(vectors, first) * row_squared_norm(vectors, second));
}

static Slot *slot_of(const Sieve *sieve, uint32_t key) {
    return &sieve->slots[(uint64_t)key * sieve->slot_count >> 32];
}

static bool is_power_of_four(uint32_t number) {
    return (number & (number - 1)) == 0 && (number & 0x55555555U);
}

static void sift(Sieve *sieve, size_t row, const uint32_t *keys) {
    if (row > 0 && is_copy(sieve->content, row - 1, row))
        return;
    size_t bands = sieve->thin_near_copies ? COPY_KEYS : 1;
    for (size_t band = 0; band < bands && keys; band++) {
        Slot slot = *slot_of(sieve, keys[band]);
        if (slot.place == 0 || slot.key != keys[band])
            continue;
        size_t earlier = sieve->list->rows[slot.place - 1];
        if (is_copy(sieve->content, earlier, row))
            return;
        if (band > 0 && is_near_copy(sieve->content, earlier, row)) {
            if (!is_power_of_four(++sieve->followers[slot.place - 1] + 1))
                return;
            bands = 1; /* it is kept, but its leader goes on standing for the group */
        }
    }
    sieve->list->rows[sieve->list->count++] = (uint32_t)row;
    for (size_t band = 0; band < bands && keys; band++)
        *slot_of(sieve, keys[band]) = (Slot){keys[band], (uint32_t)sieve->list->count};
}

static Status sift_all(const Run *run, Sieve sieve, size_t rows) {
    SCOPED(arena_free) Arena scratch = {0};
    bool has_terms = sieve.content->counts.columns > 0;
    sieve.slot_count = COPY_KEYS * sieve.limit + BLOCK_ROWS;
    TRY(ALLOC(&scratch, sieve.slots, sieve.slot_count));
    TRY(ALLOC(&scratch, sieve.followers, sieve.limit));
    TRY(ALLOC(&scratch, sieve.keys, min_size(rows, BLOCK_ROWS) + LOOK_AHEAD));
    sieve.list->count = 0;
    for (; sieve.block_start < rows && sieve.list->count < sieve.limit; sieve.block_start += BLOCK_ROWS) {
        size_t count = min_size(BLOCK_ROWS, rows - sieve.block_start);
        TRY(has_terms ? parallel_for(run, count, ROWS_A_CHUNK, key_chunk, &sieve) : run_check(run));
        for (size_t i = 0; i < count && sieve.list->count < sieve.limit; i++) {
            for (size_t band = 0; band < COPY_KEYS; band++)
                __builtin_prefetch(slot_of(&sieve, sieve.keys[i + LOOK_AHEAD][band]));
            sift(&sieve, sieve.block_start + i, has_terms ? sieve.keys[i] : NULL);
        }
    }
    return STATUS_OK;
}

Status distinct_rows(const Run *run, Arena *arena, const Content *content, size_t wanted, size_t limit,
                     RowList *distinct) {
    size_t rows = content_rows(content);
    Sieve sieve = {content, true, min_size(limit, rows), distinct};
    TRY(ALLOC(arena, distinct->rows, sieve.limit));
    TRY(sift_all(run, sieve, rows));
    sieve.thin_near_copies = false;
    return distinct->count < min_size(wanted, sieve.limit) ? sift_all(run, sieve, rows) : STATUS_OK;
}
