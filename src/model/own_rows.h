/* A body's own rows as CSV, each with its cluster, label and score. */
#pragma once

#include "kindred/base/interner.h"
#include "kindred/corpus/request_documents.h"
#include "kindred/render/listing.h"
#include "kindred/view/fit.h"

/* Starts as {.most_columns = ...}. */
typedef struct {
    size_t most_columns;
    Interner columns;
    Buffer key;
    StrMap last_uses; /* by name, its last record in the high half, and its repeats there in the low */
    uint64_t record;
    Buffer added[3]; /* the names of our columns */
    Listing *listing;
    const Members *members;
    const Str *labels;
    size_t member;
} OwnRows;

/* For the reading that describes the documents. */
RecordWatcher own_rows_learn_columns(OwnRows *rows);

/* Names our columns, with a warning if the body has taken one's name. */
Status own_rows_name_added(const Run *run, OwnRows *rows);

/* Reads the body again. The members are the documents that pass the filter, in order. */
Status own_rows_write(OwnRows *rows, RequestDocuments sent, const Filter *filter, const Members *members,
                      const Str *labels, Spool *output);
void own_rows_free(OwnRows *rows);
