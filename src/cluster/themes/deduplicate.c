/* Picks the rows that may shape the themes, so that a thousand retweets count for about as much as one
 * tweet. Candidates come from MinHash bands (Broder 1997) and are then compared word by word. A slot
 * remembers only the last row to claim it: a much-copied text claims its slots again at once, and a missed
 * pair does no harm. */
#include "themes.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/features/near_duplicates.h"
#include "kindred/linalg/vector.h"

#include <math.h>

enum { BLOCK_ROWS = 16384, ROWS_A_CHUNK = 512, LOOK_AHEAD = 8 };

static const float NEAR_COSINE = 0.9F;

typedef struct {
    uint32_t key;
    uint32_t place; /* in the list, plus one */
} Slot;

typedef struct {
    const ThemeData *data;
    bool thin_near_copies;
    size_t limit;
    RowList *list;
    uint32_t *followers; /* [limit]: the near-copies met of each listed row */
    Slot *slots;
    size_t slot_count;
    size_t block_start;
    uint32_t (*keys)[MINHASH_KEYS]; /* for a block of rows; the first band is of the whole row */
} Deduplication;

static Status key_chunk(void *context, Chunk chunk) {
    const Deduplication *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++)
        minhash_keys(&job->data->counts, job->block_start + i, job->keys[i]);
    return STATUS_OK;
}

static bool is_near_duplicate(const ThemeData *data, size_t first, size_t second) {
    if (!rows_are_near_duplicates(&data->counts, first, second))
        return false;
    const Matrix *vectors = &data->vectors;
    return is_known_by_terms(data, first) ||
           row_dot(vectors, first, matrix_row(vectors, second)) >=
               NEAR_COSINE * sqrtf(row_squared_norm(vectors, first) * row_squared_norm(vectors, second));
}

static Slot *slot_of(const Deduplication *job, uint32_t key) {
    return &job->slots[(uint64_t)key * job->slot_count >> 32];
}

static bool is_power_of_four(uint32_t number) {
    return (number & (number - 1)) == 0 && (number & 0x55555555U);
}

static void keep_if_new(Deduplication *job, size_t row, const uint32_t *keys) {
    if (row > 0 && is_copy(job->data, row - 1, row))
        return;
    size_t bands = job->thin_near_copies ? MINHASH_KEYS : 1;
    for (size_t band = 0; band < bands && keys; band++) {
        Slot slot = *slot_of(job, keys[band]);
        if (slot.place == 0 || slot.key != keys[band])
            continue;
        size_t earlier = job->list->rows[slot.place - 1];
        if (is_copy(job->data, earlier, row))
            return;
        if (band > 0 && is_near_duplicate(job->data, earlier, row)) {
            if (!is_power_of_four(++job->followers[slot.place - 1] + 1))
                return;
            bands = 1; /* it is kept, but its leader goes on standing for the group */
        }
    }
    job->list->rows[job->list->count++] = (uint32_t)row;
    for (size_t band = 0; band < bands && keys; band++)
        *slot_of(job, keys[band]) = (Slot){keys[band], (uint32_t)job->list->count};
}

static Status scan_rows(const Run *run, Deduplication job, size_t rows) {
    SCOPED(arena_free) Arena scratch = {0};
    bool has_terms = job.data->counts.columns > 0;
    job.slot_count = MINHASH_KEYS * job.limit + BLOCK_ROWS;
    TRY(ALLOC(&scratch, job.slots, job.slot_count));
    TRY(ALLOC(&scratch, job.followers, job.limit));
    TRY(ALLOC(&scratch, job.keys, min_size(rows, BLOCK_ROWS) + LOOK_AHEAD));
    job.list->count = 0;
    for (; job.block_start < rows && job.list->count < job.limit; job.block_start += BLOCK_ROWS) {
        size_t count = min_size(BLOCK_ROWS, rows - job.block_start);
        TRY(has_terms ? parallel_for(run, count, ROWS_A_CHUNK, key_chunk, &job) : run_check(run));
        for (size_t i = 0; i < count && job.list->count < job.limit; i++) {
            for (size_t band = 0; band < MINHASH_KEYS; band++)
                __builtin_prefetch(slot_of(&job, job.keys[i + LOOK_AHEAD][band]));
            keep_if_new(&job, job.block_start + i, has_terms ? job.keys[i] : NULL);
        }
    }
    return STATUS_OK;
}

Status deduplicate_rows(const Run *run, Arena *arena, const ThemeData *data, size_t wanted, size_t limit,
                        RowList *distinct) {
    size_t rows = theme_data_rows(data);
    Deduplication job = {data, true, min_size(limit, rows), distinct};
    TRY(ALLOC(arena, distinct->rows, job.limit));
    TRY(scan_rows(run, job, rows));
    job.thin_near_copies = false;
    return distinct->count < min_size(wanted, job.limit) ? scan_rows(run, job, rows) : STATUS_OK;
}
