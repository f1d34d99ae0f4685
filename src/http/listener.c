#include "listener.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

bool authority_split(const char *authority, char host[NI_MAXHOST], const char **port) {
    bool bracketed = authority[0] == '[';
    const char *name = authority + bracketed;
    size_t length = strcspn(name, bracketed ? "]" : ":");
    if (length == 0 || length >= NI_MAXHOST || (bracketed && !name[length]))
        return false;
    memcpy(host, name, length);
    host[length] = '\0';
    const char *rest = name + length + bracketed;
    *port = *rest ? rest + 1 : NULL;
    return !*rest || (*rest == ':' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")]);
}

bool host_is_loopback(const char *host) {
    struct in_addr four;
    struct in6_addr six;
    if (inet_pton(AF_INET, host, &four) == 1)
        return ntohl(four.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
    if (inet_pton(AF_INET6, host, &six) == 1)
        return IN6_IS_ADDR_LOOPBACK(&six);
    return strcasecmp(host, "localhost") == 0;
}

static Status read_pem(const char *path, char **text) {
    FILE *file = fopen(path, "re");
    if (!file)
        return FAIL(STATUS_INVALID, "invalid_tls", "Cannot read %s: %s.", path, strerror(errno));
    ssize_t length = getdelim(text, &(size_t){0}, '\0', file);
    fclose(file);
    return length > 0 ? STATUS_OK : FAIL(STATUS_INVALID, "invalid_tls", "%s is not a PEM file.", path);
}

static Status bind_socket(const Settings *settings, Listener *listener) {
    const struct addrinfo *address = listener->addresses;
    struct sockaddr_in6 bound = {0}; /* both families keep the port in the same place */
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor >= 0 && setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
        bind(descriptor, address->ai_addr, address->ai_addrlen) == 0 && listen(descriptor, SOMAXCONN) == 0 &&
        getsockname(descriptor, (struct sockaddr *)&bound, &(socklen_t){sizeof bound}) == 0) {
        listener->port = ntohs(bound.sin6_port);
        listener->socket = descriptor;
        listener->has_socket = true;
        return STATUS_OK;
    }
    Status status =
        FAIL(STATUS_CONFLICT, "cannot_listen", "Cannot listen on %s: %s. Choose another with --listen.",
             settings->listen, strerror(errno));
    if (descriptor >= 0)
        close(descriptor);
    return status;
}

Status listener_prepare(const Settings *settings, Listener *listener) {
    char host[NI_MAXHOST];
    const char *port;
    if (!authority_split(settings->listen, host, &port) || !port || strtoul(port, NULL, 10) > UINT16_MAX)
        return FAIL(STATUS_INVALID, "invalid_option",
                    "`listen` must be HOST:PORT, such as 127.0.0.1:8080 or [::1]:8080, not `%.80s`.",
                    settings->listen);
    int failure =
        getaddrinfo(host, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &listener->addresses);
    if (!failure)
        failure = getnameinfo(listener->addresses->ai_addr, listener->addresses->ai_addrlen, host,
                              sizeof host, NULL, 0, NI_NUMERICHOST);
    if (failure)
        return FAIL(STATUS_INVALID, "invalid_option", "Cannot listen on %s: %s.", settings->listen,
                    gai_strerror(failure));
    if (!host_is_loopback(host) && !settings_have_key(settings))
        return FAIL(
            STATUS_INVALID, "key_required",
            "%s is open to other machines, so it needs a key. Set KINDRED_API_KEY, or listen on 127.0.0.1.",
            settings->listen);
    if (settings->tls_cert) {
        TRY(read_pem(settings->tls_cert, &listener->certificate));
        TRY(read_pem(settings->tls_key, &listener->private_key));
    }
    listener->port = (unsigned)strtoul(port, NULL, 10);
    return listener->port ? STATUS_OK : bind_socket(settings, listener);
}

Status listener_take_socket(const Settings *settings, Listener *listener, int *descriptor) {
    if (!listener->has_socket)
        TRY(bind_socket(settings, listener));
    *descriptor = listener->socket;
    listener->has_socket = false;
    return STATUS_OK;
}

void listener_free(Listener *listener) {
    if (listener->has_socket)
        close(listener->socket);
    if (listener->addresses)
        freeaddrinfo(listener->addresses);
    free(listener->certificate);
    free(listener->private_key);
}
