/* The way through a JSON value to a list of records, at any depth. A list's path is the keys above it with
 * dots between them, whatever arrays lie on the way. An outline either follows the way to a known list or,
 * given none, weighs every list that it passes. */
#pragma once

#include "../record/record.h"
#include "../values/json_node.h"

enum { DEPTH_CAPACITY = 128 };

/* Starts with only `ingest` and `wanted` set. */
typedef struct {
    Ingest *ingest;
    Str wanted;
    Buffer path; /* of the value to come */
    Str key;     /* the end of that */
    size_t depth;
    struct {
        size_t path_length;
        uint32_t list; /* the innermost that it is, or is in */
        bool is_list;
    } open[DEPTH_CAPACITY];
    size_t wanted_depth; /* while inside the wanted list */
    bool met_wanted;

    Interner paths; /* the first stands for the top-level values */
    Buffer lists;
    bool is_complete; /* reading on would not change the choice */
} Outline;

static inline bool outline_is_in_records(const Outline *outline) {
    return outline->wanted_depth;
}

Status outline_key(Outline *outline, Str key);
Status outline_value(Outline *outline, NodeKind kind, Str text);
void outline_close(Outline *outline);

/* Takes the list that has the most prose, if any has, as the upload's choice. */
Status outline_choose(Outline *outline);
void outline_free(Outline *outline);
