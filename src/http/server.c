#include "kindred/base/clock.h"
#include "kindred/base/log.h"
#include "kindred/base/numbers.h"
#include "kindred/service/public_url.h"
#include "network.h"
#include "server_state.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

/* For the replies to cancelled requests to go out. */
static const double LAST_REPLY_SECONDS = 0.2;

enum {
    MAX_NETWORK_THREADS = 8,
    EXCESS_CONNECTIONS = 256, /* accepted past the limit, to be told so */
    DRAIN_SECONDS = 5,        /* for the requests under way, once a stop is asked for */
};

Status server_create(const Settings *settings, Server **created) {
    Server *server = *created = calloc(1, sizeof *server);
    if (!server)
        return FAIL_NO_MEMORY();
    server->settings = settings;
    /* From the clock, so that request ids do not repeat after a restart. */
    server->next_id = (uint64_t)clock_now() << 20;
    pthread_mutex_init(&server->connections.lock, NULL);
    write_locks_init(server->write_locks);
    reply_cache_init(&server->cache, (size_t)settings->cache_bytes);
    TRY(counters_create(&server->counters, route_tables));
    return listener_prepare(settings, &server->listener);
}

unsigned server_port(const Server *server) {
    return server->listener.port;
}

/* The format alone, since its arguments may quote a request. */
static void log_library(UNUSED void *context, const char *format, UNUSED va_list arguments) {
    LOG(LOG_DEBUG, "libmicrohttpd", LOG_TEXT("message", format));
}

static void allow_many_descriptors(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0)
        setrlimit(RLIMIT_NOFILE, &(struct rlimit){limit.rlim_max, limit.rlim_max});
}

static Status start_daemon(Server *server, int socket) {
    const Settings *settings = server->settings;
    const Listener *listener = &server->listener;
    struct MHD_OptionItem options[] = {
        {MHD_OPTION_EXTERNAL_LOGGER, (intptr_t)log_library},
        {MHD_OPTION_LISTEN_SOCKET, socket},
        {MHD_OPTION_THREAD_POOL_SIZE,
         (intptr_t)min_size(max_size(settings->threads, 2), MAX_NETWORK_THREADS)},
        {MHD_OPTION_CONNECTION_LIMIT, settings->max_connections + EXCESS_CONNECTIONS},
        /* Later than our own deadlines: it is for clients that stop reading. */
        {MHD_OPTION_CONNECTION_TIMEOUT, settings->idle_seconds + 2},
        {MHD_OPTION_SIGPIPE_HANDLED_BY_APP, 1},
        {MHD_OPTION_NOTIFY_CONNECTION, (intptr_t)network_connection_changed, server},
        {MHD_OPTION_URI_LOG_CALLBACK, (intptr_t)network_request_began, server},
        {MHD_OPTION_NOTIFY_COMPLETED, (intptr_t)network_request_ended, server},
        {settings->tls_cert ? MHD_OPTION_HTTPS_MEM_CERT : MHD_OPTION_END, 0, listener->certificate},
        {MHD_OPTION_HTTPS_MEM_KEY, 0, listener->private_key},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, (void *)"NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END},
    };
    unsigned flags = MHD_USE_EPOLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_ERROR_LOG |
                     (settings->tls_cert ? MHD_USE_TLS : 0);
    server->daemon = MHD_start_daemon(flags, 0, NULL, NULL, network_request_advanced, server,
                                      MHD_OPTION_ARRAY, options, MHD_OPTION_END);
    if (server->daemon)
        return STATUS_OK;
    if (settings->tls_cert)
        return FAIL(STATUS_INVALID, "invalid_tls",
                    "%s and %s must be a PEM certificate and its unencrypted key.", settings->tls_cert,
                    settings->tls_key);
    return FAIL(STATUS_INTERNAL, "cannot_listen",
                "The HTTP server did not start. `--log-level debug` says why.");
}

Status server_start(Server *server, Service *service) {
    const Settings *settings = server->settings;
    allow_many_descriptors();
    TRY(lanes_start(server->lanes, exchange_handle));
    TRY(waiting_room_start(&server->waiting_room, server->lanes));
    server->service = service;
    service_on_change(service, waiting_room_notify, &server->waiting_room);
    int socket;
    TRY(listener_take_socket(settings, &server->listener, &socket));
    TRY(start_daemon(server, socket));
    SCOPED(buffer_free) Buffer url = {0};
    listen_url_write(settings, server_port(server), &url);
    TRY(buffer_status(&url));
    LOG(LOG_INFO, "listening", LOG_TEXT("url", url.data), LOG_TEXT("version", KINDRED_VERSION),
        LOG_TEXT("data_dir", settings->data_dir));
    return STATUS_OK;
}

void server_sweep(Server *server) {
    connections_sweep(&server->connections, server->settings);
}

static void wait_for_none(const atomic_size_t *count, double seconds) {
    for (double deadline = clock_seconds() + seconds; *count && clock_seconds() < deadline;)
        usleep(1000);
}

void server_close(Server **closed) {
    Server *server = *closed;
    if (!server)
        return;
    server->draining = true;
    waiting_room_stop(&server->waiting_room);
    wait_for_none(&server->active, DRAIN_SECONDS);
    server->stopping = true;
    connections_cancel_calls(&server->connections);
    if (server->service)
        server->service->requests.cancelled = true;
    wait_for_none(&server->suspended, INFINITY);
    wait_for_none(&server->active, LAST_REPLY_SECONDS);
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    lanes_stop(server->lanes);
    if (server->service)
        service_on_change(server->service, NULL, NULL);
    server_sweep(server);
    reply_cache_clear(&server->cache);
    counters_free(&server->counters);
    listener_free(&server->listener);
    free(server);
    *closed = NULL;
}
