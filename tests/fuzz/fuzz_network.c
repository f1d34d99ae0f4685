/* A valid model's folder, with part of one file replaced by the input. What loads must give finite vectors.
 */
#include "fuzz.h"

#include "encoder/network.h"
#include "kindred/base/buffer.h"
#include "kindred/base/numbers.h"
#include "kindred/encoder/encoder.h"

#include <math.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

/* Every size of the network is this, so that all its tensors have one of two shapes. */
enum { SIZE = 8, HEADER = 5, DATA = 6 };

static char folder[] = "/tmp/kindred-fuzz-XXXXXX";

static const char *const NAMES[] = {"config.json",
                                    "modules.json",
                                    "p/config.json",
                                    "sentence_bert_config.json",
                                    "config_sentence_transformers.json",
                                    "model.safetensors"};

static const char *const JSON[HEADER] = {
    ("{\"model_type\":\"bert\",\"num_hidden_layers\":1,\"hidden_size\":8,\"num_attention_heads\":2,"
     "\"intermediate_size\":8,\"vocab_size\":8,\"max_position_embeddings\":8,\"type_vocab_size\":8,"
     "\"pad_token_id\":1,\"layer_norm_eps\":1e-12,\"hidden_act\":\"gelu\"}"),
    "[{\"type\":\"s.Transformer\"},{\"type\":\"s.Pooling\",\"path\":\"p\"},{\"type\":\"s.Normalize\"}]",
    "{\"pooling_mode_cls_token\":false,\"pooling_mode_mean_tokens\":true,\"include_prompt\":true}",
    "{\"max_seq_length\":8,\"do_lower_case\":false}",
    "{\"prompts\":{\"q\":\"query: \"},\"default_prompt_name\":\"q\"}",
};

static Buffer parts[DATA + 1];

static void add_tensor(const char *scope, const char *module, const char *part, bool is_matrix) {
    static const char *const TYPES[] = {"F32", "F16", "BF16"};
    static size_t added;
    size_t type = added++ % COUNT_OF(TYPES), begin = parts[DATA].length;
    for (size_t i = 0; i < (size_t)SIZE * (is_matrix ? SIZE : 1) * (type ? 1 : 2); i++)
        BUFFER_PUSH(&parts[DATA], uint16_t, (uint16_t)(0x3C00 + i * 37 % 1000 + i % 3 / 2 * 0x8000));
    buffer_printf(&parts[HEADER],
                  "%s\"%s.%s.%s\":{\"dtype\":\"%s\",\"shape\":[%s],\"data_offsets\":[%zu,%zu]}",
                  begin ? "," : "{", scope, module, part, TYPES[type], is_matrix ? "8,8" : "8", begin,
                  parts[DATA].length);
}

static void add_module(const char *scope, const char *module) {
    add_tensor(scope, module, "weight", !strstr(module, "Norm"));
    add_tensor(scope, module, "bias", false);
}

static const char *path_of(const char *name) {
    static char path[128];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

static void remove_folder(void) {
    for (size_t i = 0; i < COUNT_OF(NAMES); i++)
        unlink(path_of(NAMES[i]));
    rmdir(path_of("p"));
    rmdir(folder);
}

static void prepare(void) {
    static const char *const EMBEDDINGS[] = {"word_embeddings", "position_embeddings",
                                             "token_type_embeddings", "LayerNorm"};
    static const char *const LAYER[] = {
        "attention.self.query",       "attention.self.key", "attention.self.value", "attention.output.dense",
        "attention.output.LayerNorm", "intermediate.dense", "output.dense",         "output.LayerNorm"};
    REQUIRE(mkdtemp(folder) && mkdir(path_of("p"), 0700) == 0 && atexit(remove_folder) == 0);
    for (size_t i = 0; i < HEADER; i++)
        buffer_append_str(&parts[i], str_from(JSON[i]));
    for (size_t i = 0; i < COUNT_OF(EMBEDDINGS); i++)
        add_module("embeddings", EMBEDDINGS[i]);
    for (size_t i = 0; i < COUNT_OF(LAYER); i++)
        add_module("encoder.layer.0", LAYER[i]);
    buffer_append_str(&parts[HEADER], STR("}"));
}

typedef struct {
    uint16_t at;
    uint8_t part, removed;
} Edit;

static void write_files(Edit edit, Str inserted) {
    SCOPED(buffer_free) Buffer content = {0};
    for (size_t i = 0; i <= DATA; i++) {
        if (i != DATA)
            content.length = 0;
        if (i == HEADER)
            BUFFER_PUSH(&content, uint64_t, 0);
        Str whole = buffer_str(&parts[i]);
        bool edited = i == edit.part % COUNT_OF(parts);
        size_t at = edit.at % whole.length, rest = min_size(whole.length, at + (edited ? edit.removed : 0));
        buffer_append(&content, whole.data, at);
        buffer_append(&content, inserted.data, edited ? inserted.length : 0);
        buffer_append(&content, whole.data + rest, whole.length - rest);
        if (i == HEADER) {
            BUFFER_ITEMS(&content, uint64_t)[0] = content.length - sizeof(uint64_t);
            continue;
        }
        const char *path = path_of(NAMES[min_size(i, HEADER)]);
        unlink(path); /* truncating would wait for the disk */
        FILE *file = fopen(path, "we");
        REQUIRE(file && fwrite(content.data, 1, content.length, file) == content.length && fclose(file) == 0);
    }
}

static Status load(Network *network) {
    static XXH3_state_t *hash;
    hash = hash ? hash : XXH3_createState();
    XXH3_128bits_reset(hash);
    TRY(encoder_config_read(&network->arena, folder, "fuzz", &network->config));
    SCOPED(tensor_file_close) TensorFile file;
    TRY(tensor_file_open(folder, hash, &file));
    return network_load(&file, network);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Edit edit;
    if (size < sizeof edit || size > 60)
        return -1;
    if (!parts[0].length)
        prepare();
    memcpy(&edit, data, sizeof edit);
    write_files(edit, (Str){(const char *)data + sizeof edit, size - sizeof edit});
    Network network = {0};
    if (load(&network) == STATUS_OK) {
        Encoder encoder = {
            .dimensions = SIZE, .most_pieces = network.config.most_pieces, .network = &network};
        PieceLists pieces = {3, (size_t[]){0, 8, 8, 9}, (uint32_t[]){0, 1, 2, 3, 4, 5, 6, 7, 0}};
        float vectors[3 * SIZE];
        REQUIRE(encoder_encode(&(Run){0}, &encoder, &pieces, vectors) == STATUS_OK);
        for (size_t i = 0; i < COUNT_OF(vectors); i++)
            REQUIRE(isfinite(vectors[i]));
    } else {
        REQUIRE(edit.removed || size > sizeof edit);
    }
    arena_free(&network.arena);
    return 0;
}
