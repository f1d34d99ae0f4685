#include "network.h"

#include "kindred/base/numbers.h"
#include "kindred/linalg/vector.h"

#include <stdio.h>

/* Few enough to stay in cache from reading to quantising. */
enum { FLOATS_AT_ONCE = 1 << 15, MOST_STACKED = 3 };

typedef struct {
    TensorFile *file;
    Arena *arena;
    const EncoderConfig *config;
    char scope[32]; /* what the next modules' names start with */
    float *block;   /* [FLOATS_AT_ONCE] */
} Loader;

static Status find(Loader *loader, const char *module, const char *part, size_t rows, size_t columns,
                   Tensor *tensor) {
    char name[64];
    snprintf(name, sizeof name, "%s.%s", loader->scope, module);
    return tensor_find(loader->file, name, part, rows, columns, tensor);
}

/* The `count` modules' weights, each [rows][columns], go one below the other. */
static Status load_weights(Loader *loader, const char *const *modules, size_t count, size_t rows,
                           size_t columns, Weights *weights) {
    Tensor tensors[MOST_STACKED];
    for (size_t m = 0; m < count; m++)
        TRY(find(loader, modules[m], "weight", rows, columns, &tensors[m]));
    *weights = (Weights){.rows = count * rows, .columns = columns};
    TRY(ALLOC(loader->arena, weights->values, weights->rows * columns));
    TRY(ALLOC(loader->arena, weights->scales, weights->rows));
    TRY(ALLOC(loader->arena, weights->sums, weights->rows));
    size_t step = FLOATS_AT_ONCE / columns;
    for (size_t m = 0; m < count; m++)
        for (size_t first = 0; first < rows; first += step) {
            size_t taken = min_size(step, rows - first);
            TRY(tensor_read(loader->file, &tensors[m], first * columns, taken * columns, loader->block));
            for (size_t row = 0; row < taken; row++)
                weights_set_row(weights, m * rows + first + row, loader->block + row * columns);
        }
    return STATUS_OK;
}

static Status load_vectors(Loader *loader, const char *const *modules, size_t count, const char *part,
                           size_t size, float **values) {
    TRY(ALLOC(loader->arena, *values, count * size));
    for (size_t m = 0; m < count; m++) {
        Tensor tensor;
        TRY(find(loader, modules[m], part, size, 0, &tensor));
        TRY(tensor_read(loader->file, &tensor, 0, size, *values + m * size));
    }
    return STATUS_OK;
}

static Status load_stacked(Loader *loader, const char *const *modules, size_t count, size_t outputs,
                           size_t inputs, Linear *linear) {
    TRY(load_weights(loader, modules, count, outputs, inputs, &linear->weights));
    return load_vectors(loader, modules, count, "bias", outputs, &linear->bias);
}

static Status load_linear(Loader *loader, const char *module, size_t outputs, size_t inputs, Linear *linear) {
    return load_stacked(loader, &module, 1, outputs, inputs, linear);
}

static Status load_norm(Loader *loader, const char *module, LayerNorm *norm) {
    TRY(load_vectors(loader, &module, 1, "weight", loader->config->width, &norm->gain));
    return load_vectors(loader, &module, 1, "bias", loader->config->width, &norm->bias);
}

static Status load_embeddings(Loader *loader, Network *network) {
    const EncoderConfig *config = loader->config;
    size_t width = config->width;
    Tensor positions, types;
    TRY(find(loader, "position_embeddings", "weight", config->positions, width, &positions));
    TRY(find(loader, "token_type_embeddings", "weight", config->piece_types, width, &types));
    TRY(ALLOC(loader->arena, network->positions, config->most_pieces * width));
    TRY(tensor_read(loader->file, &positions, config->first_position * width, config->most_pieces * width,
                    network->positions));
    TRY(tensor_read(loader->file, &types, 0, width, loader->block));
    for (size_t position = 0; position < config->most_pieces; position++)
        vector_add_scaled(network->positions + position * width, 1, loader->block, width);
    TRY(load_norm(loader, "LayerNorm", &network->embedding_norm));
    return load_weights(loader, &(const char *){"word_embeddings"}, 1, config->vocabulary, width,
                        &network->pieces);
}

static Status load_layer(Loader *loader, Layer *layer) {
    static const char *const PROJECTIONS[MOST_STACKED] = {"attention.self.query", "attention.self.key",
                                                          "attention.self.value"};
    size_t width = loader->config->width, inner_width = loader->config->inner_width;
    TRY(load_stacked(loader, PROJECTIONS, COUNT_OF(PROJECTIONS), width, width, &layer->query_key_value));
    TRY(load_linear(loader, "attention.output.dense", width, width, &layer->attention_output));
    TRY(load_norm(loader, "attention.output.LayerNorm", &layer->attention_norm));
    TRY(load_linear(loader, "intermediate.dense", inner_width, width, &layer->expansion));
    TRY(load_linear(loader, "output.dense", width, inner_width, &layer->contraction));
    return load_norm(loader, "output.LayerNorm", &layer->output_norm);
}

Status network_load(TensorFile *file, Network *network) {
    SCOPED(arena_free) Arena scratch = {0};
    Loader loader = {file, &network->arena, &network->config, "embeddings"};
    TRY(ALLOC(&scratch, loader.block, FLOATS_AT_ONCE));
    TRY(load_embeddings(&loader, network));
    TRY(ALLOC(&network->arena, network->layers, network->config.layers));
    for (unsigned layer = 0; layer < network->config.layers; layer++) {
        snprintf(loader.scope, sizeof loader.scope, "encoder.layer.%u", layer);
        TRY(load_layer(&loader, &network->layers[layer]));
    }
    return STATUS_OK;
}

Status network_piece_embedding(const Network *network, uint32_t id, float *row) {
    if (id >= network->pieces.rows)
        return FAIL(STATUS_INVALID, "unknown_piece", "The encoder has no word piece %u.", id);
    weights_get_row(&network->pieces, id, row);
    return STATUS_OK;
}
