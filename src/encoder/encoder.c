#include "kindred/encoder/encoder.h"

#include "network.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    /* Raise it with any change to tokenizing or arithmetic that gives a text another vector. */
    ARITHMETIC_VERSION = 1,
    MOST_TOKENIZER_BYTES = 64 << 20,
    /* Vocabularies for one language have 20,000 to 65,000 pieces, and those for many 105,000 or more. */
    LEAST_MULTILINGUAL_PIECES = 100000,
};

static Status load_tokenizer(const char *folder, XXH3_state_t *hash, Encoder *encoder) {
    SCOPED(arena_free) Arena scratch = {0};
    Str json;
    TRY(model_file_read_all(&scratch, folder, "tokenizer.json", MOST_TOKENIZER_BYTES, &json));
    XXH3_128bits_update(hash, json.data, json.length);
    TRY(piece_tokenizer_parse(json, &encoder->tokenizer));
    if (encoder->network->config.lower_case)
        TRY(piece_tokenizer_lower_case(encoder->tokenizer));
    size_t size = piece_tokenizer_size(encoder->tokenizer), vocabulary = encoder->network->config.vocabulary;
    if (size > vocabulary)
        return FAIL_MALFORMED("tokenizer.json has %zu pieces, but vocab_size in config.json is %zu.", size,
                              vocabulary);
    encoder->multilingual = size >= LEAST_MULTILINGUAL_PIECES;
    return STATUS_OK;
}

/* Also has oneDNN generate its code now, which it cannot do safely once memory is short. */
static Status try_out(const Encoder *encoder) {
    SCOPED(arena_free) Arena scratch = {0};
    const Str texts[] = {STR("The Sea"), STR("the sea")};
    PieceLists pieces;
    float *vectors;
    TRY(encoder_tokenize(&(Run){0}, &scratch, encoder, texts, COUNT_OF(texts), TEXT_AS_GIVEN, &pieces));
    TRY(ALLOC(&scratch, vectors, COUNT_OF(texts) * encoder->dimensions));
    return encoder_encode(&(Run){0}, encoder, &pieces, vectors);
}

static void set_fingerprint(XXH3_state_t *hash, Encoder *encoder) {
    const EncoderConfig *config = &encoder->network->config;
    const double settings[] = {ARITHMETIC_VERSION,   (double)config->heads, (double)config->most_pieces,
                               config->norm_epsilon, config->pools_first,   config->lower_case};
    XXH3_128bits_update(hash, settings, sizeof settings);
    XXH3_128bits_update(hash, config->prefix, strlen(config->prefix));
    XXH128_hash_t digest = XXH3_128bits_digest(hash);
    snprintf(encoder->fingerprint, sizeof encoder->fingerprint, "%016" PRIx64 "%016" PRIx64, digest.high64,
             digest.low64);
}

static void free_hash(XXH3_state_t **hash) {
    XXH3_freeState(*hash);
}

static Status load(const char *folder, Encoder *encoder) {
    Network *network = encoder->network = calloc(1, sizeof *network);
    SCOPED(free_hash) XXH3_state_t *hash = XXH3_createState();
    if (!network || !hash)
        return FAIL_NO_MEMORY();
    XXH3_128bits_reset(hash);
    TRY(encoder_config_read(&network->arena, folder, encoder->name, &network->config));
    encoder->dimensions = network->config.width;
    encoder->most_pieces = network->config.most_pieces;
    encoder->prefix = network->config.prefix;
    TRY(load_tokenizer(folder, hash, encoder));
    SCOPED(tensor_file_close) TensorFile file;
    TRY(tensor_file_open(folder, hash, &file));
    TRY(network_load(&file, network));
    set_fingerprint(hash, encoder);
    return try_out(encoder);
}

Status encoder_open(const char *folder, const char *name, Encoder **encoder) {
    *encoder = calloc(1, sizeof **encoder);
    if (!*encoder)
        return FAIL_NO_MEMORY();
    str_copy_valid((*encoder)->name, sizeof(*encoder)->name, str_from(name));
    Status status = load(folder, *encoder);
    if (status != STATUS_OK)
        encoder_close(encoder);
    return status;
}

void encoder_close(Encoder **encoder) {
    if (!*encoder)
        return;
    piece_tokenizer_free(&(*encoder)->tokenizer);
    if ((*encoder)->network)
        arena_free(&(*encoder)->network->arena);
    free((*encoder)->network);
    free(*encoder);
    *encoder = NULL;
}

Status encoder_piece_embedding(const Encoder *encoder, uint32_t id, float *row) {
    return network_piece_embedding(encoder->network, id, row);
}
