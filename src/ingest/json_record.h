/* Parsed JSON values to documents. */
#pragma once

#include "layouts.h"
#include "reader.h"

/* Starts as {.reader = reader}. */
typedef struct {
    Reader *reader;
    const Layout *page_layout; /* of the page around the records in hand, or NULL */
    Interner included;         /* the ids under the page's `includes`, each after its list's initial */
    Buffer included_nodes;
    const Node *taken[ROLE_COUNT];     /* the record's nodes that are not fields */
    Interner spoken_for[LAYOUT_COUNT]; /* each made for its layout's first post */
    Buffer path, text;
    Arena values; /* the record's arrays, written as text */
    bool surveyed;
} JsonRecords;

/* The member that holds the documents, if `value` is a page of them rather than one. */
const Node *page_documents(const JsonRecords *records, const Node *value);

/* Reads each record in `list`, a member of `page`. */
Status records_read_list(JsonRecords *records, const Node *page, const Node *list);

/* Reads a page, a record, or a stream's notice. */
Status records_read(JsonRecords *records, const Node *value);

void records_free(JsonRecords *records);

/* Reads one record. */
Status record_read(JsonRecords *records, const Node *value);

/* What the page includes under `list` ("tweets" or "users") with this id, or NULL. */
const Node *page_included(JsonRecords *records, const char *list, const Node *id);
