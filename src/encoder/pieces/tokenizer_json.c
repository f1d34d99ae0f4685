/* Reads all of tokenizer.json but its vocabulary. Its `truncation` and `padding` are ignored, since
 * sentence-transformers sets its own. */
#include "tokenizer.h"

#include <cjson/cJSON.h>
#include <endian.h>
#include <nettle/base64.h>
#include <stdlib.h>

enum { LONGEST_WORD = 1000 };

static const cJSON *member(const cJSON *object, const char *name) {
    return cJSON_GetObjectItemCaseSensitive(object, name);
}

static const char *text_member(const cJSON *object, const char *name, const char *otherwise) {
    const char *text = cJSON_GetStringValue(member(object, name));
    return text ? text : otherwise;
}

static bool flag(const cJSON *object, const char *name, bool otherwise) {
    const cJSON *value = member(object, name);
    return cJSON_IsBool(value) ? cJSON_IsTrue(value) : otherwise;
}

static const char *type_of(const cJSON *object) {
    return text_member(object, "type", "none");
}

static bool has_type(const cJSON *object, const char *type) {
    return strcmp(type_of(object), type) == 0;
}

static Status unsupported(const char *what, const char *name) {
    return FAIL(STATUS_UNSUPPORTED, "unsupported_encoder",
                "tokenizer.json has the %s `%.*s`, which is not supported.", what, STR_ARG(str_from(name)));
}

static Status read_below(const cJSON *number, size_t bound, const char *what, uint32_t *value) {
    if (!cJSON_IsNumber(number) || number->valuedouble != number->valueint ||
        (size_t)number->valueint >= bound)
        return FAIL_TOKENIZER("needs a whole number below %zu as %s.", bound, what);
    *value = (uint32_t)number->valueint;
    return STATUS_OK;
}

static Status read_wordpiece(PieceTokenizer *tokenizer, const cJSON *model, const cJSON *pre_tokenizer) {
    if (!has_type(pre_tokenizer, "BertPreTokenizer"))
        return unsupported("WordPiece pre-tokenizer", type_of(pre_tokenizer));
    const MapValue *unknown =
        str_map_find(&tokenizer->pieces.ids, str_from(text_member(model, "unk_token", "")));
    if (!unknown)
        return FAIL_TOKENIZER("has an `unk_token` that is not in its vocabulary.");
    tokenizer->unknown = (uint32_t)unknown->number;
    uint32_t longest;
    TRY(read_below(member(model, "max_input_chars_per_word"), LONGEST_WORD + 1, "`max_input_chars_per_word`",
                   &longest));
    tokenizer->longest_word = longest;
    return wordpiece_prepare(tokenizer, str_from(text_member(model, "continuing_subword_prefix", "##")));
}

static Status check_metaspace(const cJSON *step) {
    if (!has_type(step, "Metaspace"))
        return unsupported("Unigram pre-tokenizer", type_of(step));
    if (strcmp(text_member(step, "replacement", ""), METASPACE) != 0)
        return unsupported("Metaspace replacement", text_member(step, "replacement", ""));
    const char *scheme =
        text_member(step, "prepend_scheme", flag(step, "add_prefix_space", true) ? "always" : "never");
    if (strcmp(scheme, "always") != 0)
        return unsupported("Metaspace prepend_scheme", scheme);
    return flag(step, "split", true) ? STATUS_OK : unsupported("Metaspace setting", "split: false");
}

static Status read_unigram(PieceTokenizer *tokenizer, const cJSON *model, const cJSON *step) {
    if (has_type(step, "Sequence")) {
        step = cJSON_GetArrayItem(member(step, "pretokenizers"), 0);
        tokenizer->splits_at_whitespace = step && has_type(step, "WhitespaceSplit");
        step = tokenizer->splits_at_whitespace ? step->next : step;
        if (step && step->next)
            return unsupported("Unigram pre-tokenizer",
                               type_of(has_type(step, "Metaspace") ? step->next : step));
    }
    TRY(check_metaspace(step));
    if (flag(model, "byte_fallback", false))
        return unsupported("Unigram setting", "byte_fallback");
    TRY(read_below(member(model, "unk_id"), tokenizer->size, "`unk_id`", &tokenizer->unknown));
    return unigram_prepare(tokenizer);
}

