/* A rendered reply. Once sealed it does not change, and the cache and any number of connections share it. */
#pragma once

#include "kindred/base/spool.h"

#include <stdatomic.h>

typedef struct {
    atomic_size_t owners;
    unsigned status;
    const char *content_type; /* NULL with no body */
    const char *header_name;  /* NULL unless the route adds a header of its own */
    char header_value[96];
    Spool body;
    char etag[20]; /* a hash of the body, so it outlives a restart and changes only with what is shown */
} Reply;

Status reply_create(const char *folder, Reply **reply);

/* Leaves the body wholly in memory or wholly in its file, and sets the ETag. */
Status reply_seal(Reply *reply);

Reply *reply_share(Reply *reply);
void reply_release(Reply **reply);
