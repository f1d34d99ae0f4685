/* The vectors of documents' texts, at a signed byte a dimension. Documents that have the same text share one,
 * in any corpus, and it is erased with the last of them. */
#pragma once

#include "kindred/store/corpora.h"

/* Which encoder's. */
typedef struct {
    const char *fingerprint;
    size_t dimensions;
} VectorSpace;

typedef struct {
    uint64_t halves[2];
} TextHash;

TextHash text_hash_of(Str text);

/* Sets vector[dimensions] if it is `*found`. */
Status vectors_find(Transaction *read, VectorSpace space, TextHash hash, int8_t *vector, bool *found);

Status vectors_document_has(Transaction *read, VectorSpace space, int64_t corpus, int64_t sequence,
                            bool *has);

typedef struct {
    int64_t sequence;
    TextHash hash;
    const int8_t *vector;
} DocumentVector;

/* In one unsynced transaction. Leaves out the documents that have lost their text since `corpus` was read. */
Status vectors_add(Database *database, VectorSpace space, const Corpus *corpus,
                   const DocumentVector *documents, size_t count);

/* The encoded documents of a range of sequence numbers. While the corpus is not `purging`, a segment with the
 * same number and edition has the same content. */
typedef struct {
    int64_t number, edition;
    size_t count;
    int64_t *sequences; /* [count], ascending */
    int8_t *vectors;    /* [count][dimensions] */
} VectorSegment;

/* In order, and without their arrays, which the second function reads. That may lower `count`. */
Status vectors_list_segments(Transaction *read, VectorSpace space, const Corpus *corpus, Arena *arena,
                             VectorSegment **segments, size_t *count);
Status vectors_read_segment(Transaction *read, VectorSpace space, const Corpus *corpus, Arena *arena,
                            VectorSegment *segment);

/* Deletes some vectors of an encoder that has not been among the `loaded` for 30 days. */
Status vectors_expire(Database *database, const char *const *loaded, size_t count);
