/* Building and reading cJSON trees.
 *
 * Building needs no checks. Every function here takes NULL for a node that could not be made and marks the
 * parent, and json_write() refuses a tree with such a mark. So build and print with these, not with
 * cJSON_Add*, cJSON_Print* or cJSON_Parse*:
 *
 *     cJSON *reply = json_object();
 *     json_add_integer(reply, "k", k);
 *     cJSON *sizes = json_add_array(reply, "sizes");
 *     json_add_integer(sizes, NULL, size);
 */
#pragma once

#include "kindred/base/buffer.h"
#include "kindred/base/option.h"
#include "kindred/base/run.h"

#include <cjson/cJSON.h>

cJSON *json_object(void);
cJSON *json_array(void);

/* For SCOPED(json_free). */
void json_free(cJSON **tree);

/* Hands a SCOPED tree on. */
static inline cJSON *json_take(cJSON **tree) {
    cJSON *taken = *tree;
    *tree = NULL;
    return taken;
}

/* Takes `child` over and returns it, or NULL. `key` is copied; it is NULL when `parent` is an array. */
cJSON *json_add(cJSON *parent, const char *key, cJSON *child);
cJSON *json_add_object(cJSON *parent, const char *key);
cJSON *json_add_array(cJSON *parent, const char *key);
void json_add_copy(cJSON *parent, const char *key, const cJSON *tree); /* NULL gives null */
void json_add_null(cJSON *parent, const char *key);
void json_add_bool(cJSON *parent, const char *key, bool value);
void json_add_integer(cJSON *parent, const char *key, int64_t value);
void json_add_number(cJSON *parent, const char *key, double value);    /* NAN gives null */
void json_add_float(cJSON *parent, const char *key, float value);      /* 0.1f gives 0.1 */
void json_add_text(cJSON *parent, const char *key, const char *value); /* NULL gives null */
void json_add_str(cJSON *parent, const char *key, Str value);          /* may hold NULs; absent gives null */
void json_add_time(cJSON *parent, const char *key, int64_t time);      /* TIME_NONE gives null */
void json_add_raw(cJSON *parent, const char *key, Str json);           /* valid JSON; absent gives null */

/* Ids are numbers to us and strings to clients. */
void json_add_id(cJSON *parent, const char *key, int64_t id);
void json_add_warnings(cJSON *parent, const Warnings *warnings);

/* A Str as a key, or as one of cJSON's strings, which end at a NUL. One within is spelt as two bytes that
 * no UTF-8 text holds. NULL on failure. */
#define PACKED_NUL "\xC0\x80"
const char *json_key(Arena *arena, Str name);

/* The reverse, for a node's `string` or `valuestring`. */
Status json_unpack(Arena *arena, const char *packed, Str *text);

/* A string, number or boolean as text. Absent for anything else, and for NULL. */
Status json_scalar_text(Arena *arena, const cJSON *value, Str *text);

/* Whether the node is NULL or bears the mark. Does not look further down. */
bool json_lost_a_child(const cJSON *node);

/* Appends the tree as compact text. */
Status json_write(Buffer *buffer, const cJSON *tree);

/* The fewest digits that read back the same; `null` when not finite. */
void json_write_number(Buffer *buffer, double value);

/* The text ends in a NUL. */
Status json_print(Arena *arena, const cJSON *tree, Str *text);

/* Refuses ill-formed UTF-8, trailing bytes, a repeated key and a number out of range. A whole number that a
 * double would lose digits of becomes a string of its digits. */
Status json_parse(Str text, cJSON **tree);

/* By exact name. NULL when the member is missing or null, or `object` is NULL. */
const cJSON *json_get(const cJSON *object, const char *key);

/* Fails unless `object` is NULL or an object whose keys are all among `keys`: CHOICES("a", "b"). */
Status json_only_keys(const cJSON *object, const char *const *keys);

/* Reads one value into the option's member. */
Status json_read_option(Arena *arena, const Option *option, const cJSON *value, void *values);

/* Resets `values`, then reads `object`, which may be NULL, into it. A null is as good as missing. A key that
 * is neither in `table` nor in `other_keys` (which the caller reads itself; may be NULL) is refused. */
Status json_read_options(Arena *arena, const Option *table, const char *const *other_keys,
                         const cJSON *object, void *values);

/* Adds a member for each option that is set, in the form that json_read_options() reads. */
void json_echo_options(cJSON *object, const Option *table, const void *values);

/* An array of {"name", "type", "default", "help", "minimum", "maximum", "choices"}; the last three where they
 * apply. The schema is OptionDescription. */
cJSON *json_describe_options(const Option *table);

/* RFC 9457: {"title", "status", "code", "detail", "field", "record"}; the last two where they are known. */
cJSON *json_problem(const Error *error);
unsigned problem_http_status(const Error *error);
