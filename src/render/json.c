/* Building and writing trees. */
#include "kindred/render/json.h"

#include "kindred/base/print.h"
#include "kindred/document/field.h"
#include "kindred/document/time.h"

#include <math.h>
#include <stdio.h>

/* The mark, in the unused `valueint` of an object or array, that it lacks a child. */
enum { LOST_A_CHILD = -1 };

cJSON *json_object(void) {
    return cJSON_CreateObject();
}

cJSON *json_array(void) {
    return cJSON_CreateArray();
}

void json_free(cJSON **tree) {
    cJSON_Delete(json_take(tree));
}

cJSON *json_add(cJSON *parent, const char *key, cJSON *child) {
    if (cJSON_IsArray(parent) ? cJSON_AddItemToArray(parent, child)
                              : cJSON_AddItemToObject(parent, key, child))
        return child;
    cJSON_Delete(child);
    if (parent)
        parent->valueint = LOST_A_CHILD;
    return NULL;
}

bool json_lost_a_child(const cJSON *node) {
    return !node || (node->type & (cJSON_Array | cJSON_Object) && node->valueint == LOST_A_CHILD);
}

cJSON *json_add_object(cJSON *parent, const char *key) {
    return json_add(parent, key, json_object());
}

cJSON *json_add_array(cJSON *parent, const char *key) {
    return json_add(parent, key, json_array());
}

void json_add_copy(cJSON *parent, const char *key, const cJSON *tree) {
    json_add(parent, key, tree ? cJSON_Duplicate(tree, true) : cJSON_CreateNull());
}

void json_add_null(cJSON *parent, const char *key) {
    json_add(parent, key, cJSON_CreateNull());
}

void json_add_bool(cJSON *parent, const char *key, bool value) {
    json_add(parent, key, cJSON_CreateBool(value));
}

void json_add_integer(cJSON *parent, const char *key, int64_t value) {
    json_add_number(parent, key, (double)value);
}

void json_add_number(cJSON *parent, const char *key, double value) {
    json_add(parent, key, isfinite(value) ? cJSON_CreateNumber(value) : cJSON_CreateNull());
}

void json_add_float(cJSON *parent, const char *key, float value) {
    json_add_number(parent, key, float_as_written(value));
}

void json_add_text(cJSON *parent, const char *key, const char *value) {
    json_add(parent, key, value ? cJSON_CreateString(value) : cJSON_CreateNull());
}

/* NULL on failure. */
static const char *pack(Buffer *packed, Str text) {
    for (const char *nul; text.length && (nul = memchr(text.data, '\0', text.length));) {
        size_t before = (size_t)(nul - text.data);
        buffer_append(packed, text.data, before);
        buffer_append_str(packed, STR(PACKED_NUL));
        text = (Str){nul + 1, text.length - before - 1};
    }
    buffer_append_str(packed, text);
    buffer_append(packed, "", 1);
    return packed->failed ? NULL : packed->data;
}

static void add_packed(cJSON *parent, const char *key, Str text, cJSON *(*create)(const char *)) {
    SCOPED(buffer_free) Buffer packed = {0};
    json_add(parent, key, !text.data ? cJSON_CreateNull() : pack(&packed, text) ? create(packed.data) : NULL);
}

void json_add_str(cJSON *parent, const char *key, Str value) {
    add_packed(parent, key, value, cJSON_CreateString);
}

void json_add_raw(cJSON *parent, const char *key, Str json) {
    add_packed(parent, key, json, cJSON_CreateRaw);
}

void json_add_time(cJSON *parent, const char *key, int64_t time) {
    char text[TIME_TEXT_SIZE];
    json_add_text(parent, key, time == TIME_NONE ? NULL : time_format(time, text).data);
}

const char *json_key(Arena *arena, Str name) {
    SCOPED(buffer_free) Buffer packed = {0};
    return pack(&packed, name) ? arena_copy(arena, packed.data, packed.length, 1) : NULL;
}

