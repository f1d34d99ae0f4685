#include "counts_and_vector.h"

#include "kindred/base/number_text.h"

#include <endian.h>
#include <float.h>

enum { DIMENSION_LIMIT = 65536 };

/* What is not a number becomes NAN, for the one check at the end. */
static inline void add_coordinate(Buffer *vector, Str text) {
    double number = number_value(text, '.');
    BUFFER_PUSH(vector, float, fabs(number) <= FLT_MAX ? (float)number : NAN);
}

static void add_listed(Buffer *vector, Str list) {
    for (size_t at = 0, start = 0; at <= list.length; at++) {
        if (at < list.length && list.data[at] != ',')
            continue;
        add_coordinate(vector, cell_trim((Str){list.data + start, at - start}));
        start = at + 1;
    }
}

/* Each digit's value plus one, in both alphabets of RFC 4648. */
static void fill_base64_values(uint8_t values[256]) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (uint8_t i = 0; i < 64; i++)
        values[(uint8_t)digits[i]] = i + 1;
    values['-'] = values['+'];
    values['_'] = values['/'];
}

/* Adds nothing unless the text is whole floats. With Nettle's decoder, an upload of embeddings in base64
 * takes 49% more CPU time. */
static void add_base64(Buffer *vector, Str text) {
    uint8_t values[256] = {0};
    fill_base64_values(values);
    while (text.length && text.data[text.length - 1] == '=')
        text.length--;
    size_t size = text.length * 3 / 4;
    uint8_t *bytes = buffer_extend(vector, size + 3);
    bool valid = bytes && size % sizeof(float) == 0 && text.length % 4 != 1;
    for (size_t at = 0; valid && at < text.length; at += 4, bytes += 3) {
        uint32_t group = 0;
        for (size_t i = at; i < at + 4; i++) {
            uint32_t value = i < text.length ? values[(uint8_t)text.data[i]] : 1;
            valid &= value != 0;
            group = group << 6 | (value - 1);
        }
        memcpy(bytes, (uint8_t[]){(uint8_t)(group >> 16), (uint8_t)(group >> 8), (uint8_t)group}, 3);
    }
    vector->length = valid ? size : 0;
    _Static_assert(BYTE_ORDER == LITTLE_ENDIAN, "the bytes are taken as this machine's floats");
}

Status record_set_vector(Ingest *ingest, const Node *node) {
    if (ingest->document.vector)
        return record_has_twice("vector");
    Buffer *vector = &ingest->vector;
    vector->length = 0;
    if (node->kind == NODE_ARRAY) {
        EACH_CHILD(item, node) {
            add_coordinate(vector, item->kind == NODE_NUMBER ? item->text : STR(""));
        }
    } else if (node->kind == NODE_STRING && starts_with(node->text, STR("[")) &&
               node->text.data[node->text.length - 1] == ']') {
        add_listed(vector, (Str){node->text.data + 1, node->text.length - 2});
    } else if (node->kind == NODE_STRING) {
        add_base64(vector, node->text);
    }
    TRY(buffer_status(vector));
    const float *values = BUFFER_ITEMS(vector, float);
    size_t dimensions = BUFFER_COUNT(vector, float), settled = ingest->request.schema->dimensions;
    if (dimensions == 0 || dimensions > DIMENSION_LIMIT)
        return FAIL_FIELD(STATUS_INVALID, "invalid_vector", "vector",
                          "`vector` must be an array of 1 to %d numbers, or base64 of little-endian float32.",
                          DIMENSION_LIMIT);
    for (size_t i = 0; i < dimensions; i++)
        if (!isfinite(values[i]))
            return FAIL_FIELD(STATUS_INVALID, "invalid_vector", "vector",
                              "Item %zu of `vector` must be a finite number that fits a float32.", i + 1);
    if (settled && dimensions != settled)
        return FAIL_FIELD(STATUS_INVALID, "vector_length", "vector",
                          "`vector` has %zu numbers, but the others have %zu.", dimensions, settled);
    ingest->document.vector = values;
    ingest->document.dimensions = dimensions;
    return STATUS_OK;
}
