/* Vectors for texts that are not documents, such as labels, to be compared with a fit's rows. Nothing of them
 * is kept. */
#pragma once

#include "kindred/features/features.h"

typedef struct PhraseEncoder PhraseEncoder;

/* From a vectorizer's `state`, which it borrows. NULL if the fit had no encoder, or that is not loaded. */
Status phrase_encoder_load(Arena *arena, const Bundle *state, PhraseEncoder **encoder);

/* A row for each phrase; zeros for one that cannot be read. */
typedef struct {
    Matrix whole;  /* of unit length, to be compared with each other */
    Matrix placed; /* in the fit's columns, which may be fewer */
} PhraseVectors;

/* An estimate takes next to no time. */
Status phrases_encode(const Run *run, Arena *arena, const PhraseEncoder *encoder, const Str *phrases,
                      size_t count, bool estimate, PhraseVectors *vectors);
