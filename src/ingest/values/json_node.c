#include "json_node.h"

#include "cells.h"
#include "kindred/base/print.h"

const char *node_kind_name(const Node *node) {
    static const char *const names[] = {"null", "a boolean", "a number", "a string", "an array", "an object"};
    return names[node->kind];
}

const Node *node_member(const Node *object, Str key) {
    if (node_is(object, NODE_OBJECT))
        EACH_CHILD(member, object) {
            if (str_equal(member->key, key))
                return member;
        }
    return NULL;
}

const Node *node_at(const Node *object, Str path) {
    while (object) {
        const Node *whole = node_member(object, path);
        const char *dot = whole ? NULL : memchr(path.data, '.', path.length);
        if (!dot)
            return whole;
        size_t length = (size_t)(dot - path.data);
        object = node_member(object, (Str){path.data, length});
        path = (Str){dot + 1, path.length - length - 1};
    }
    return NULL;
}

const Node *node_first(const Node *object, const char *paths, Str *path) {
    for (Str next; word_list_next(&paths, &next);) {
        const Node *node = node_at(object, next);
        if (node && node->kind != NODE_NULL) {
            if (path)
                *path = next;
            return node;
        }
    }
    return NULL;
}

static void write_children(const Node *node, const Node *omitted, Buffer *output) {
    bool object = node->kind == NODE_OBJECT, first = true;
    buffer_append(output, object ? "{" : "[", 1);
    EACH_CHILD(child, node) {
        if (child == omitted)
            continue;
        if (!first)
            buffer_append(output, ",", 1);
        first = false;
        if (object) {
            print_quoted(output, child->key);
            buffer_append(output, ":", 1);
        }
        (void)node_write(child, NULL, output); /* the buffer remembers a failure */
    }
    buffer_append(output, object ? "}" : "]", 1);
}

Status node_write(const Node *node, const Node *omitted, Buffer *output) {
    if (node->kind == NODE_STRING)
        print_quoted(output, node->text);
    else if (node->kind < NODE_STRING)
        buffer_append_str(output, node->text);
    else
        write_children(node, omitted, output);
    return buffer_status(output);
}

bool node_is_in_pieces(const Node *node) {
    if (!node_is(node, NODE_ARRAY))
        return false;
    EACH_CHILD(piece, node) {
        if (piece->kind != NODE_STRING && !node_member(piece, STR("type")))
            return false;
    }
    return true;
}

/* Two bare strings in a row are lines, since no change of style parts them. */
Status node_join_pieces(const Node *node, Arena *arena, Str *text) {
    SCOPED(buffer_free) Buffer joined = {0};
    bool follows_string = false;
    EACH_CHILD(piece, node) {
        const Node *words = piece->kind == NODE_STRING ? piece : node_member(piece, STR("text"));
        if (follows_string && words == piece)
            buffer_append(&joined, "\n", 1);
        if (node_is(words, NODE_STRING))
            buffer_append_str(&joined, words->text);
        follows_string = words == piece;
    }
    TRY(buffer_status(&joined));
    return str_copy(arena, joined.length ? buffer_str(&joined) : STR(""), text);
}
