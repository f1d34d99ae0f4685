/* The weights of a BERT encoder, all in memory: its matrices in 8 bits, and the rest in floats. */
#pragma once

#include "config.h"
#include "quantized.h"
#include "safetensors.h"

typedef struct {
    Weights weights; /* a row for each output */
    float *bias;
} Linear;

typedef struct {
    float *gain, *bias;
} LayerNorm;

typedef struct {
    Linear query_key_value, attention_output, expansion, contraction;
    LayerNorm attention_norm, output_norm;
} Layer;

typedef struct Network {
    Arena arena;
    EncoderConfig config;
    Weights pieces;
    float *positions; /* [most_pieces][width], with the embedding of piece type 0 added */
    LayerNorm embedding_norm;
    Layer *layers;
} Network;

/* Reads the weights that network->config describes. */
Status network_load(TensorFile *file, Network *network);

Status network_piece_embedding(const Network *network, uint32_t id, float *row);
