#include "config.h"

#include "model_file.h"

#include <stdio.h>

enum {
    MOST_CONFIG_BYTES = 1 << 20,
    MOST_LAYERS = 48,
    MOST_WIDTH = 4096,
    MOST_INNER_WIDTH = 16384, /* so that a sum of products fits 32 bits */
    MOST_VOCABULARY = 1 << 20,
    MOST_POSITIONS = 1 << 14,
    LEAST_PIECES = 8,
};

static Status read_json(const char *folder, const char *name, cJSON **tree) {
    SCOPED(arena_free) Arena scratch = {0};
    Str text;
    TRY(model_file_read_all(&scratch, folder, name, MOST_CONFIG_BYTES, &text));
    return model_json_parse(name, text, tree);
}

static Status read_optional_json(const char *folder, const char *name, cJSON **tree) {
    Status status = read_json(folder, name, tree);
    return status == STATUS_NOT_FOUND ? STATUS_OK : status;
}

static Status read_size(const cJSON *tree, const char *key, size_t most, size_t *size) {
    if (model_json_size(member(tree, key), most, size) && *size)
        return STATUS_OK;
    return FAIL_UNSUPPORTED("%s in config.json must be a whole number from 1 to %zu.", key, most);
}

/* `supported` is also the default in transformers. */
static Status require_text(const cJSON *tree, const char *key, const char *supported) {
    const char *given = member_text(tree, key, supported);
    if (strcmp(given, supported) == 0)
        return STATUS_OK;
    return FAIL_UNSUPPORTED("The %s \"%.60s\" is not supported; \"%s\" is.", key, given, supported);
}

static Status read_architecture(const cJSON *tree, EncoderConfig *config) {
    const char *type = member_text(tree, "model_type", "");
    if (strcmp(type, "xlm-roberta") == 0) {
        /* It counts positions from after the padding piece's id. */
        TRY(read_size(tree, "pad_token_id", MOST_POSITIONS, &config->first_position));
        config->first_position++;
    } else if (strcmp(type, "bert") != 0) {
        return FAIL_UNSUPPORTED(
            "The model_type \"%.60s\" is not supported; \"bert\" and \"xlm-roberta\" are.", type);
    }
    TRY(require_text(tree, "position_embedding_type", "absolute"));
    TRY(require_text(tree, "hidden_act", "gelu"));
    if (cJSON_IsTrue(member(tree, "is_decoder")) || member(tree, "auto_map"))
        return FAIL_UNSUPPORTED("Decoders (is_decoder) and models with their own code (auto_map) are not "
                                "supported.");
    return STATUS_OK;
}

static Status read_network(const char *folder, EncoderConfig *config) {
    SCOPED(model_json_free) cJSON *tree = NULL;
    TRY(read_json(folder, "config.json", &tree));
    TRY(read_architecture(tree, config));
    TRY(read_size(tree, "num_hidden_layers", MOST_LAYERS, &config->layers));
    TRY(read_size(tree, "hidden_size", MOST_WIDTH, &config->width));
    TRY(read_size(tree, "num_attention_heads", config->width, &config->heads));
    TRY(read_size(tree, "intermediate_size", MOST_INNER_WIDTH, &config->inner_width));
    TRY(read_size(tree, "vocab_size", MOST_VOCABULARY, &config->vocabulary));
    TRY(read_size(tree, "max_position_embeddings", MOST_POSITIONS, &config->positions));
    TRY(read_size(tree, "type_vocab_size", MOST_POSITIONS, &config->piece_types));
    if (config->width % config->heads)
        return FAIL_MALFORMED("hidden_size in config.json must be a multiple of num_attention_heads.");
    if (config->positions < config->first_position + LEAST_PIECES)
        return FAIL_MALFORMED("max_position_embeddings in config.json leaves no room for a text.");
    const cJSON *given = member(tree, "layer_norm_eps");
    double epsilon = given ? cJSON_GetNumberValue(given) : 1e-12;
    if (!(epsilon >= 1e-20 && epsilon <= 1))
        return FAIL_MALFORMED("layer_norm_eps in config.json must be from 1e-20 to 1.");
    config->norm_epsilon = (float)epsilon;
    return STATUS_OK;
}