Status json_unpack(Arena *arena, const char *packed, Str *text) {
    char *bytes;
    TRY(ALLOC(arena, bytes, strlen(packed) + 1));
    size_t length = 0;
    for (; *packed; packed++, length++) {
        if (packed[0] == PACKED_NUL[0] && packed[1] == PACKED_NUL[1])
            packed++;
        else
            bytes[length] = *packed;
    }
    *text = (Str){bytes, length};
    return STATUS_OK;
}

Status json_scalar_text(Arena *arena, const cJSON *value, Str *text) {
    char digits[NUMBER_TEXT_SIZE];
    if (cJSON_IsString(value))
        return json_unpack(arena, value->valuestring, text);
    if (cJSON_IsNumber(value))
        return str_copy(arena, number_format(value->valuedouble, digits), text);
    *text = cJSON_IsTrue(value) ? STR("true") : cJSON_IsFalse(value) ? STR("false") : (Str){0};
    return STATUS_OK;
}

void json_write_number(Buffer *buffer, double value) {
    char text[NUMBER_TEXT_SIZE];
    if (fabs(value) <= 0x1p53 && value == (double)(int64_t)value)
        print_integer(buffer, (int64_t)value);
    else if (fabs(value) > 0x1p53 && isfinite(value)) /* bare digits would be read back as a string */
        buffer_printf(buffer, "%.16e", value);
    else
        buffer_append_str(buffer, isfinite(value) ? number_format(value, text) : STR("null"));
}

static Status write_string(Buffer *buffer, const char *packed) {
    SCOPED(arena_free) Arena scratch = {0};
    Str text = str_from(packed);
    if (memchr(text.data, PACKED_NUL[0], text.length))
        TRY(json_unpack(&scratch, packed, &text));
    print_quoted(buffer, text);
    return STATUS_OK;
}

static Status write_children(Buffer *buffer, const cJSON *parent) {
    bool keyed = cJSON_IsObject(parent);
    buffer_append(buffer, keyed ? "{" : "[", 1);
    for (const cJSON *child = parent->child; child; child = child->next) {
        if (child != parent->child)
            buffer_append_str(buffer, STR(","));
        if (keyed) {
            TRY(write_string(buffer, child->string));
            buffer_append_str(buffer, STR(":"));
        }
        TRY(json_write(buffer, child));
    }
    buffer_append(buffer, keyed ? "}" : "]", 1);
    return STATUS_OK;
}

Status json_write(Buffer *buffer, const cJSON *tree) {
    if (json_lost_a_child(tree))
        return FAIL_NO_MEMORY();
    if (tree->type & (cJSON_Array | cJSON_Object))
        TRY(write_children(buffer, tree));
    else if (tree->type & cJSON_String)
        TRY(write_string(buffer, tree->valuestring));
    else if (tree->type & cJSON_Number)
        json_write_number(buffer, tree->valuedouble);
    else if (tree->type & cJSON_Raw)
        buffer_append_str(buffer, str_from(tree->valuestring));
    else
        buffer_append_str(buffer, cJSON_IsTrue(tree)    ? STR("true")
                                  : cJSON_IsFalse(tree) ? STR("false")
                                                        : STR("null"));
    return buffer_status(buffer);
}

Status json_print(Arena *arena, const cJSON *tree, Str *text) {
    SCOPED(buffer_free) Buffer buffer = {0};
    TRY(json_write(&buffer, tree));
    text->length = buffer.length;
    buffer_append(&buffer, "", 1);
    return BUFFER_FINISH(&buffer, arena, text->data);
}

void json_add_id(cJSON *parent, const char *key, int64_t id) {
    char text[24];
    snprintf(text, sizeof text, "%lld", (long long)id);
    json_add_text(parent, key, text);
}

void json_add_warnings(cJSON *parent, const Warnings *warnings) {
    cJSON *list = json_add_array(parent, "warnings");
    for (size_t i = 0; warnings && i < warnings->count; i++)
        json_add_text(list, NULL, warnings->items[i]);
}
