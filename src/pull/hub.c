#include "hub.h"

#include "kindred/base/buffer.h"
#include "kindred/base/caller.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* A hub that stalls, redirects in a circle or sends without end must not hold a pull for good. */
enum { CONNECT_SECONDS = 15, SILENT_SECONDS = 60, MOST_REDIRECTS = 10, MOST_GIGABYTES = 4 };

enum { BAR_WIDTH = 30 };

typedef struct {
    const char *name;
    FILE *file;      /* NULL to ask only for the headers */
    int write_error; /* an errno */
    bool too_large;
    bool on_terminal;
    int percent_shown;
} Transfer;

/* NULL when it is unset or empty. */
static const char *variable(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static size_t on_bytes(char *bytes, UNUSED size_t one, size_t count, void *context) {
    Transfer *transfer = context;
    size_t written = fwrite(bytes, 1, count, transfer->file);
    if (written < count)
        transfer->write_error = errno;
    return written;
}

static void draw_bar(Transfer *transfer, curl_off_t total, curl_off_t received) {
    int percent = (int)(100 * received / total);
    if (percent == transfer->percent_shown)
        return;
    transfer->percent_shown = percent;
    char bar[BAR_WIDTH + 1] = "";
    for (int i = 0; i < BAR_WIDTH; i++)
        bar[i] = i < percent * BAR_WIDTH / 100 ? '#' : '-';
    fprintf(stderr, "\r[%s] %3d%% of %.1f MB  %.24s\033[K", bar, percent, (double)total / 1e6,
            transfer->name);
}

static int on_progress(void *context, curl_off_t total, curl_off_t received, UNUSED curl_off_t to_send,
                       UNUSED curl_off_t sent) {
    Transfer *transfer = context;
    transfer->too_large = (total > received ? total : received) > (curl_off_t)MOST_GIGABYTES << 30;
    if (transfer->on_terminal && total > 0 && !transfer->too_large)
        draw_bar(transfer, total, received);
    return transfer->too_large || caller_check() != STATUS_OK;
}

#define SET(option, value) CLIENT_SET(hub->curl, option, value)

/* libcurl keeps it from any other host, port or scheme that a redirect names. */
static Status set_token(Hub *hub, const char *token) {
    /* One that was read from a file may end in a line break. */
    char *word = strndup(token, strcspn(token, " \t\r\n"));
    hub->has_token = word && SET(HTTPAUTH, CURLAUTH_BEARER) && SET(XOAUTH2_BEARER, word);
    free(word);
    return hub->has_token ? STATUS_OK : FAIL_NO_MEMORY();
}

Status hub_open(Hub *hub) {
    const char *endpoint = variable("HF_ENDPOINT"), *token = variable("HF_TOKEN");
    hub->endpoint = endpoint ? endpoint : "https://huggingface.co";
    bool is_plain = strncasecmp(hub->endpoint, "http://", 7) == 0;
    if (!is_plain && strncasecmp(hub->endpoint, "https://", 8) != 0)
        return FAIL(STATUS_INVALID, "invalid_option", "HF_ENDPOINT must begin with https:// or http://.");
    hub->curl = client_open(is_plain ? "http,https" : "https");
    bool ready = hub->curl && SET(ERRORBUFFER, hub->error) && SET(FOLLOWLOCATION, 1L) &&
                 SET(MAXREDIRS, (long)MOST_REDIRECTS) && SET(FAILONERROR, 1L) &&
                 SET(CONNECTTIMEOUT, (long)CONNECT_SECONDS) && SET(LOW_SPEED_LIMIT, 1L) &&
                 SET(LOW_SPEED_TIME, (long)SILENT_SECONDS) && SET(WRITEFUNCTION, on_bytes) &&
                 SET(XFERINFOFUNCTION, on_progress) && SET(NOPROGRESS, 0L);
    if (!ready)
        return FAIL_NO_MEMORY();
    return token ? set_token(hub, token) : STATUS_OK;
}

void hub_close(Hub *hub) {
    curl_easy_cleanup(hub->curl);
}

/* Copies the hash in the first reply that has this header, redirects included, if it has `length` digits. */
static bool read_hash(const Hub *hub, const char *name, size_t length, char *hash) {
    struct curl_header *header;
    CURLHcode found = CURLHE_MISSING;
    for (int reply = 0; found == CURLHE_MISSING; reply++)
        found = curl_easy_header(hub->curl, name, 0, CURLH_HEADER, reply, &header);
    if (found != CURLHE_OK)
        return false;
    const char *digits = header->value + strspn(header->value, "W/\"");
    if (strspn(digits, "0123456789abcdef") != length || (digits[length] && digits[length] != '"'))
        return false;
    snprintf(hash, length + 1, "%s", digits);
    return true;
}

static bool read_checksum(const Hub *hub, const char *name, char *checksum) {
    return read_hash(hub, name, SHA256_DIGITS, checksum) || read_hash(hub, name, GIT_ID_DIGITS, checksum);
}

/* Returns whether there was a checksum. */
static bool read_headers(const Hub *hub, Repository *repository, char *checksum) {
    if (!*repository->commit)
        read_hash(hub, "X-Repo-Commit", COMMIT_DIGITS, repository->commit);
    /* A large file comes from another host, whose ETag is not the hub's checksum. */
    return read_checksum(hub, "X-Linked-Etag", checksum) || read_checksum(hub, "ETag", checksum);
}

static Status explain_refusal(const Hub *hub, const Repository *repository, const char *file) {
    long code = 0;
    curl_easy_getinfo(hub->curl, CURLINFO_RESPONSE_CODE, &code);
    switch (code) {
    case 401: /* also for what does not exist, so that private names stay private */
        return FAIL(STATUS_UNAUTHORIZED, "hub_refused", "The hub answered 401 for %s. Check the name. %s",
                    repository->id,
                    hub->has_token ? "If it is right, HF_TOKEN is wrong or has expired."
                                   : "For a private or gated model, set HF_TOKEN.");
    case 403:
        return FAIL(STATUS_FORBIDDEN, "hub_refused",
                    "The hub answered 403 for %s. If the model is gated, accept its terms on its page, and "
                    "set HF_TOKEN to a token that may read it.",
                    repository->id);
    case 404:
        return FAIL(STATUS_NOT_FOUND, "hub_refused",
                    "The hub answered 404: there is no %s, or it has no %s, which Kindred needs.",
                    repository->id, file);
    default:
        return FAIL(STATUS_BUSY, "hub_refused", "The hub answered %ld for %s of %s. Try again later.", code,
                    file, repository->id);
    }
}

static CURLcode fetch(Hub *hub, const char *url, Transfer *transfer) {
    bool ready = SET(URL, url) && SET(WRITEDATA, transfer) && SET(XFERINFODATA, transfer) &&
                 (transfer->file ? SET(HTTPGET, 1L) : SET(NOBODY, 1L));
    return ready ? curl_easy_perform(hub->curl) : CURLE_OUT_OF_MEMORY;
}

Status hub_download(Hub *hub, Repository *repository, const char *file, const char *target,
                    char checksum[SHA256_DIGITS + 1]) {
    SCOPED(buffer_free) Buffer url = {0};
    bool has_slash = hub->endpoint[strlen(hub->endpoint) - 1] == '/';
    buffer_printf(&url, "%s%s%s/resolve/%s/%s", hub->endpoint, has_slash ? "" : "/", repository->id,
                  *repository->commit ? repository->commit : "main", file);
    TRY(buffer_status(&url));
    Transfer transfer = {file, fopen(target, "we"), .on_terminal = isatty(STDERR_FILENO),
                         .percent_shown = -1};
    if (!transfer.file)
        return FAIL_TO_WRITE(target);
    CURLcode result = fetch(hub, url.data, &transfer);
    if (transfer.percent_shown >= 0)
        fputs("\r\033[K", stderr);
    if (result == CURLE_OK && (fflush(transfer.file) != 0 || fsync(fileno(transfer.file)) != 0))
        transfer.write_error = errno;
    fclose(transfer.file);

    TRY(caller_check());
    errno = transfer.write_error;
    if (errno)
        return FAIL_TO_WRITE(target);
    if (transfer.too_large)
        return FAIL(STATUS_TOO_LARGE, "too_large", "%s of %s is over the limit of %d GB.", file,
                    repository->id, MOST_GIGABYTES);
    if (result == CURLE_HTTP_RETURNED_ERROR)
        return explain_refusal(hub, repository, file);
    if (result != CURLE_OK)
        return FAIL(STATUS_BUSY, "hub_unreachable",
                    "Cannot fetch %s from the hub: %s. Check the network, the proxy and HF_ENDPOINT.", file,
                    *hub->error ? hub->error : curl_easy_strerror(result));
    *checksum = '\0';
    if (read_headers(hub, repository, checksum))
        return STATUS_OK;
    /* Some mirrors send them only to a HEAD, which is how the hub's own client asks. */
    if (fetch(hub, url.data, &(Transfer){file}) == CURLE_OK)
        read_headers(hub, repository, checksum);
    return caller_check();
}
