/* Where the daemon listens, and its certificate. */
#pragma once

#include "kindred/service/settings.h"

#include <netdb.h>

typedef struct {
    struct addrinfo *addresses; /* the first is used */
    char *certificate, *private_key;
    unsigned port;
    bool has_socket; /* bound, and not yet taken */
    int socket;
} Listener;

/* Refuses any address but loopback when there is no key. Port 0 is bound at once, so that `port` is known. */
Status listener_prepare(const Settings *settings, Listener *listener);

/* Binds the address if need be. The caller then owns the socket. */
Status listener_take_socket(const Settings *settings, Listener *listener, int *descriptor);
void listener_free(Listener *listener);

/* The HOST of "HOST", "HOST:PORT" or "[HOST]:PORT". `*port` is what follows the colon, or NULL. False when it
 * is none of these. */
bool authority_split(const char *authority, char host[NI_MAXHOST], const char **port);

/* Whether it is "localhost" or a loopback address in digits. Looks nothing up. */
bool host_is_loopback(const char *host);
