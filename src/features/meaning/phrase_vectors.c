#include "kindred/features/phrase_vectors.h"

#include "../vectorizer.h"
#include "kindred/features/meaning.h"
#include "kindred/linalg/svd.h"

struct PhraseEncoder {
    Meaning meaning;
    const Encoder *encoder;
    Matrix components;
};

Status phrase_encoder_load(Arena *arena, const Bundle *state, PhraseEncoder **encoder) {
    PhraseEncoder loaded = {0};
    const Meaning *meaning = &loaded.meaning;
    *encoder = NULL;
    TRY(meaning_load(arena, state, &loaded.meaning));
    if (!meaning->encoded ||
        encoder_find_same(meaning->name, meaning->fingerprint, &loaded.encoder) != STATUS_OK)
        return STATUS_OK;
    if (bundle_find(state, "components.shape"))
        TRY(matrix_load(state, "components", &loaded.components));
    return COPY(arena, *encoder, &loaded, 1);
}

static Status apply_map(const Run *run, Arena *arena, const PhraseEncoder *encoder, const PieceLists *pieces,
                        Matrix *vectors) {
    const PieceMap *map = &encoder->meaning.map;
    uint32_t *readable;
    size_t count = 0;
    TRY(ALLOC(arena, readable, pieces->count));
    for (uint32_t phrase = 0; phrase < pieces->count; phrase++)
        if (pieces->starts[phrase + 1] > pieces->starts[phrase])
            readable[count++] = phrase;
    TRY(matrix_create(arena, pieces->count, map->known.columns, vectors));
    return piece_map_apply(run, map, (PieceRows){encoder->encoder, pieces, readable, count}, readable,
                           vectors);
}

static Status project(const Run *run, Arena *arena, const Matrix *axes, Matrix *vectors) {
    Matrix full = *vectors;
    return axes->columns ? svd_project(run, arena, &full, axes, vectors) : STATUS_OK;
}

Status phrases_encode(const Run *run, Arena *arena, const PhraseEncoder *encoder, const Str *phrases,
                      size_t count, bool estimate, PhraseVectors *vectors) {
    const PieceMap *map = &encoder->meaning.map;
    size_t dimensions = encoder->encoder->dimensions;
    PieceLists pieces;
    TRY(encoder_tokenize(run, arena, encoder->encoder, phrases, count, TEXT_FOR_MEANING, &pieces));
    /* Without its axes, only the map knows the way into its columns. */
    if (estimate || (map->known.columns < dimensions && !map->axes.columns)) {
        TRY(apply_map(run, arena, encoder, &pieces, &vectors->whole));
        vectors->placed = vectors->whole;
    } else {
        TRY(matrix_create(arena, count, dimensions, &vectors->whole));
        TRY(encoder_encode(run, encoder->encoder, &pieces, vectors->whole.values));
        vectors->placed = vectors->whole;
        TRY(project(run, arena, &map->axes, &vectors->placed));
    }
    return project(run, arena, &encoder->components, &vectors->placed);
}
