#include "piece_map.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/features/meaning.h"
#include "kindred/linalg/row_product.h"
#include "kindred/linalg/vector.h"
#include "ridge.h"

#include <stdlib.h>

enum { TEXTS_A_CHUNK = 256, PIECES_A_CHUNK = 64 };

static const float PENALTY = 0.3F;

/* The length of a piece's input embedding, beside the 1 of its own column. */
static const float EMBEDDING_LENGTH = 0.7F;

/* The distinct pieces of some texts, numbered in order of id. */
typedef struct {
    PieceRows rows;
    size_t count, longest;
    uint32_t *ids;       /* [count] */
    uint32_t *columns;   /* by id: its number plus 1, or 0 for a special piece or an absent one */
    float *idf;          /* [count] */
    uint32_t *places;    /* [workers][count], zero between uses */
    Matrix table;        /* [count]: what each adds to a text */
    const PieceMap *map; /* this and the rest are for applying it */
    const uint32_t *targets;
    const Matrix *vectors;
} PieceSet;

static Status collect_pieces(const Run *run, Arena *arena, PieceRows rows, PieceSet *set) {
    size_t size = piece_tokenizer_size(rows.encoder->tokenizer);
    const size_t *starts = rows.pieces->starts;
    *set = (PieceSet){rows};
    TRY(ALLOC(arena, set->columns, size));
    for (const uint32_t *text = rows.texts; text < rows.texts + rows.count; text++) {
        set->longest = max_size(set->longest, starts[*text + 1] - starts[*text]);
        for (size_t at = starts[*text]; at < starts[*text + 1]; at++)
            set->columns[rows.pieces->ids[at]] = 1;
    }
    for (uint32_t id = 0; id < size; id++)
        if (set->columns[id])
            set->columns[id] = piece_is_special(rows.encoder->tokenizer, id) ? 0 : (uint32_t)++set->count;
    TRY(ALLOC(arena, set->ids, set->count));
    for (uint32_t id = 0; id < size; id++)
        if (set->columns[id])
            set->ids[set->columns[id] - 1] = id;
    TRY(ALLOC(arena, set->idf, set->count + 1));
    return ALLOC(arena, set->places, run_threads(run) * set->count);
}

/* In order of first use, which is the same whatever the other texts are. Returns how many. */
static size_t count_pieces(const PieceSet *set, size_t worker, size_t row, uint32_t *indices, float *values) {
    const PieceLists *pieces = set->rows.pieces;
    uint32_t *places = set->places + worker * set->count, count = 0;
    size_t text = set->rows.texts[row];
    for (size_t at = pieces->starts[text]; at < pieces->starts[text + 1]; at++) {
        uint32_t column = set->columns[pieces->ids[at]];
        if (!column--)
            continue;
        if (!places[column]) {
            indices[count] = column;
            values[count] = 0;
            places[column] = ++count;
        }
        values[places[column] - 1]++;
    }
    for (size_t i = 0; i < count; i++)
        places[indices[i]] = 0;
    return count;
}

static void weigh_pieces(const PieceSet *set, const uint32_t *indices, float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        values[i] = sublinear_tf(values[i]) * set->idf[indices[i]];
    vector_normalize(values, count);
}

static Status read_embedding(const Encoder *encoder, uint32_t id, float *row) {
    TRY(encoder_piece_embedding(encoder, id, row));
    vector_normalize(row, encoder->dimensions);
    for (size_t i = 0; i < encoder->dimensions; i++)
        row[i] *= EMBEDDING_LENGTH;
    return STATUS_OK;
}

/* Also sets the set's IDF. */
static Status make_tfidf(Arena *arena, PieceSet *set, Matrix *tfidf) {
    size_t rows = set->rows.count, stored = 0;
    for (const uint32_t *text = set->rows.texts; text < set->rows.texts + rows; text++)
        stored += set->rows.pieces->starts[*text + 1] - set->rows.pieces->starts[*text];
    TRY(matrix_create_sparse(arena, rows, set->count, stored, tfidf));
    for (size_t row = 0, *starts = tfidf->starts; row < rows; row++)
        starts[row + 1] = starts[row] + count_pieces(set, 0, row, tfidf->indices + starts[row],
                                                     tfidf->values + starts[row]);
    for (size_t at = 0; at < matrix_stored(tfidf); at++)
        set->idf[tfidf->indices[at]]++;
    for (size_t piece = 0; piece <= set->count; piece++)
        set->idf[piece] = 1 + logf((float)(1 + rows) / (1 + set->idf[piece]));
    for (size_t row = 0, *starts = tfidf->starts; row < rows; row++)
        weigh_pieces(set, tfidf->indices + starts[row], tfidf->values + starts[row],
                     starts[row + 1] - starts[row]);
    return STATUS_OK;
}

