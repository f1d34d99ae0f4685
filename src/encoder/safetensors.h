/* model.safetensors: eight bytes of length, a JSON header of that length, and then the tensors' bytes. */
#pragma once

#include "model_file.h"

#include <xxhash.h>

typedef struct {
    ModelFile file;
    cJSON *header;
    size_t data_start;
    size_t unclaimed;   /* bytes that no tensor found so far accounts for */
    XXH3_state_t *hash; /* takes in every weight that is read */
} TensorFile;

typedef enum { TENSOR_F32, TENSOR_F16, TENSOR_BF16 } TensorType;

enum { TENSOR_NAME_SIZE = 96 };

typedef struct {
    char name[TENSOR_NAME_SIZE];
    TensorType type;
    size_t offset; /* in the file */
} Tensor;

/* Close it even if this fails. */
Status tensor_file_open(const char *folder, XXH3_state_t *hash, TensorFile *file);
void tensor_file_close(TensorFile *file);

/* Finds `module`.`part`, of the shape [rows][columns], or [rows] if `columns` is 0. All that are found fit in
 * the file together, so it is safe to allocate for them. */
Status tensor_find(TensorFile *file, const char *module, const char *part, size_t rows, size_t columns,
                   Tensor *tensor);

/* Sets values[count] from the tensor's value `first` on, and refuses any that could overflow the network. */
Status tensor_read(const TensorFile *file, const Tensor *tensor, size_t first, size_t count, float *values);
