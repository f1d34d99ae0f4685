#include "reply.h"

#include "kindred/base/caller.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

Status reply_create(const char *folder, Reply **reply) {
    if (!(*reply = malloc(sizeof **reply)))
        return FAIL_NO_MEMORY();
    **reply = (Reply){.owners = 1, .status = 204, .body.folder = folder};
    return STATUS_OK;
}

static Status hash_piece(void *context, Str piece) {
    uint64_t *hash = context;
    *hash = str_hash(piece, *hash);
    return caller_check();
}

Status reply_seal(Reply *reply) {
    if (reply->body.has_file) {
        TRY(spool_flush(&reply->body));
        buffer_free(&reply->body.buffer);
    }
    uint64_t hash = 0;
    TRY(spool_read(&reply->body, hash_piece, &hash));
    snprintf(reply->etag, sizeof reply->etag, "\"%016" PRIx64 "\"", hash);
    return STATUS_OK;
}

Reply *reply_share(Reply *reply) {
    reply->owners++;
    return reply;
}

void reply_release(Reply **reply) {
    if (*reply && --(*reply)->owners == 0) {
        spool_free(&(*reply)->body);
        free(*reply);
    }
    *reply = NULL;
}
