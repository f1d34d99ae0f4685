/* The one way by which documents reach fits, predictions, maps and refits. Texts'
 * vectors are costly, so the dataset gets the means to ask for those that it needs. */
#pragma once

#include "kindred/corpus/request_documents.h"
#include "kindred/corpus/snapshot.h"
#include "kindred/features/features.h"

/* One of `at`, `fetched` and `sent` is set. */
typedef struct {
    const Snapshot *at;        /* the corpus's documents, in order of arrival ... */
    const SequenceList *among; /* ... or only these, of which the undated take their arrival time */
    const StoredDocument *fetched;
    size_t fetched_count;
    Service *service; /* with `fetched` */
    const RequestDocuments *sent;
    const Filter *filter; /* may be NULL; not for `fetched` */
} DocumentSource;

typedef struct {
    Dataset dataset;
    uint32_t *places;  /* [dataset.count]: where each is in `among`, if that was given */
    Features features; /* from load_features() */
} Loaded;

Status load_documents(const Run *run, Arena *arena, const DocumentSource *source, const DatasetParts *parts,
                      Loaded *loaded);

/* The parts that the vectorizer wants, and what it makes of them. */
Status load_features(const Run *run, Arena *arena, const DocumentSource *source, const Vectorizer *vectorizer,
                     Loaded *loaded);
