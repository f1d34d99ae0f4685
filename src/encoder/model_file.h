/* The files of a model's folder. They are read and never mapped, so changing one cannot raise SIGBUS. */
#pragma once

#include "kindred/base/str.h"

#include <cjson/cJSON.h>

#define FAIL_MALFORMED(...) FAIL(STATUS_MALFORMED, "malformed_encoder", __VA_ARGS__)
#define FAIL_UNSUPPORTED(...) FAIL(STATUS_UNSUPPORTED, "unsupported_encoder", __VA_ARGS__)

typedef struct {
    const char *name;
    int descriptor; /* -1 when closed */
    size_t size;
} ModelFile;

/* Fails with STATUS_NOT_FOUND if there is none. Close it even then. */
Status model_file_open(const char *folder, const char *name, ModelFile *file);
void model_file_close(ModelFile *file);

Status model_file_read(const ModelFile *file, size_t offset, size_t size, void *bytes);
Status model_file_read_all(Arena *arena, const char *folder, const char *name, size_t most_bytes, Str *bytes);

/* `name` is for the message. */
Status model_json_parse(const char *name, Str text, cJSON **tree);
void model_json_free(cJSON **tree);

/* Whether `item` is a whole number from 0 to `most`. */
bool model_json_size(const cJSON *item, size_t most, size_t *size);

static inline const cJSON *member(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static inline const char *member_text(const cJSON *object, const char *key, const char *otherwise) {
    const char *text = cJSON_GetStringValue(member(object, key));
    return text ? text : otherwise;
}
