/* The open connections and their deadlines. libmicrohttpd's own timeout starts over with every byte, so a
 * client that trickles would never meet it. */
#pragma once

#include "exchange.h"

#include <pthread.h>

typedef struct Connection {
    LIST_ENTRY(Connection) link;
    int socket;
    char client[48];
    bool is_excess; /* past `max-connections` */
    atomic_bool awaits_body;
    RunControl control;
    /* From then on, a request that changes nothing is cancelled if its client has left. 0 for never. */
    _Atomic double cancellable_from;
    _Atomic double deadline; /* on clock_seconds() */
    Exchange exchange;
} Connection;

typedef struct {
    pthread_mutex_t lock;
    LIST_HEAD(, Connection) all;
    atomic_size_t admitted;
    Buffer spent_files; /* of int */
} Connections;

static inline Connection *connection_of(Exchange *exchange) {
    return (Connection *)((char *)exchange - offsetof(Connection, exchange));
}

/* NULL when there is no memory. */
Connection *connections_add(Connections *connections, const Settings *settings,
                            struct MHD_Connection *handle);

/* Must come before the socket is closed. */
void connections_remove(Connections *connections, Connection *connection);

bool client_has_left(struct MHD_Connection *handle);

/* Says why a connection is about to be cut. libmicrohttpd sends no reply in the middle of a body, so this
 * writes to the socket itself, which it cannot do under TLS. */
void connection_refuse_midway(const Connection *connection, const Settings *settings, const Error *error);

/* Frees the spool. Closing a large file takes long enough to delay other clients, so the next sweep does
 * that. */
void connections_discard(Connections *connections, Spool *spool);

void connections_cancel_calls(Connections *connections);

/* Cuts off those whose deadline has passed, and closes the spent files. */
void connections_sweep(Connections *connections, const Settings *settings);
