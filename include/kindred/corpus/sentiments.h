/* The sentiment of stored documents. It is remembered by sequence number, so asking again reads only the
 * documents that are new. */
#pragma once

#include "kindred/corpus/snapshot.h"
#include "kindred/document/derived.h"

/* Sets sentiments[among.count]. One that has been deleted has POLARITY_NONE, or what it had before. */
Status sentiments_of_stored(const Snapshot *at, SequenceList among, Sentiment *sentiments);

/* The same, within a run of the caller's. */
Status sentiments_obtain(const Run *run, const Snapshot *at, SequenceList among, Sentiment *sentiments);

/* Of documents in hand, in any order. Those that are not remembered are judged on this thread. */
Status sentiments_of_fetched(const Snapshot *at, const StoredDocument *found, size_t count,
                             Sentiment *sentiments);

/* Says that they will soon be asked for. A thread then judges them while a core is idle, and reads do
 * whatever it has not, so no answer depends on it. */
void sentiments_expect(Service *service, const Corpus *corpus);
void *sentiments_ahead_main(void *service);

/* Sentiments have few values, so what follows from one is worked out once for each value that occurs. */
enum { SENTIMENT_VALUES = POLARITY_COUNT << 8 };
typedef struct {
    Sentiment values[SENTIMENT_VALUES];
    size_t count;
    uint16_t *places; /* in `values`, of each that was given */
} DistinctSentiments;

Status sentiments_distinct(Arena *arena, const Sentiment *sentiments, size_t count,
                           DistinctSentiments *distinct);

/* The column that a dataset would have, for texts that have been judged already. */
Status derived_column(Arena *arena, Derived derived, ColumnRequest request, const Sentiment *sentiments,
                      size_t count, Column *column);
