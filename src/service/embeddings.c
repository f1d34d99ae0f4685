#include "kindred/service/embeddings.h"

#include "kindred/base/print.h"
#include "kindred/encoder/encoders.h"

#include <nettle/base64.h>

/* OpenAI's own limits for one call, so that its clients' batches fit. */
enum { MOST_INPUTS = 2048, MOST_TOKENS = 300000 };

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "base64 vectors are little-endian floats");

enum { FORMAT_FLOAT, FORMAT_BASE64 };

typedef struct {
    const char *model, *user;
    int format;
    int64_t dimensions;
} EmbeddingOptions;

static const char *const format_names[] = {"float", "base64", NULL};

static const Option embedding_options[] = {
    {"model", OPTION_TEXT, offsetof(EmbeddingOptions, model), NULL, "An encoder. By default the first."},
    {"encoding_format", OPTION_CHOICE, offsetof(EmbeddingOptions, format), "float",
     "How vectors are written.", .choices = format_names},
    {"dimensions", OPTION_INTEGER, offsetof(EmbeddingOptions, dimensions), NULL, "The encoder's own.", 1,
     1e6},
    {"user", OPTION_TEXT, offsetof(EmbeddingOptions, user), NULL, "Ignored."},
    {0},
};

Status service_list_encoders(Listing *listing) {
    const Encoder *const *encoders = encoders_loaded();
    size_t count = 0;
    while (encoders[count])
        count++;
    listing_columns(listing, CHOICES("name", "dimensions", "max_tokens", "multilingual", "fingerprint"));
    for (size_t i = listing_start(listing); i < count && listing_row(listing, i); i++) {
        cJSON *item = json_object();
        json_add_text(item, "name", encoders[i]->name);
        json_add_integer(item, "dimensions", (int64_t)encoders[i]->dimensions);
        json_add_integer(item, "max_tokens", (int64_t)encoders[i]->most_pieces);
        json_add_bool(item, "multilingual", encoders[i]->multilingual);
        json_add_text(item, "fingerprint", encoders[i]->fingerprint);
        row_members(listing, item);
    }
    return STATUS_OK;
}

static Status read_inputs(Arena *arena, const cJSON *input, Str **texts, size_t *count) {
    bool is_list = cJSON_IsArray(input);
    *count = is_list ? (size_t)cJSON_GetArraySize(input) : 1;
    if (!input || !*count)
        return FAIL_FIELD(STATUS_INVALID, "missing_option", "input",
                          "Give `input`: a string, or a list of one or more strings.");
    if (*count > MOST_INPUTS)
        return FAIL_FIELD(STATUS_TOO_LARGE, "too_many_inputs", "input",
                          "`input` has %zu items, and one call takes %d.", *count, MOST_INPUTS);
    TRY(ALLOC(arena, *texts, *count));
    const cJSON *item = is_list ? input->child : input;
    for (size_t i = 0; i < *count; i++, item = item->next) {
        if (is_list && (cJSON_IsNumber(item) || cJSON_IsArray(item)))
            return FAIL_FIELD(STATUS_INVALID, "invalid_option", "input",
                              "`input` takes no token arrays, since each encoder numbers its tokens in its "
                              "own way. Send the texts.");
        if (!cJSON_IsString(item))
            return FAIL_FIELD(STATUS_INVALID, "invalid_option", "input",
                              "`input` must be a string or a list of strings.");
        TRY(json_unpack(arena, item->valuestring, &(*texts)[i]));
    }
    return STATUS_OK;
}

static void write_floats(Buffer *json, const float *vector, size_t dimensions) {
    for (size_t i = 0; i < dimensions; i++) {
        buffer_append(json, i ? "," : "[", 1);
        json_write_number(json, float_as_written(vector[i]));
    }
    buffer_append_str(json, STR("]"));
}

static void write_base64(Buffer *json, const float *vector, size_t dimensions) {
    size_t bytes = dimensions * sizeof *vector;
    buffer_append_str(json, STR("\""));
    char *digits = buffer_extend(json, BASE64_ENCODE_RAW_LENGTH(bytes));
    if (digits)
        base64_encode_raw(digits, bytes, (const uint8_t *)vector);
    buffer_append_str(json, STR("\""));
}

static Status write_reply(const Encoder *encoder, const PieceLists *pieces, const float *vectors, int format,
                          Spool *output) {
    Buffer *json = &output->buffer;
    size_t tokens = pieces->starts[pieces->count], dimensions = encoder->dimensions;
    buffer_append_str(json, STR("{\"object\":\"list\",\"data\":["));
    for (size_t i = 0; i < pieces->count; i++) {
        buffer_printf(json, "%s{\"object\":\"embedding\",\"index\":%zu,\"embedding\":", i ? "," : "", i);
        (format == FORMAT_BASE64 ? write_base64 : write_floats)(json, vectors + i * dimensions, dimensions);
        buffer_append_str(json, STR("}"));
        TRY(spool_settle(output));
    }
    buffer_append_str(json, STR("],\"model\":"));
    print_quoted(json, str_from(encoder->name));
    buffer_printf(json, ",\"usage\":{\"prompt_tokens\":%zu,\"total_tokens\":%zu}}\n", tokens, tokens);
    return buffer_status(json);
}

Status service_embed(Service *service, const cJSON *request, Spool *output) {
    SCOPED(arena_free) Arena arena = {0};
    EmbeddingOptions options;
    const Encoder *encoder;
    Str *texts;
    size_t count;
    TRY(json_read_options(&arena, embedding_options, CHOICES("input"), request, &options));
    TRY(read_inputs(&arena, json_get(request, "input"), &texts, &count));
    TRY(encoders_require(options.model, "model", &encoder));
    if (options.dimensions != OPTION_UNSET && (size_t)options.dimensions != encoder->dimensions)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "dimensions",
                          "`dimensions` must be %zu or left out: the vectors of `%s` cannot be shortened.",
                          encoder->dimensions, encoder->name);

    Run run = service_run(service);
    PieceLists pieces;
    float *vectors;
    TRY(encoder_tokenize(&run, &arena, encoder, texts, count, TEXT_AS_GIVEN, &pieces));
    if (pieces.starts[count] > MOST_TOKENS)
        return FAIL_FIELD(STATUS_TOO_LARGE, "too_many_tokens", "input",
                          "`input` has %zu tokens, and one call takes %d.", pieces.starts[count],
                          MOST_TOKENS);
    TRY(ALLOC(&arena, vectors, count * encoder->dimensions));
    TRY(encoder_encode(&run, encoder, &pieces, vectors));
    return write_reply(encoder, &pieces, vectors, options.format, output);
}
