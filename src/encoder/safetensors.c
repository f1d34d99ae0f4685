#include "safetensors.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"

#include <math.h>
#include <stdio.h>

enum { MOST_HEADER_BYTES = 1 << 20, HALVES_AT_ONCE = 16384 };

/* Within this, no layer of the greatest width can make an infinite hidden state. */
static const float GREATEST_WEIGHT = 1e4F;

static const struct {
    const char *name;
    size_t size;
} TYPES[] = {[TENSOR_F32] = {"F32", 4}, [TENSOR_F16] = {"F16", 2}, [TENSOR_BF16] = {"BF16", 2}};

Status tensor_file_open(const char *folder, XXH3_state_t *hash, TensorFile *file) {
    *file = (TensorFile){.hash = hash};
    TRY(model_file_open(folder, "model.safetensors", &file->file));
    uint64_t length;
    TRY(model_file_read(&file->file, 0, sizeof length, &length));
    if (length > MOST_HEADER_BYTES)
        return FAIL_MALFORMED("model.safetensors does not start with a header. It may be a Git LFS pointer.");
    file->data_start = sizeof length + length;
    file->unclaimed = file->file.size - min_size(file->data_start, file->file.size);
    SCOPED(arena_free) Arena scratch = {0};
    char *text;
    TRY(ALLOC(&scratch, text, length + 1));
    TRY(model_file_read(&file->file, sizeof length, length, text));
    return model_json_parse("The header of model.safetensors", (Str){text, length}, &file->header);
}

void tensor_file_close(TensorFile *file) {
    model_file_close(&file->file);
    model_json_free(&file->header);
}

static bool has_shape(const cJSON *shape, size_t rows, size_t columns) {
    return cJSON_GetArraySize(shape) == (columns ? 2 : 1) &&
           cJSON_GetNumberValue(shape->child) == (double)rows &&
           (!columns || cJSON_GetNumberValue(shape->child->next) == (double)columns);
}

static Status read_type(const cJSON *entry, Tensor *tensor) {
    const char *name = member_text(entry, "dtype", "");
    for (tensor->type = 0; tensor->type < COUNT_OF(TYPES); tensor->type++)
        if (strcmp(name, TYPES[tensor->type].name) == 0)
            return STATUS_OK;
    return FAIL_UNSUPPORTED("The dtype \"%.20s\" of %s is not supported; F32, F16 and BF16 are.", name,
                            tensor->name);
}

Status tensor_find(TensorFile *file, const char *module, const char *part, size_t rows, size_t columns,
                   Tensor *tensor) {
    snprintf(tensor->name, sizeof tensor->name, "%s.%s", module, part);
    const cJSON *entry = member(file->header, tensor->name), *offsets = member(entry, "data_offsets");
    if (!entry)
        return FAIL_MALFORMED("model.safetensors lacks %s.", tensor->name);
    TRY(read_type(entry, tensor));
    if (!has_shape(member(entry, "shape"), rows, columns))
        return FAIL_MALFORMED("%s does not have the shape that config.json implies.", tensor->name);
    size_t begin, end, size = rows * max_size(columns, 1) * TYPES[tensor->type].size;
    if (size > file->unclaimed ||
        !model_json_size(cJSON_GetArrayItem(offsets, 1), file->file.size - file->data_start, &end) ||
        !model_json_size(cJSON_GetArrayItem(offsets, 0), end, &begin) || end - begin != size)
        return FAIL_MALFORMED("model.safetensors is cut short, or has wrong data_offsets for %s.",
                              tensor->name);
    file->unclaimed -= size;
    tensor->offset = file->data_start + begin;
    return STATUS_OK;
}

/* An F16's infinities and NaNs come out at 65,536 or more, and are refused as too large. */
static KERNEL void widen(TensorType type, const uint16_t *halves, size_t count, float *values) {
    for (size_t i = 0; i < count; i++) {
        uint32_t half = halves[i];
        uint32_t bits = type == TENSOR_BF16 ? half << 16 : (half & 0x8000) << 16 | (half & 0x7FFF) << 13;
        float value;
        memcpy(&value, &bits, sizeof value);
        values[i] = type == TENSOR_BF16 ? value : value * 0x1p112F;
    }
}

static KERNEL bool are_moderate(const float *values, size_t count) {
    int beyond = 0;
    for (size_t i = 0; i < count; i++)
        beyond |= !(fabsf(values[i]) <= GREATEST_WEIGHT);
    return !beyond;
}

Status tensor_read(const TensorFile *file, const Tensor *tensor, size_t first, size_t count, float *values) {
    size_t size = TYPES[tensor->type].size, offset = tensor->offset + first * size;
    if (tensor->type == TENSOR_F32)
        TRY(model_file_read(&file->file, offset, count * size, values));
    for (size_t done = 0; tensor->type != TENSOR_F32 && done < count; done += HALVES_AT_ONCE) {
        uint16_t halves[HALVES_AT_ONCE];
        size_t taken = min_size(count - done, HALVES_AT_ONCE);
        TRY(model_file_read(&file->file, offset + done * size, taken * size, halves));
        widen(tensor->type, halves, taken, values + done);
    }
    if (!are_moderate(values, count))
        return FAIL_MALFORMED("%s has a weight that is NaN or beyond %g.", tensor->name, GREATEST_WEIGHT);
    XXH3_128bits_update(file->hash, values, count * sizeof *values);
    return STATUS_OK;
}
