/* Parsed JSON values to documents. */
#pragma once

#include "layouts.h"
#include "reader.h"

/* The node that has a role, and what it is called. */
typedef struct {
    const Node *node;
    Str name;
    int rank;
} Choice;

/* Starts as {.reader = reader}. */
typedef struct {
    Reader *reader;
    const Layout *page_layout; /* of the page around the records in hand, or NULL */
    Interner included;         /* the ids under the page's `includes`, each after its list's initial */
    Buffer included_nodes;
    const Node *taken[ROLE_COUNT];     /* the record's nodes that are not fields */
    const Node *zone, *clock;          /* those that may complete its time */
    Buffer taken_texts;                /* the const Node * of each name in `text_field` */
    Interner edited;                   /* the first ids of posts that were edited */
    Buffer latest_edits;               /* the size_t number of each one's latest version so far */
    Interner spoken_for[LAYOUT_COUNT]; /* each made for its layout's first post */
    Buffer path, text, id;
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

/* The steps of reading a record. Options override `choices`. `usual` is the type for a new field, or 0. */
Status record_set_roles(JsonRecords *records, const Node *record, Choice choices[ROLE_COUNT]);
Status record_add_member(JsonRecords *records, const Node *member);
Status record_add_node(JsonRecords *records, uint32_t slot, const Node *node, FieldType usual);

/* `post` is `record`, or what that wraps. */
Status post_fill(JsonRecords *records, const Layout *layout, const Node *record, const Node *post);

/* What the page includes under `list` ("posts" or "users") with this id, or NULL. */
const Node *page_included(JsonRecords *records, const char *list, const Node *id);
