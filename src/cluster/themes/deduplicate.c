/* Picks the rows that may shape the themes, so that a thousand retweets count for about as much as one
 * tweet. Candidates come from MinHash bands (Broder 1997) and are then compared word by word. A slot
 * remembers only the last row to claim it: a much-copied text claims its slots again at once, and a missed
 * pair does no harm. */
#include "themes.h"

#include "kindred/base/kernel.h"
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

/* What all threads work out about a row, so that the one that decides seldom has to read it. */
typedef struct {
    TermSketch sketch;
    uint32_t keys[MINHASH_KEYS]; /* the first band is of the whole row */
    bool copies_previous;
} Summary;

typedef struct {
    TermSketch sketch;
    uint32_t whole_key;
    uint32_t followers; /* the near-copies met of it */
} Listed;

typedef struct {
    const ThemeData *data;
    size_t bands; /* none without terms, and one to keep all near-copies */
    size_t limit;
    RowList *list;
    Listed *listed; /* [limit] */
    Slot *slots;
    size_t slot_count;
    size_t block_start;
    Summary *summaries; /* for a block of rows */
} Deduplication;

static Status summarise_chunk(void *context, Chunk chunk) {
    const Deduplication *job = context;
    for (size_t i = chunk.begin; i < chunk.end; i++) {
        size_t row = job->block_start + i;
        Summary *summary = &job->summaries[i];
        summary->copies_previous = row > 0 && is_copy(job->data, row - 1, row);
        if (job->bands > 0 && !summary->copies_previous) {
            minhash_keys(&job->data->counts, row, summary->keys);
            summary->sketch = term_sketch(sparse_entries(&job->data->counts, row));
        }
    }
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

static void keep_if_new(Deduplication *job, size_t row, const Summary *summary) {
    if (summary->copies_previous)
        return;
    const uint32_t *keys = summary->keys;
    size_t bands = job->bands;
    for (size_t band = 0; band < bands; band++) {
        Slot slot = *slot_of(job, keys[band]);
        if (slot.place == 0 || slot.key != keys[band])
            continue;
        Listed *listed = &job->listed[slot.place - 1];
        const uint32_t *earlier = &job->list->rows[slot.place - 1];
        if (listed->whole_key == keys[0] && is_copy(job->data, *earlier, row))
            return;
        if (band > 0 && may_be_near_duplicates(listed->sketch, summary->sketch) &&
            is_near_duplicate(job->data, *earlier, row)) {
            if (!is_power_of_four(++listed->followers + 1))
                return;
            bands = 1; /* it is kept, but its leader goes on standing for the group */
        }
    }
    job->listed[job->list->count] = (Listed){summary->sketch, keys[0]};
    job->list->rows[job->list->count++] = (uint32_t)row;
    for (size_t band = 0; band < bands; band++)
        *slot_of(job, keys[band]) = (Slot){keys[band], (uint32_t)job->list->count};
}

/* Asks for the slots of a later row, and for what those of a sooner one point to. */
KERNEL_INLINE void look_ahead(const Deduplication *job, const Summary *summary) {
    for (size_t band = 0; band < job->bands; band++) {
        __builtin_prefetch(slot_of(job, summary[2 * LOOK_AHEAD].keys[band]));
        uint32_t key = summary[LOOK_AHEAD].keys[band];
        Slot slot = *slot_of(job, key);
        __builtin_prefetch(job->listed + (slot.key == key) * (slot.place - (slot.place > 0)));
    }
}

static Status scan_rows(const Run *run, Deduplication job, size_t rows) {
    SCOPED(arena_free) Arena scratch = {0};
    job.slot_count = MINHASH_KEYS * job.limit + BLOCK_ROWS;
    TRY(ALLOC(&scratch, job.slots, job.slot_count));
    TRY(ALLOC(&scratch, job.listed, job.limit));
    TRY(ALLOC(&scratch, job.summaries, min_size(rows, BLOCK_ROWS) + 2 * LOOK_AHEAD));
    job.list->count = 0;
    for (; job.block_start < rows && job.list->count < job.limit; job.block_start += BLOCK_ROWS) {
        size_t count = min_size(BLOCK_ROWS, rows - job.block_start);
        TRY(parallel_for(run, count, ROWS_A_CHUNK, summarise_chunk, &job));
        for (size_t i = 0; i < count && job.list->count < job.limit; i++) {
            look_ahead(&job, &job.summaries[i]);
            keep_if_new(&job, job.block_start + i, &job.summaries[i]);
        }
    }
    return STATUS_OK;
}

Status deduplicate_rows(const Run *run, Arena *arena, const ThemeData *data, size_t wanted, size_t limit,
                        RowList *distinct) {
    size_t rows = theme_data_rows(data);
    Deduplication job = {data, data->counts.columns > 0 ? MINHASH_KEYS : 0, min_size(limit, rows), distinct};
    TRY(ALLOC(arena, distinct->rows, job.limit));
    TRY(scan_rows(run, job, rows));
    job.bands = min_size(job.bands, 1);
    return distinct->count < min_size(wanted, job.limit) ? scan_rows(run, job, rows) : STATUS_OK;
}
