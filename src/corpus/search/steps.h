/* A search scores every document's stored vector, with no index, and encodes what is missing: all of it if
 * that is little, and otherwise the most promising documents while a job does the rest. */
#pragma once

#include "kindred/corpus/snapshot.h"
#include "kindred/corpus/text_vectors.h"

/* `name` may be NULL and `query` absent; a refusal of the query names `query_field`. */
Status corpus_choose_encoder(const Run *run, const Snapshot *at, const char *name, Str query,
                             const char *query_field, const Encoder **encoder);

/* Finds the job that encodes the corpus, or queues it. */
Status encoding_job_ensure(Service *service, const Corpus *corpus, const Encoder *encoder, int64_t *job);

typedef struct {
    const Encoder *encoder;
    int8_t *vector;
    float scale;
} QueryVector;

/* The cosine, or -INFINITY for a text that the encoder read nothing of. */
float query_score(const QueryVector *query, const int8_t *vector, float scale);

/* The documents that have a text and pass the filter, in order. Starts as {0}. */
typedef struct {
    Buffer sequences; /* int64_t */
    Buffer scores;    /* float; NAN for one that is not encoded */
    size_t pending;   /* those are so many ... */
    size_t work;      /* ... and would take this much encoding_work() */
} Candidates;

Status candidates_add(Candidates *candidates, int64_t sequence, float score);
void candidates_free(Candidates *candidates);

Status candidates_score(const Run *run, const Snapshot *at, const Filter *filter, const QueryVector *query,
                        Candidates *candidates);

/* Drops those without a score, and those that `wanted` others score higher than. */
Status candidates_keep_best(Candidates *candidates, size_t wanted);

/* In bytes of a short text. The encoder reads only the start of a long one, but all of it is held. */
static inline size_t encoding_work(Str text) {
    enum { EACH_TEXT = 24, READ_BYTES = 600 };
    return EACH_TEXT + (text.length < READ_BYTES ? text.length : READ_BYTES) + text.length / 16;
}

/* Cuts a list of sequence numbers, which ascend, down to about `work`, keeping the documents that share the
 * query's rarer words. */
Status keep_most_promising(const Run *run, const Snapshot *at, Str query, size_t work, SequenceList *pending);
