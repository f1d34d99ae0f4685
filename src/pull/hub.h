/* Downloads from Hugging Face, or from HF_ENDPOINT. libcurl itself reads the proxy variables. */
#pragma once

#include "checksum.h"
#include "kindred/net/client.h"
#include "repository.h"

#include <errno.h>
#include <string.h>

/* After a call that has set errno. */
#define FAIL_TO_WRITE(path)                                                                                  \
    FAIL(STATUS_NO_SPACE, "cannot_write", "Cannot write %s: %s.", (path), strerror(errno))

/* Starts as {0}, and is to be closed even after a failure. */
typedef struct {
    CURL *curl;
    const char *endpoint;
    bool has_token;
    char error[CURL_ERROR_SIZE];
} Hub;

Status hub_open(Hub *hub);
void hub_close(Hub *hub);

/* Writes the repository's `file` to `target`, and sets `checksum` to the one that the hub gives, or to "".
 * The first download sets the repository's commit, so that all files are of one version. A file that is not
 * there fails as STATUS_NOT_FOUND. A failure may leave part of `target`. */
Status hub_download(Hub *hub, Repository *repository, const char *file, const char *target,
                    char checksum[SHA256_DIGITS + 1]);
