#include "connections.h"

#include "kindred/base/clock.h"

#include <inttypes.h>
#include <netdb.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

/* A file of this size is closed by the sweep, and not on a network thread. */
enum { LARGE_FILE_BYTES = 16 << 20 };

Connection *connections_add(Connections *connections, const Settings *settings,
                            struct MHD_Connection *handle) {
    Connection *connection = calloc(1, sizeof *connection);
    if (!connection)
        return NULL;
    connection->socket = MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    const struct sockaddr *address =
        MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    getnameinfo(address,
                address->sa_family == AF_INET ? sizeof(struct sockaddr_in) : sizeof(struct sockaddr_in6),
                connection->client, sizeof connection->client, NULL, 0, NI_NUMERICHOST);
    connection->deadline = clock_seconds() + (double)settings->idle_seconds;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&connections->lock);
    connection->is_excess = connections->admitted >= (size_t)settings->max_connections;
    connections->admitted += !connection->is_excess;
    LIST_INSERT_HEAD(&connections->all, connection, link);
    return connection;
}

void connections_remove(Connections *connections, Connection *connection) {
    pthread_mutex_lock(&connections->lock);
    connections->admitted -= !connection->is_excess;
    LIST_REMOVE(connection, link);
    pthread_mutex_unlock(&connections->lock);
    free(connection);
}

static bool has_hung_up(int socket) {
    return poll(&(struct pollfd){socket, POLLRDHUP}, 1, 0) > 0;
}

bool client_has_left(struct MHD_Connection *handle) {
    return has_hung_up(MHD_get_connection_info(handle, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
}

void connection_refuse_midway(const Connection *connection, const Settings *settings, const Error *error) {
    if (settings->tls_cert)
        return;
    unsigned status = problem_http_status(error);
    SCOPED(json_free) cJSON *problem = json_problem(error);
    SCOPED(buffer_free) Buffer message = {0};
    buffer_printf(&message,
                  "HTTP/1.1 %u %s\r\nContent-Type: application/problem+json\r\nConnection: close\r\n\r\n",
                  status, MHD_get_reason_phrase_for(status));
    if (json_write(&message, problem) == STATUS_OK)
        send(connection->socket, message.data, message.length, MSG_DONTWAIT | MSG_NOSIGNAL);
}

void connections_discard(Connections *connections, Spool *spool) {
    if (spool->file_length >= LARGE_FILE_BYTES) {
        pthread_mutex_lock(&connections->lock);
        int *slot = buffer_extend(&connections->spent_files, sizeof *slot);
        if (slot) {
            *slot = spool->file;
            spool->has_file = false;
        }
        pthread_mutex_unlock(&connections->lock);
    }
    spool_free(spool);
}

void connections_cancel_calls(Connections *connections) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&connections->lock);
    for (Connection *connection = LIST_FIRST(&connections->all); connection;
         connection = LIST_NEXT(connection, link))
        connection->control.cancelled = true;
}

void connections_sweep(Connections *connections, const Settings *settings) {
    double now = clock_seconds();
    pthread_mutex_lock(&connections->lock);
    for (Connection *connection = LIST_FIRST(&connections->all); connection;
         connection = LIST_NEXT(connection, link)) {
        /* libmicrohttpd misses a hang-up that arrives together with bytes. This makes it read again. */
        if (connection->awaits_body && has_hung_up(connection->socket))
            shutdown(connection->socket, SHUT_RD);
        double cancellable_from = connection->cancellable_from;
        if (cancellable_from && cancellable_from < now && has_hung_up(connection->socket))
            connection->control.cancelled = true;
        if (connection->deadline > now)
            continue;
        if (atomic_exchange(&connection->awaits_body, false)) {
            error_set(STATUS_TOO_SLOW, "too_slow", "",
                      "A body must arrive at %" PRId64 " bytes a second or more, and never pause for %" PRId64
                      " seconds.",
                      settings->min_bytes_per_second, settings->idle_seconds);
            connection_refuse_midway(connection, settings, error_last());
        }
        shutdown(connection->socket, SHUT_RDWR);
    }
    SCOPED(buffer_free) Buffer files = connections->spent_files;
    connections->spent_files = (Buffer){0};
    pthread_mutex_unlock(&connections->lock);
    for (size_t i = 0; i < BUFFER_COUNT(&files, int); i++)
        close(BUFFER_ITEMS(&files, int)[i]);
}
