/* The sentiment of stored documents. It is remembered by sequence number, so asking again reads only the
 * documents that are new. */
#pragma once

#include "kindred/corpus/snapshot.h"
#include "kindred/sentiment/sentiment.h"

/* Sets sentiments[among.count]. One that has been deleted has POLARITY_NONE, or what it had before. */
Status sentiments_of_stored(const Snapshot *at, SequenceList among, Sentiment *sentiments);
