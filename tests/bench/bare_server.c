/* The least that libmicrohttpd can do: answers every request with the bytes of standard input.
 * Usage: bare_server PORT THREADS <body */
#include <arpa/inet.h>
#include <microhttpd.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define UNUSED __attribute__((unused))

static enum MHD_Result answer(void *response, struct MHD_Connection *connection, UNUSED const char *url,
                              UNUSED const char *method, UNUSED const char *version, UNUSED const char *bytes,
                              UNUSED size_t *length, void **seen) {
    if (*seen)
        return MHD_queue_response(connection, MHD_HTTP_OK, response);
    *seen = response; /* a reply on the first call would close the connection */
    return MHD_YES;
}

int main(int count, char **arguments) {
    char *body = NULL;
    ssize_t length = getdelim(&body, &(size_t){0}, '\0', stdin);
    if (count != 3 || length < 0)
        return EXIT_FAILURE;
    struct MHD_Response *response =
        MHD_create_response_from_buffer((size_t)length, body, MHD_RESPMEM_MUST_FREE);
    MHD_add_response_header(response, "Content-Type", "application/json");
    struct sockaddr_in address = {AF_INET, htons((uint16_t)atoi(arguments[1])), {htonl(INADDR_LOOPBACK)}};
    if (!MHD_start_daemon(MHD_USE_EPOLL_INTERNAL_THREAD, 0, NULL, NULL, answer, response,
                          MHD_OPTION_SOCK_ADDR, &address, MHD_OPTION_THREAD_POOL_SIZE,
                          (unsigned)atoi(arguments[2]), MHD_OPTION_END))
        return EXIT_FAILURE;
    puts("listening");
    fflush(stdout);
    return pause();
}
