/* One JSON value in memory: its nodes in the order written, each followed by its descendants. */
#pragma once

#include "kindred/base/buffer.h"

typedef enum { NODE_NULL, NODE_BOOLEAN, NODE_NUMBER, NODE_STRING, NODE_ARRAY, NODE_OBJECT } NodeKind;

typedef struct {
    Str key;
    Str text;      /* of a scalar; a number's is as written */
    uint32_t span; /* itself and its descendants */
    NodeKind kind;
} Node;

#define EACH_CHILD(child, parent)                                                                            \
    for (const Node *child = (parent) + 1; child < (parent) + (parent)->span; child += child->span)

static inline bool node_is(const Node *node, NodeKind kind) {
    return node && node->kind == kind;
}

/* "a number", for messages. */
const char *node_kind_name(const Node *node);

/* NULL when `object` is NULL, is not an object, or lacks the key. */
const Node *node_member(const Node *object, Str key);

/* A key, or keys with dots between them. */
const Node *node_at(const Node *object, Str path);

/* The first value other than null at these paths, listed with `|`. `path` may be NULL. */
const Node *node_first(const Node *object, const char *paths, Str *path);

/* Appends the node as JSON, leaving out the child `omitted`, if any. */
Status node_write(const Node *node, const Node *omitted, Buffer *output);

/* Whether it is a text in pieces, as chats keep formatted ones: a list of strings, and of objects with a
 * `type`. */
bool node_is_in_pieces(const Node *node);
Status node_join_pieces(const Node *node, Arena *arena, Str *text);