/* Early files give the model no type. */
static Status read_model(PieceTokenizer *tokenizer, const cJSON *model, const cJSON *pre_tokenizer) {
    if (!member(model, "vocab"))
        return FAIL_TOKENIZER("has no model with a vocabulary.");
    const char *expected = tokenizer->unigram ? "Unigram" : "WordPiece";
    const char *type = text_member(model, "type", member(model, "merges") ? "BPE" : expected);
    if (strcmp(type, expected) != 0)
        return unsupported("model", type);
    return (tokenizer->unigram ? read_unigram : read_wordpiece)(tokenizer, model, pre_tokenizer);
}

/* In base64: the trie's size in bytes, the trie, and the replacements. */
static Status read_character_map(Arena *arena, Str encoded, CharacterMap *map) {
    uint32_t *words;
    size_t length = BASE64_DECODE_LENGTH(encoded.length);
    TRY(ALLOC(arena, words, length / sizeof *words + 1));
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    bool decoded = base64_decode_update(&decoder, &length, (uint8_t *)words, encoded.length, encoded.data);
    size_t count = le32toh(words[0]) / sizeof *words, trie_end = (1 + count) * sizeof *words;
    if (!decoded || !count || trie_end > length)
        return FAIL_TOKENIZER("has a damaged `precompiled_charsmap`.");
    for (size_t i = 1; i <= count; i++)
        words[i] = le32toh(words[i]);
    *map = (CharacterMap){words + 1, count, {(const char *)words + trie_end, length - trie_end}};
    return STATUS_OK;
}

static Status add_normalizer(PieceTokenizer *tokenizer, const cJSON *step) {
    Normalizer normalizer = {.kind = NORMALIZE_BERT};
    if (has_type(step, "BertNormalizer")) {
        bool lower = flag(step, "lowercase", true);
        normalizer.bert =
            (BertRules){flag(step, "clean_text", true), flag(step, "handle_chinese_chars", true),
                        flag(step, "strip_accents", lower), lower};
    } else if (has_type(step, "Lowercase")) {
        normalizer.bert.lower = true;
    } else if (has_type(step, "Precompiled")) {
        /* Each could multiply a text's length. */
        for (size_t i = 0; i < tokenizer->normalizer_count; i++)
            if (tokenizer->normalizers[i].kind == NORMALIZE_MAP)
                return unsupported("second normalizer", "Precompiled");
        normalizer.kind = NORMALIZE_MAP;
        TRY(read_character_map(&tokenizer->arena, str_from(text_member(step, "precompiled_charsmap", "")),
                               &normalizer.map));
    } else if (has_type(step, "Replace") &&
               strcmp(text_member(member(step, "pattern"), "Regex", ""), " {2,}") == 0 &&
               strcmp(text_member(step, "content", ""), " ") == 0) {
        normalizer.kind = NORMALIZE_SPACES;
    } else {
        return unsupported("normalizer", type_of(step));
    }
    if (tokenizer->normalizer_count == MOST_NORMALIZERS)
        return FAIL_TOKENIZER("has more than %d normalizers.", MOST_NORMALIZERS);
    TRY(normalizer_prepare(&normalizer));
    tokenizer->normalizers[tokenizer->normalizer_count++] = normalizer;
    return STATUS_OK;
}

static Status read_normalizers(PieceTokenizer *tokenizer, const cJSON *normalizer) {
    if (!has_type(normalizer, "Sequence"))
        return !normalizer || cJSON_IsNull(normalizer) ? STATUS_OK : add_normalizer(tokenizer, normalizer);
    for (const cJSON *step = cJSON_GetArrayItem(member(normalizer, "normalizers"), 0); step;
         step = step->next)
        TRY(add_normalizer(tokenizer, step));
    return STATUS_OK;
}

static Status read_added_token(PieceTokenizer *tokenizer, const cJSON *token) {
    const char *content = text_member(token, "content", "");
    if (flag(token, "single_word", false))
        return unsupported("`single_word` added token", content);
    if (flag(token, "normalized", false) && tokenizer->normalizer_count)
        return unsupported("`normalized` added token", content);
    uint32_t id;
    TRY(read_below(member(token, "id"), MOST_PIECES, "an added token's id", &id));
    if (id >= tokenizer->size)
        tokenizer->size = id + 1;
    tokenizer->special[id] = flag(token, "special", false);
    tokenizer->starts_added[(uint8_t)content[0]] = true;
    return vocabulary_add(&tokenizer->added, str_from(content),
                          id | (flag(token, "lstrip", false) ? ADDED_STRIPS_LEFT : 0) |
                              (flag(token, "rstrip", false) ? ADDED_STRIPS_RIGHT : 0));
}