static Status read_text_rules(const char *folder, EncoderConfig *config) {
    SCOPED(model_json_free) cJSON *sentence = NULL, *tokenizer = NULL;
    TRY(read_optional_json(folder, "sentence_bert_config.json", &sentence));
    config->lower_case = cJSON_IsTrue(member(sentence, "do_lower_case"));
    const cJSON *limit = member(sentence, "max_seq_length");
    if (!cJSON_IsNumber(limit)) {
        TRY(read_optional_json(folder, "tokenizer_config.json", &tokenizer));
        limit = member(tokenizer, "model_max_length");
    }
    config->most_pieces = config->positions - config->first_position;
    if (cJSON_GetNumberValue(limit) < LEAST_PIECES)
        return FAIL_MALFORMED("%s must be at least %d.", limit->string, LEAST_PIECES);
    /* A tokenizer without a limit states an enormous one. */
    model_json_size(limit, config->most_pieces, &config->most_pieces);
    return STATUS_OK;
}

/* The e5 models were trained with a prefix, but their files do not say so. */
static bool is_named_e5(const char *name) {
    for (const char *word = name; *word; word += strspn(word, "-_./")) {
        size_t length = strcspn(word, "-_./");
        if (length == 2 && strncasecmp(word, "e5", 2) == 0)
            return true;
        word += length;
    }
    return false;
}

static Status read_prefix(Arena *arena, const char *folder, const char *name, EncoderConfig *config) {
    SCOPED(model_json_free) cJSON *tree = NULL;
    TRY(read_optional_json(folder, "config_sentence_transformers.json", &tree));
    const char *prefix = member_text(member(tree, "prompts"), member_text(tree, "default_prompt_name", ""),
                                     is_named_e5(name) ? "query: " : "");
    return COPY(arena, config->prefix, prefix, strlen(prefix) + 1);
}

/* Older files have a flag for each mode, and newer ones name the mode. */
static Status read_pooling(const char *folder, const char *module_path, EncoderConfig *config) {
    char name[128];
    if (!*module_path || strchr(module_path, '/') || *module_path == '.' ||
        snprintf(name, sizeof name, "%s/config.json", module_path) >= (int)sizeof name)
        return FAIL_MALFORMED("The Pooling module's path in modules.json must be a folder beside that file.");
    SCOPED(model_json_free) cJSON *tree = NULL;
    TRY(read_json(folder, name, &tree));
    const char *mode = member_text(tree, "pooling_mode", NULL);
    const Str flag = STR("pooling_mode_");
    const cJSON *item;
    cJSON_ArrayForEach(item, tree) {
        if (!cJSON_IsTrue(item) || !item->string || strncmp(item->string, flag.data, flag.length) != 0)
            continue;
        if (mode)
            return FAIL_UNSUPPORTED("Pooling in several modes at once is not supported.");
        mode = item->string + flag.length;
    }
    if (!mode)
        return FAIL_UNSUPPORTED("%s must name one pooling mode.", name);
    config->pools_first = strcmp(mode, "cls") == 0 || strcmp(mode, "cls_token") == 0;
    if (!config->pools_first && strcmp(mode, "mean") != 0 && strcmp(mode, "mean_tokens") != 0)
        return FAIL_UNSUPPORTED("The pooling mode \"%.60s\" is not supported; mean and cls are.", mode);
    if (*config->prefix && cJSON_IsFalse(member(tree, "include_prompt")))
        return FAIL_UNSUPPORTED("Pooling that leaves out the prompt (include_prompt) is not supported.");
    return STATUS_OK;
}

static Status read_modules(const char *folder, EncoderConfig *config) {
    static const char *const EXPECTED[] = {"Transformer", "Pooling", "Normalize"};
    SCOPED(model_json_free) cJSON *tree = NULL;
    TRY(read_json(folder, "modules.json", &tree));
    size_t count = 0;
    const cJSON *module;
    cJSON_ArrayForEach(module, tree) {
        const char *type = member_text(module, "type", ""), *dot = strrchr(type, '.');
        if (count == COUNT_OF(EXPECTED) || !dot || strcmp(dot + 1, EXPECTED[count++]) != 0)
            return FAIL_UNSUPPORTED("The module \"%.100s\" is not supported; modules.json may list "
                                    "Transformer, Pooling and Normalize, in that order.",
                                    type);
    }
    if (count < 2)
        return FAIL_UNSUPPORTED("modules.json must list a Transformer and a Pooling module.");
    return read_pooling(folder, member_text(cJSON_GetArrayItem(tree, 1), "path", ""), config);
}

Status encoder_config_read(Arena *arena, const char *folder, const char *name, EncoderConfig *config) {
    *config = (EncoderConfig){0};
    TRY(read_network(folder, config));
    TRY(read_text_rules(folder, config));
    TRY(read_prefix(arena, folder, name, config));
    return read_modules(folder, config);
}
