/* Where a URL that a user gave leads, and whether it may be called. */
#pragma once

#include "kindred/base/option.h"

#include <sys/socket.h>

typedef struct {
    const char *host;      /* an IPv6 address is without its brackets */
    const char *authority; /* HOST:PORT, even for the scheme's own port */
    const char *shown;     /* the URL without the parts that may hold a secret */
} Destination;

/* How `shown` ends. */
#define HIDDEN_PATH "/..."

/* Takes http and https. A failure does not quote the URL. */
Status destination_parse(Arena *arena, const char *url, Destination *destination);

/* `hosts` has names and addresses, each with a port or for any port. */
bool destination_is_listed(const Destination *destination, const TextList *hosts);

/* Whether the host is written as an address that is not public. No name is looked up. */
bool destination_is_private_address(const Destination *destination);

/* Whether it is one machine on the internet at large. */
bool address_is_public(const struct sockaddr *address);