static Status add_to_frame(PieceTokenizer *tokenizer, Frame *frame, const cJSON *number) {
    if (frame->count == MOST_FRAME_PIECES)
        return FAIL_TOKENIZER("puts more than %d pieces at one end of a text.", MOST_FRAME_PIECES);
    TRY(read_below(number, tokenizer->size, "a special token's id", &frame->ids[frame->count]));
    tokenizer->special[frame->ids[frame->count++]] = true;
    return STATUS_OK;
}

static Status read_template(PieceTokenizer *tokenizer, const cJSON *processor) {
    size_t texts = 0;
    for (const cJSON *item = cJSON_GetArrayItem(member(processor, "single"), 0); item; item = item->next) {
        const cJSON *text = member(item, "Sequence"), *token = member(item, "SpecialToken");
        if (cJSON_GetNumberValue(member(text ? text : token, "type_id")) != 0)
            return unsupported("template setting", "type_id other than 0");
        texts += text != NULL;
        const cJSON *ids =
            member(member(member(processor, "special_tokens"), text_member(token, "id", "")), "ids");
        if (!text && !cJSON_GetArraySize(ids))
            return FAIL_TOKENIZER("has a template with a special token that it does not define.");
        for (const cJSON *id = cJSON_GetArrayItem(ids, 0); id; id = id->next)
            TRY(add_to_frame(tokenizer, texts ? &tokenizer->closing : &tokenizer->opening, id));
    }
    return texts == 1 ? STATUS_OK : FAIL_TOKENIZER("has a template that does not hold the text once.");
}

static Status read_post_processor(PieceTokenizer *tokenizer, const cJSON *processor) {
    if (has_type(processor, "TemplateProcessing"))
        return read_template(tokenizer, processor);
    if (!has_type(processor, "BertProcessing") && !has_type(processor, "RobertaProcessing"))
        return unsupported("post-processor", type_of(processor));
    TRY(add_to_frame(tokenizer, &tokenizer->opening, cJSON_GetArrayItem(member(processor, "cls"), 1)));
    return add_to_frame(tokenizer, &tokenizer->closing, cJSON_GetArrayItem(member(processor, "sep"), 1));
}

static Status read_steps(PieceTokenizer *tokenizer, const cJSON *root) {
    TRY(ALLOC(&tokenizer->arena, tokenizer->special, MOST_PIECES));
    TRY(read_model(tokenizer, member(root, "model"), member(root, "pre_tokenizer")));
    TRY(read_normalizers(tokenizer, member(root, "normalizer")));
    for (const cJSON *token = cJSON_GetArrayItem(member(root, "added_tokens"), 0); token; token = token->next)
        TRY(read_added_token(tokenizer, token));
    tokenizer->special[tokenizer->unknown] = true;
    return read_post_processor(tokenizer, member(root, "post_processor"));
}

static Status read_tokenizer(Str json, PieceTokenizer *tokenizer) {
    SCOPED(buffer_free) Buffer rest = {0};
    TRY(vocabulary_read(json, tokenizer, &rest));
    cJSON *root = cJSON_ParseWithLength(rest.data, rest.length);
    Status status = root ? read_steps(tokenizer, root) : FAIL_TOKENIZER("could not be parsed.");
    cJSON_Delete(root);
    return status;
}

Status piece_tokenizer_parse(Str json, PieceTokenizer **tokenizer) {
    *tokenizer = calloc(1, sizeof **tokenizer);
    if (!*tokenizer)
        return FAIL_NO_MEMORY();
    Status status = read_tokenizer(json, *tokenizer);
    if (status != STATUS_OK)
        piece_tokenizer_free(tokenizer);
    return status;
}

void piece_tokenizer_free(PieceTokenizer **tokenizer) {
    if (!*tokenizer)
        return;
    str_map_free(&(*tokenizer)->pieces.ids);
    str_map_free(&(*tokenizer)->added.ids);
    str_map_free(&(*tokenizer)->continuations.ids);
    buffer_free(&(*tokenizer)->scores);
    arena_free(&(*tokenizer)->arena);
    free(*tokenizer);
    *tokenizer = NULL;
}

Status piece_tokenizer_lower_case(PieceTokenizer *tokenizer) {
    Normalizer *steps = tokenizer->normalizers;
    memmove(steps + 1, steps, tokenizer->normalizer_count++ * sizeof *steps);
    steps[0] = (Normalizer){.kind = NORMALIZE_BERT, .bert.lower = true};
    return normalizer_prepare(steps);
}

size_t piece_tokenizer_size(const PieceTokenizer *tokenizer) {
    return tokenizer->size;
}

bool piece_is_special(const PieceTokenizer *tokenizer, uint32_t id) {
    return id < tokenizer->size && tokenizer->special[id];
}
