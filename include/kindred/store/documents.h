/* Reading documents. `corpus` must have been read in the same transaction. */
#pragma once

#include "kindred/base/run.h"
#include "kindred/document/dataset.h"
#include "kindred/document/filter.h"
#include "kindred/store/corpora.h"

typedef struct {
    Document document;
    int64_t sequence; /* rises in order of arrival; only a replacement with all new content gets a new one */
    int64_t arrived_at;
    bool undated; /* it came without a timestamp */
} StoredDocument;

static inline int64_t stored_time(const StoredDocument *stored) {
    return stored->document.timestamp == TIME_NONE ? stored->arrived_at : stored->document.timestamp;
}

/* The document is good until the visitor returns. Setting `*stop` ends the scan. */
typedef Status (*DocumentVisitor)(void *context, const StoredDocument *stored, bool *stop);

/* {0} is every document. */
typedef struct {
    const Filter *filter; /* its time range skips blocks of documents without reading them */
    int64_t after;        /* only sequence numbers above this */
    bool date_by_arrival; /* a document without a timestamp is given its arrival time */
    const Run *run;       /* for cancelling; may be NULL */
    int64_t edited_from;  /* unless 0, only the blocks that this change or a later one has edited */
} Scan;

/* In order of sequence. */
Status documents_scan(Transaction *read, const Corpus *corpus, const Scan *scan, DocumentVisitor visit,
                      void *context);

/* `sequences` may be NULL; otherwise it gets each document's, ascending. `scan->run` must be set. */
Status documents_load(Transaction *read, const Corpus *corpus, const Scan *scan, const DatasetParts *parts,
                      Arena *arena, Dataset *dataset, int64_t **sequences);

/* Sequence numbers, ascending. */
typedef struct {
    int64_t *items;
    size_t count;
} SequenceList;

/* The place of the first that is not below `sequence`. */
size_t sequence_place(const SequenceList *among, int64_t sequence);

/* Loads the listed documents alone. (*places)[dataset->count] is each one's place in the list. */
Status documents_load_among(Transaction *read, const Corpus *corpus, const Scan *scan, SequenceList among,
                            const DatasetParts *parts, Arena *arena, Dataset *dataset, uint32_t **places);

/* Fills found[count]. One that is not there has sequence 0 and an absent id. Ask for many at once, since
 * neighbours are read together. */
Status documents_fetch(Transaction *read, const Corpus *corpus, const Str *ids, size_t count, Arena *arena,
                       StoredDocument *found);

/* Sets the sequence number, and the timestamp or else the arrival time, of each that is there. */
Status documents_locate(Transaction *read, const Corpus *corpus, const Str *ids, size_t count,
                        int64_t *sequences, int64_t *times);

/* Visits those of sequences[count], which ascend, that are still there. `index` says which it is. */
typedef Status (*PickVisitor)(void *context, size_t index, const StoredDocument *stored);
Status documents_pick(Transaction *read, const Corpus *corpus, const int64_t *sequences, size_t count,
                      PickVisitor visit, void *context);

/* As documents_fetch(), by sequence numbers in any order. */
Status documents_fetch_numbered(Transaction *read, const Corpus *corpus, const int64_t *sequences,
                                size_t count, Arena *arena, StoredDocument *found);

typedef struct {
    int64_t sequence; /* that the document had */
    bool replaced;    /* if so, a scan with the same `after` meets its successor, unless that went too */
    unsigned revised; /* unless 0, the document is still there, and these CONTENT_ parts of it changed */
} Removal;

/* Which of the documents that were there when the corpus's `sequence` was `after` have gone since. The log is
 * kept for some minutes; `*complete` is false when it no longer reaches back that far. */
Status documents_removed_since(Transaction *read, const Corpus *corpus, int64_t after, Arena *arena,
                               Removal **removals, size_t *count, bool *complete);
