/* The sentiment of stored documents. It is remembered by sequence number, so asking again reads only the
 * documents that are new. */
#pragma once

#include "kindred/corpus/snapshot.h"
#include "kindred/document/derived.h"

/* Sets sentiments[among.count]. One that has been deleted has POLARITY_NONE, or what it had before. */
Status sentiments_of_stored(const Snapshot *at, SequenceList among, Sentiment *sentiments);

/* The column that a dataset would have, for texts that have been judged already. */
Status derived_column(Arena *arena, Derived derived, ColumnRequest request, const Sentiment *sentiments,
                      size_t count, Column *column);
