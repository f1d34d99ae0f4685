#include "checksum.h"

#include "kindred/base/caller.h"

#include <errno.h>
#include <nettle/base16.h>
#include <nettle/nettle-meta.h>
#include <nettle/sha1.h>
#include <nettle/sha2.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

Status checksum_verify(const char *path, const char *checksum) {
    const struct nettle_hash *hash = strlen(checksum) == GIT_ID_DIGITS ? &nettle_sha1 : &nettle_sha256;
    union {
        struct sha1_ctx sha1;
        struct sha256_ctx sha256;
    } context;
    uint8_t bytes[1 << 16];
    struct stat about;
    FILE *file = stat(path, &about) == 0 ? fopen(path, "re") : NULL;
    if (!file)
        return FAIL(STATUS_DAMAGED, "unreadable", "Cannot read %s: %s.", path, strerror(errno));
    hash->init(&context);
    if (hash == &nettle_sha1) {
        /* git hashes this header, with its NUL, before the content. */
        int length = snprintf((char *)bytes, sizeof bytes, "blob %jd", (intmax_t)about.st_size);
        hash->update(&context, length + 1, bytes);
    }
    for (size_t count; caller_check() == STATUS_OK && (count = fread(bytes, 1, sizeof bytes, file));)
        hash->update(&context, count, bytes);
    fclose(file);
    TRY(caller_check());

    char digits[SHA256_DIGITS + 1] = "";
    hash->digest(&context, hash->digest_size, bytes);
    base16_encode_update(digits, hash->digest_size, bytes);
    if (strcmp(digits, checksum) != 0)
        return FAIL(STATUS_DAMAGED, "wrong_checksum", "The checksum of %s is %s, but should be %s.",
                    basename(path), digits, checksum);
    return STATUS_OK;
}
