#include "kindred/service/public_url.h"

#include <limits.h>
#include <unistd.h>

Status public_url_check(Arena *arena, Settings *settings) {
    Str url = str_from(settings->public_url);
    bool is_http = strncmp(url.data, "http://", 7) == 0 || strncmp(url.data, "https://", 8) == 0;
    if (!is_http || strpbrk(url.data, " <>|?#"))
        return FAIL(STATUS_INVALID, "invalid_option",
                    "`public-url` must be a URL without a query, such as https://kindred.example.com.");
    url.length -= url.data[url.length - 1] == '/';
    TRY(str_copy(arena, url, &url));
    settings->public_url = url.data;
    return STATUS_OK;
}

static Str listen_host(const Settings *settings) {
    return (Str){settings->listen, (size_t)(strrchr(settings->listen, ':') - settings->listen)};
}

static void write_url(const Settings *settings, Str host, unsigned port, Buffer *url) {
    buffer_printf(url, "%s://%.*s:%u", settings->tls_cert ? "https" : "http", (int)host.length, host.data,
                  port);
}

void listen_url_write(const Settings *settings, unsigned port, Buffer *url) {
    write_url(settings, listen_host(settings), port, url);
}

Status public_url_complete(Arena *arena, Settings *settings, unsigned port) {
    if (settings->public_url)
        return STATUS_OK;
    Str host = listen_host(settings);
    char machine[HOST_NAME_MAX + 1] = "";
    /* A daemon that listens on every address goes by the machine's name. */
    if (str_equal(host, STR("0.0.0.0")) || str_equal(host, STR("[::]")))
        gethostname(machine, sizeof machine);
    SCOPED(buffer_free) Buffer url = {0};
    write_url(settings, *machine ? str_from(machine) : host, port, &url);
    buffer_append(&url, "", 1);
    return BUFFER_FINISH(&url, arena, settings->public_url);
}
