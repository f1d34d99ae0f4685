/* A sentence encoder: a transformer of the BERT family, read from a sentence-transformers folder.
 *
 * A text is split into word pieces (pieces.h). The network turns the pieces into one vector of unit length,
 * with its products in 8-bit integers. A text's vector depends on nothing but the text: not on the others in
 * its batch, nor on the number of threads. An open encoder never changes, so any threads may share it. */
#pragma once

#include "kindred/base/run.h"
#include "kindred/encoder/pieces.h"

enum { ENCODER_NAME_SIZE = 128, FINGERPRINT_SIZE = 33 };

typedef struct Encoder {
    char name[ENCODER_NAME_SIZE];
    char fingerprint[FINGERPRINT_SIZE]; /* hexadecimal; differs when the files would give other vectors */
    size_t dimensions;
    size_t most_pieces; /* of a text, with the special ones; the rest is cut off */
    bool multilingual;  /* otherwise it is taken to read only English */
    const char *prefix; /* what the model expects before a text, such as "query: ", or "" */
    PieceTokenizer *tokenizer;
    struct Network *network;
} Encoder;

/* The files are untrusted. What is not supported is refused by name. */
Status encoder_open(const char *folder, const char *name, Encoder **encoder);
void encoder_close(Encoder **encoder);

/* Text t's pieces are ids[starts[t]] to ids[starts[t + 1] - 1], the special ones included. */
typedef struct {
    size_t count;
    size_t *starts;
    uint32_t *ids;
} PieceLists;

typedef enum {
    TEXT_AS_GIVEN,    /* as sentence-transformers would take it */
    TEXT_FOR_MEANING, /* without markup, links and handles, with hashtags split, prefixed and kept short */
} TextTreatment;

/* For meaning, a text of which nothing is left that the vocabulary knows has no pieces at all. */
Status encoder_tokenize(const Run *run, Arena *arena, const Encoder *encoder, const Str *texts, size_t count,
                        TextTreatment treatment, PieceLists *pieces);

/* Sets vectors[pieces->count][dimensions], to zeros for a text without pieces. Reports progress. */
Status encoder_encode(const Run *run, const Encoder *encoder, const PieceLists *pieces, float *vectors);

/* Sets row[dimensions] to the piece's row of the input embeddings. */
Status encoder_piece_embedding(const Encoder *encoder, uint32_t id, float *row);