Status piece_map_fit(const Run *run, Arena *arena, PieceRows sample, Matrix *targets, PieceMap *map) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t dimensions = sample.encoder->dimensions;
    PieceSet set;
    RidgeInputs inputs, weights;
    Matrix embeddings;
    TRY(collect_pieces(run, &scratch, sample, &set));
    TRY(make_tfidf(&scratch, &set, &inputs.sparse));
    TRY(matrix_create(&scratch, set.count, dimensions, &embeddings));
    for (size_t piece = 0; piece < set.count; piece++)
        TRY(read_embedding(sample.encoder, set.ids[piece], matrix_row(&embeddings, piece)));
    TRY(matrix_create(&scratch, sample.count, dimensions, &inputs.dense));
    TRY(rows_times_table(run, &inputs.sparse, &embeddings, &inputs.dense));
    TRY(ALLOC(arena, map->intercept, targets->columns));
    TRY(matrix_center(targets, map->intercept));
    TRY(ridge_fit(run, &scratch, &inputs, targets, PENALTY, &weights));

    TRY(COPY(arena, map->ids, set.ids, set.count));
    TRY(COPY(arena, map->idf, set.idf, set.count + 1));
    TRY(matrix_copy(arena, &weights.dense, &map->projection));
    TRY(matrix_create(arena, set.count, targets->columns, &map->known));
    TRY(rows_times_table(run, &embeddings, &map->projection, &map->known));
    vector_add_scaled(map->known.values, 1, weights.sparse.values, matrix_stored(&map->known));
    return STATUS_OK;
}

static int compare_ids(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

static Status fill_table(void *context, Chunk chunk) {
    SCOPED(arena_free) Arena scratch = {0};
    const PieceSet *set = context;
    const PieceMap *map = set->map;
    float *embedding;
    TRY(ALLOC(&scratch, embedding, map->projection.rows));
    for (size_t piece = chunk.begin; piece < chunk.end; piece++) {
        const uint32_t *known =
            bsearch(&set->ids[piece], map->ids, map->known.rows, sizeof *known, compare_ids);
        size_t place = known ? (size_t)(known - map->ids) : map->known.rows;
        float *row = matrix_row(&set->table, piece);
        set->idf[piece] = map->idf[place];
        if (known) {
            memcpy(row, matrix_row(&map->known, place), map->known.columns * sizeof *row);
            continue;
        }
        TRY(read_embedding(set->rows.encoder, set->ids[piece], embedding));
        row_times_table((Entries){map->projection.rows, embedding}, &map->projection, row);
    }
    return STATUS_OK;
}

static Status place_texts(void *context, Chunk chunk) {
    SCOPED(arena_free) Arena scratch = {0};
    const PieceSet *set = context;
    uint32_t *indices;
    float *values;
    TRY(ALLOC(&scratch, indices, set->longest));
    TRY(ALLOC(&scratch, values, set->longest));
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        size_t count = count_pieces(set, chunk.worker, row, indices, values);
        float *vector = matrix_row(set->vectors, set->targets[row]);
        weigh_pieces(set, indices, values, count);
        row_times_table((Entries){count, values, indices}, &set->table, vector);
        vector_add_scaled(vector, 1, set->map->intercept, set->table.columns);
        vector_normalize(vector, set->table.columns);
    }
    return STATUS_OK;
}

Status piece_map_apply(const Run *run, const PieceMap *map, PieceRows texts, const uint32_t *rows,
                       const Matrix *vectors) {
    SCOPED(arena_free) Arena scratch = {0};
    PieceSet set;
    TRY(collect_pieces(run, &scratch, texts, &set));
    TRY(matrix_create(&scratch, set.count, map->known.columns, &set.table));
    set.map = map;
    set.targets = rows;
    set.vectors = vectors;
    TRY(parallel_for(run, set.count, PIECES_A_CHUNK, fill_table, &set));
    return parallel_for(run, texts.count, TEXTS_A_CHUNK, place_texts, &set);
}

Status piece_map_save(const PieceMap *map, Bundle *state) {
    TRY(BUNDLE_PUT(state, "meaning.ids", map->ids, map->known.rows));
    TRY(BUNDLE_PUT(state, "meaning.idf", map->idf, map->known.rows + 1));
    TRY(BUNDLE_PUT(state, "meaning.intercept", map->intercept, map->known.columns));
    TRY(matrix_save(&map->known, "meaning.known", state));
    if (map->axes.columns)
        TRY(matrix_save(&map->axes, "meaning.axes", state));
    return matrix_save(&map->projection, "meaning.projection", state);
}

Status piece_map_load(const Bundle *state, PieceMap *map) {
    *map = (PieceMap){0};
    if (bundle_find(state, "meaning.axes.shape"))
        TRY(matrix_load(state, "meaning.axes", &map->axes));
    TRY(matrix_load(state, "meaning.known", &map->known));
    TRY(matrix_load(state, "meaning.projection", &map->projection));
    TRY(BUNDLE_GET(state, "meaning.ids", map->ids, map->known.rows));
    TRY(BUNDLE_GET(state, "meaning.idf", map->idf, map->known.rows + 1));
    return BUNDLE_GET(state, "meaning.intercept", map->intercept, map->known.columns);
}

Status meaning_keep_pieces(const Bundle *state, PieceTest test, void *context, Bundle *kept) {
    PieceMap map;
    size_t count = 0;
    TRY(piece_map_load(state, &map));
    for (size_t piece = 0; piece < map.known.rows; piece++) {
        bool passes;
        TRY(test(context, map.ids[piece], &passes));
        map.ids[count] = map.ids[piece];
        map.idf[count] = map.idf[piece];
        memmove(matrix_row(&map.known, count), matrix_row(&map.known, piece),
                map.known.columns * sizeof(float));
        count += passes;
    }
    map.idf[count] = map.idf[map.known.rows];
    map.known.rows = count;
    return piece_map_save(&map, kept);
}
