/* Parsed JSON values to documents. */
#pragma once

#include "../record/sample.h"
#include "social_media_layouts.h"

/* The node that has a role, and what it is called. */
typedef struct {
    const Node *node;
    Str name;
    int rank;
} RoleChoice;

/* Starts with only `ingest` and `survey_dates` set. */
typedef struct {
    Ingest *ingest;
    const Layout *page_layout;     /* of the page around the records in hand, or NULL */
    StrMap included;               /* the nodes under the page's `includes`, by their list's initial and id */
    const Node *taken[ROLE_COUNT]; /* the record's nodes that are not fields */
    const Node *zone, *clock;      /* those that may complete its time */
    Buffer taken_texts;            /* the const Node * of each name in `text_field` */
    StrMap latest_edits;           /* by an edited post's first id, the number of its latest version so far */
    Interner mapped_keys[LAYOUT_COUNT]; /* the keys that each layout maps or drops; filled on first use */
    Buffer path, text, id;
    Arena values;                                       /* the record's arrays, written as text */
    Status (*survey_dates)(Ingest *ingest, Str column); /* parses the body again, to settle the date order */
    bool surveyed;
    Sample *sample;   /* if set, the records go here and give no documents */
    bool has_lists;   /* in or beside the sampled records */
    bool has_content; /* some sampled record is surely a document, such as a post or a vector */
} JsonRecords;

/* Whether a key of an object that is no document may hold its documents. */
bool key_holds_documents(Str key);

/* The member that holds the documents, if `value` is a page of them rather than one. */
const Node *page_documents(const JsonRecords *records, const Node *value);

/* Reads each record in `list`, a member of `page`. */
Status json_read_list(JsonRecords *records, const Node *page, const Node *list);

/* Reads a page, a record, or a stream's notice. */
Status json_read_value(JsonRecords *records, const Node *value);

void json_records_free(JsonRecords *records);

/* Whether what is named as a text shows that its object is no page, which may have a `message` of its own. */
bool text_makes_a_document(Str key, Str text);
bool has_own_text(const Node *value);

/* Reads one record. */
Status json_sample_record(JsonRecords *records, const Node *record);
Status json_read_record(JsonRecords *records, const Node *value);

/* The steps of reading a record. Options override `choices`. `usual` is the type for a new field, or 0. */
Status record_set_roles(JsonRecords *records, const Node *record, RoleChoice choices[ROLE_COUNT]);
Status record_add_member(JsonRecords *records, const Node *member);
Status record_add_node(JsonRecords *records, uint32_t field_id, const Node *node, FieldType usual);

/* `post` is `record`, or what that wraps. */
Status post_fill(JsonRecords *records, const Layout *layout, const Node *record, const Node *post);

/* x_includes.c: `name` is the key of a list under `includes`. */
Status page_index_included(JsonRecords *records, const Node *page, const char *name);

/* What the page includes under `list` ("posts" or "users") with this id, or NULL. */
const Node *page_included(JsonRecords *records, const char *list, const Node *id);
