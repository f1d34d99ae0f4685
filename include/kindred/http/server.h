/* The HTTP server.
 *
 * libmicrohttpd's threads read requests and send replies (network.c). A request that the reply cache cannot
 * answer goes to a lane, a pool of threads for its kind, which runs its route's handler (routes/). A long
 * poll with nothing to say yet stays in the waiting room. src/http/exchange.h follows one request through. */
#pragma once

#include "kindred/service/service.h"

typedef struct Server Server;

/* Checks the address and the certificate, so that a mistake shows before anything is stored. */
Status server_create(const Settings *settings, Server **server);

/* The port of `listen` or, if that is 0, the one that the system chose. */
unsigned server_port(const Server *server);

/* Binds the address and serves on threads of its own. */
Status server_start(Server *server, Service *service);

/* Drops idle and trickling clients. Call it every second. */
void server_sweep(Server *server);

/* Refuses new requests, answers those that wait, gives the rest a few seconds, and frees the server. */
void server_close(Server **server);
