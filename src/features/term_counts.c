/* Bags of words to a sparse matrix of counts. */
#include "vectorizer.h"

#include "kindred/base/kernel.h"
#include "kindred/base/parallel.h"

enum { BITS = 64 };

/* A row's columns as two levels of bits, from which they come out in order without a sort. */
typedef struct {
    uint64_t *columns, *blocks;
    float *sums;
} Accumulator;

typedef struct {
    Bags *bags;
    const int32_t *columns;
    Accumulator *accumulators; /* by worker */
    size_t block_words;
    uint32_t *lengths; /* by bag */
    size_t *targets;   /* by bag: where its entries go */
    Matrix *counts;
    Features *features;
} Counting;

static Status measure_rows(void *context, Chunk chunk) {
    const Counting *counting = context;
    const Bags *bags = counting->bags;
    uint64_t *seen = counting->accumulators[chunk.worker].columns;
    for (size_t bag = chunk.begin; bag < chunk.end; bag++) {
        uint32_t length = 0, unknown = 0;
        for (size_t at = bags->starts[bag]; at < bags->starts[bag + 1]; at++) {
            bags->terms[at] = (uint32_t)counting->columns[bags->terms[at]];
            uint32_t bit = bags->terms[at] + 1; /* 0 for a term that has no column */
            unknown += !bit;
            length += !(seen[bit / BITS] >> bit % BITS & 1) & (bit != 0);
            seen[bit / BITS] |= 1ULL << bit % BITS;
        }
        for (size_t at = bags->starts[bag]; at < bags->starts[bag + 1]; at++)
            seen[(bags->terms[at] + 1) / BITS] = 0;
        counting->lengths[bag] = length;
        counting->features->unknown_terms[counting->features->row_documents[bag]] = unknown;
    }
    return STATUS_OK;
}

static void drain(Accumulator accumulator, size_t block_words, uint32_t *indices, float *values) {
    for (size_t word = 0; word < block_words; accumulator.blocks[word++] = 0)
        for (uint64_t blocks = accumulator.blocks[word]; blocks; blocks &= blocks - 1) {
            size_t block = word * BITS + (size_t)__builtin_ctzll(blocks);
            for (uint64_t bits = accumulator.columns[block]; bits; bits &= bits - 1) {
                size_t column = block * BITS + (size_t)__builtin_ctzll(bits);
                *indices++ = (uint32_t)column;
                *values++ = accumulator.sums[column];
                accumulator.sums[column] = 0;
            }
            accumulator.columns[block] = 0;
        }
}

/* A row of a few terms is put in order by comparing each with all, which has no branches to mispredict. */
KERNEL static void fill_short_row(const uint32_t *columns, size_t count, uint32_t *indices, float *values) {
    uint32_t lanes[LANE_COUNT], ranks[LANE_COUNT] = {0}, repeats[LANE_COUNT] = {0}, owners[LANE_COUNT],
                                taken = 0;
    memcpy(lanes, columns, sizeof lanes);
    for (size_t i = 0; i < count; i++)
#pragma omp simd
        for (size_t lane = 0; lane < LANE_COUNT; lane++) {
            ranks[lane] += columns[i] < lanes[lane];
            repeats[lane] += columns[i] == lanes[lane];
        }
    for (uint32_t lane = 0; lane < count; lane++) {
        owners[ranks[lane]] = lane;
        taken |= (uint32_t)(lanes[lane] != UINT32_MAX) << ranks[lane];
    }
    for (; taken; taken &= taken - 1) {
        uint32_t lane = owners[__builtin_ctz(taken)];
        *indices++ = lanes[lane];
        *values++ = (float)repeats[lane];
    }
}

static void fill_row(const Counting *counting, Accumulator accumulator, size_t bag) {
    const Bags *bags = counting->bags;
    size_t begin = bags->starts[bag], end = bags->starts[bag + 1];
    uint32_t *indices = counting->counts->indices + counting->targets[bag];
    float *values = counting->counts->values + counting->targets[bag];
    if (!bags->values && end - begin <= LANE_COUNT && begin + LANE_COUNT <= bags->starts[bags->count]) {
        fill_short_row(bags->terms + begin, end - begin, indices, values);
        return;
    }
    for (size_t at = begin; at < end; at++) {
        uint32_t column = bags->terms[at];
        if (column == UINT32_MAX)
            continue;
        accumulator.sums[column] += bags->values ? bags->values[at] : 1;
        accumulator.columns[column / BITS] |= 1ULL << column % BITS;
        accumulator.blocks[column / BITS / BITS] |= 1ULL << column / BITS % BITS;
    }
    drain(accumulator, counting->block_words, indices, values);
}

static Status fill_rows(void *context, Chunk chunk) {
    const Counting *counting = context;
    for (size_t bag = chunk.begin; bag < chunk.end; bag++)
        fill_row(counting, counting->accumulators[chunk.worker], bag);
    return STATUS_OK;
}

static void place_rows(const Counting *counting, const bool *readable, Features *features) {
    size_t *starts = features->term_counts.starts, rows = 0;
    for (size_t bag = 0; bag < counting->bags->count; bag++) {
        counting->targets[bag] = starts[rows];
        if (!counting->lengths[bag] && source_is_terms(features->source) &&
            !(readable && readable[features->row_documents[bag]])) {
            features->reasons[features->row_documents[bag]] = REASON_NO_TERMS;
            continue;
        }
        features->row_documents[rows++] = features->row_documents[bag];
        starts[rows] = starts[rows - 1] + counting->lengths[bag];
    }
    features->rows = features->term_counts.rows = rows;
}

Status counts_make(const Pass *pass, Bags *bags, const int32_t *columns) {
    const Run *run = pass->run;
    Arena *arena = pass->arena;
    Features *features = pass->features;
    SCOPED(arena_free) Arena scratch = {0};
    Matrix *counts = &features->term_counts;
    size_t chunk_size = rows_a_chunk(bags->starts, bags->count);
    size_t workers = chunk_size < bags->count ? run_threads(run) : 1;
    Counting counting = {bags, columns, .block_words = counts->columns / BITS / BITS + 1, .counts = counts,
                         .features = features};
    TRY(ALLOC(arena, features->unknown_terms, features->documents));
    TRY(ALLOC(&scratch, counting.accumulators, workers));
    for (size_t worker = 0; worker < workers; worker++) {
        TRY(ALLOC(&scratch, counting.accumulators[worker].sums, counts->columns));
        TRY(ALLOC(&scratch, counting.accumulators[worker].columns, counting.block_words * BITS));
        /* Padded, so that two threads' few words are never in one cache line. */
        TRY(ALLOC(&scratch, counting.accumulators[worker].blocks, counting.block_words + BITS));
    }
    TRY(ALLOC(&scratch, counting.lengths, bags->count));
    TRY(ALLOC(&scratch, counting.targets, bags->count));
    TRY(parallel_for(run, bags->count, chunk_size, measure_rows, &counting));
    for (size_t document = 0; pass->translated && document < features->documents; document++)
        features->unknown_terms[document] *= !pass->translated[document];
    place_rows(&counting, pass->readable, features);
    TRY(ALLOC(arena, counts->indices, matrix_stored(counts)));
    TRY(ALLOC(arena, counts->values, matrix_stored(counts)));
    return parallel_for(run, bags->count, chunk_size, fill_rows, &counting);
}
