/* A linear map from a text's word pieces to its vector.
 *
 * A text is a unit row of sublinear TF-IDF over its pieces. Each piece that the sample had adds a learnt
 * vector. One that it lacked adds a learnt projection of its input embedding, so a rare word still lands near
 * its synonyms. */
#pragma once

#include "kindred/encoder/encoder.h"
#include "kindred/linalg/matrix.h"

typedef struct {
    uint32_t *ids;     /* [known.rows], ascending */
    float *idf;        /* [known.rows + 1]; the last is that of any other piece */
    Matrix known;      /* [ids][columns] */
    Matrix projection; /* [the encoder's dimensions][columns] */
    float *intercept;  /* [columns] */
    Matrix axes;       /* from the encoder's vectors to the columns; none if they are the same */
} PieceMap;

/* Texts, as rows of `pieces`. */
typedef struct {
    const Encoder *encoder;
    const PieceLists *pieces;
    const uint32_t *texts;
    size_t count;
} PieceRows;

/* `targets` has a row for each text, and is left centred. */
Status piece_map_fit(const Run *run, Arena *arena, PieceRows sample, Matrix *targets, PieceMap *map);

/* Sets rows[i] of `vectors` to the unit vector of text i, which does not depend on the others. */
Status piece_map_apply(const Run *run, const PieceMap *map, PieceRows texts, const uint32_t *rows,
                       const Matrix *vectors);

Status piece_map_save(const PieceMap *map, Bundle *state);
Status piece_map_load(const Bundle *state, PieceMap *map);
