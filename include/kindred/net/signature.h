/* Secrets and symmetric signatures, to the Standard Webhooks specification. */
#pragma once

#include "kindred/base/str.h"

enum { SIGNATURE_SIZE = 48 };

Status secret_make(Arena *arena, const char **secret);

/* A failure does not quote it. */
Status secret_check(const char *secret);

/* The value of `webhook-signature`, with a NUL. */
Status signature_make(const char *secret, const char *id, int64_t seconds, Str body,
                      char signature[SIGNATURE_SIZE]);
