#include "tree.h"

#include "cells.h"

#include <yajl/yajl_gen.h>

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

static void print(void *output, const char *text, size_t length) {
    buffer_append(output, text, length);
}

static void generate(yajl_gen generator, const Node *node, const Node *omitted) {
    bool object = node->kind == NODE_OBJECT;
    if (node->kind == NODE_STRING) {
        yajl_gen_string(generator, (const unsigned char *)node->text.data, node->text.length);
    } else if (node->kind < NODE_STRING) {
        yajl_gen_number(generator, node->text.data, node->text.length); /* writes any literal as it is */
    } else {
        (object ? yajl_gen_map_open : yajl_gen_array_open)(generator);
        EACH_CHILD(child, node) {
            if (child != omitted && object)
                yajl_gen_string(generator, (const unsigned char *)child->key.data, child->key.length);
            if (child != omitted)
                generate(generator, child, NULL);
        }
        (object ? yajl_gen_map_close : yajl_gen_array_close)(generator);
    }
}

Status node_write(const Node *node, const Node *omitted, Buffer *output) {
    yajl_gen generator = yajl_gen_alloc(NULL);
    if (!generator)
        return FAIL_NO_MEMORY();
    yajl_gen_config(generator, yajl_gen_print_callback, print, output);
    generate(generator, node, omitted);
    yajl_gen_free(generator);
    return buffer_status(output);
}
