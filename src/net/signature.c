#include "kindred/net/signature.h"

#include <inttypes.h>
#include <nettle/base64.h>
#include <nettle/hmac.h>
#include <stdio.h>
#include <sys/random.h>

#define PREFIX "whsec_"

enum { PREFIX_LENGTH = sizeof PREFIX - 1, LEAST_BYTES = 24, MADE_BYTES = 32, MOST_BYTES = 64 };
enum { MOST_DIGITS = BASE64_ENCODE_RAW_LENGTH(MOST_BYTES) };

typedef struct {
    uint8_t bytes[BASE64_DECODE_LENGTH(MOST_DIGITS)];
    size_t length;
} Key;

Status secret_make(Arena *arena, const char **secret) {
    uint8_t bytes[MADE_BYTES];
    char text[sizeof PREFIX + BASE64_ENCODE_RAW_LENGTH(MADE_BYTES)] = PREFIX;
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return FAIL(STATUS_INTERNAL, "internal", "The system gave no random bytes for a secret.");
    base64_encode_raw(text + PREFIX_LENGTH, sizeof bytes, bytes);
    return COPY(arena, *secret, text, sizeof text);
}

/* Receivers' libraries take a secret without its prefix or its padding too. */
static Status decode(const char *secret, Key *key) {
    Str digits = str_from(secret + (strncmp(secret, PREFIX, PREFIX_LENGTH) == 0 ? PREFIX_LENGTH : 0));
    struct base64_decode_ctx decoder;
    base64_decode_init(&decoder);
    key->length = sizeof key->bytes;
    if (digits.length <= MOST_DIGITS &&
        base64_decode_update(&decoder, &key->length, key->bytes, digits.length, digits.data) &&
        key->length >= LEAST_BYTES && key->length <= MOST_BYTES)
        return STATUS_OK;
    return FAIL_FIELD(STATUS_INVALID, "invalid_option", "secret",
                      "`secret` must be " PREFIX
                      " and then %d to %d bytes in base64. Leave it out to have one made.",
                      LEAST_BYTES, MOST_BYTES);
}

Status secret_check(const char *secret) {
    return decode(secret, &(Key){0});
}

Status signature_make(const char *secret, const char *id, int64_t seconds, Str body,
                      char signature[SIGNATURE_SIZE]) {
    Key key;
    struct hmac_sha256_ctx hmac;
    uint8_t digest[SHA256_DIGEST_SIZE];
    char between[32];
    TRY(decode(secret, &key));
    snprintf(between, sizeof between, ".%" PRId64 ".", seconds);
    hmac_sha256_set_key(&hmac, key.length, key.bytes);
    hmac_sha256_update(&hmac, strlen(id), (const uint8_t *)id);
    hmac_sha256_update(&hmac, strlen(between), (const uint8_t *)between);
    hmac_sha256_update(&hmac, body.length, (const uint8_t *)body.data);
    hmac_sha256_digest(&hmac, sizeof digest, digest);
    strncpy(signature, "v1,", SIGNATURE_SIZE);
    base64_encode_raw(signature + strlen(signature), sizeof digest, digest);
    return STATUS_OK;
}
