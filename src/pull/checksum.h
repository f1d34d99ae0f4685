/* The hub knows a large file by its SHA-256, and a small one by its id in git. */
#pragma once

#include "kindred/base/status.h"

enum { SHA256_DIGITS = 64, GIT_ID_DIGITS = 40 };

/* `checksum` is either kind, in lower-case hexadecimal. Fails as STATUS_DAMAGED. */
Status checksum_verify(const char *path, const char *checksum);
