/* Strict reading. cJSON lets ill-formed UTF-8 and repeated keys through, cuts a string at \u0000 or a bad
 * escape, and rounds long integers, so the text is prepared before it and the tree checked after. */
#include "kindred/base/interner.h"
#include "kindred/base/numbers.h"
#include "kindred/render/json.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <unicode/utf8.h>

enum { NESTING_LIMIT = 200 };

static Status malformed(const char *fault, size_t at) {
    return FAIL(STATUS_MALFORMED, "malformed_json", "This is not valid JSON: %s near byte %zu.", fault,
                at + 1);
}

static size_t span(Str text, size_t at, const char *allowed) {
    size_t end = at;
    while (end < text.length && text.data[end] && strchr(allowed, text.data[end]))
        end++;
    return end - at;
}

static Status prepare_string(Str text, size_t *at, Buffer *prepared) {
    size_t copied = (*at)++;
    for (UChar32 character = 0; character != '"';) {
        if (*at >= text.length)
            return malformed("a string is not closed", *at);
        size_t start = *at;
        U8_NEXT((const uint8_t *)text.data, *at, text.length, character);
        if (character < ' ')
            return malformed(character < 0 ? "it is not UTF-8" : "a control character is not escaped", start);
        if (character != '\\' || *at == text.length || text.data[(*at)++] != 'u')
            continue;
        if (span((Str){text.data, min_size(text.length, *at + 4)}, *at, "0123456789abcdefABCDEF") < 4)
            return malformed("\\u needs four hexadecimal digits", start);
        if (memcmp(text.data + *at, "0000", 4) == 0) {
            buffer_append(prepared, text.data + copied, start - copied);
            buffer_append_str(prepared, STR(PACKED_NUL));
            copied = *at += 4;
        }
    }
    buffer_append(prepared, text.data + copied, *at - copied);
    return STATUS_OK;
}

static void prepare_number(Str number, Buffer *prepared) {
    const Str exact_limit = STR("9007199254740992");
    size_t sign = number.data[0] == '-';
    Str digits = {number.data + sign, number.length - sign};
    bool too_long = digits.length >= exact_limit.length && span(digits, 0, "0123456789") == digits.length &&
                    (digits.length > exact_limit.length || str_compare(digits, exact_limit) > 0);
    buffer_append(prepared, "\"", too_long);
    buffer_append_str(prepared, number);
    buffer_append(prepared, "\"", too_long);
}

static Status prepare(Str text, Buffer *prepared) {
    ptrdiff_t depth = 0;
    for (size_t at = 0; at < text.length;) {
        char byte = text.data[at];
        if (byte == '"') {
            TRY(prepare_string(text, &at, prepared));
        } else if (byte == '-' || (byte >= '0' && byte <= '9')) {
            size_t length = span(text, at, "0123456789+-.eE");
            prepare_number((Str){text.data + at, length}, prepared);
            at += length;
        } else {
            depth += (byte == '[' || byte == '{') - (byte == ']' || byte == '}');
            if (depth > NESTING_LIMIT)
                return FAIL(STATUS_INVALID, "too_deep", "JSON may be nested %d deep at most.", NESTING_LIMIT);
            if (byte == '\0')
                return malformed("there is a NUL", at);
            buffer_append(prepared, text.data + at++, 1);
        }
    }
    buffer_append(prepared, "", 1);
    return buffer_status(prepared);
}

static Status check(const cJSON *node) {
    if (cJSON_IsNumber(node) && !isfinite(node->valuedouble))
        return FAIL(STATUS_INVALID, "invalid_number", "A number must lie between -1.7e308 and 1.7e308.");
    SCOPED(interner_free) Interner keys = {0};
    uint32_t count = 0;
    for (const cJSON *child = node->child; child; child = child->next) {
        Status status = check(child);
        if (!child->string) {
            TRY(status);
            continue;
        }
        TRY(error_within(status, child->string));
        uint32_t id;
        TRY(interner_add(&keys, str_from(child->string), &id));
        if (id != count++)
            return FAIL_FIELD(STATUS_INVALID, "duplicate_key", child->string,
                              "The key `%.80s` is there twice. Give it once.", child->string);
    }
    return STATUS_OK;
}

Status json_parse(Str text, cJSON **tree) {
    /* Every parse writes cJSON's global error position. */
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    *tree = NULL;
    SCOPED(buffer_free) Buffer prepared = {0};
    TRY(prepare(text, &prepared));
    const char *end = prepared.data;
    pthread_mutex_lock(&lock);
    errno = 0;
    SCOPED(json_free) cJSON *parsed = cJSON_ParseWithLengthOpts(prepared.data, prepared.length, &end, true);
    bool out_of_memory = errno == ENOMEM;
    pthread_mutex_unlock(&lock);
    if (!parsed && out_of_memory)
        return FAIL_NO_MEMORY();
    if (!parsed)
        return malformed(*end ? "something is out of place" : "it ends early", (size_t)(end - prepared.data));
    TRY(check(parsed));
    *tree = json_take(&parsed);
    return STATUS_OK;
}

const cJSON *json_get(const cJSON *object, const char *key) {
    const cJSON *member = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNull(member) ? NULL : member;
}
