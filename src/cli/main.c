#include "cluster_command.h"
#include "kindred/base/caller.h"
#include "kindred/base/clock.h"
#include "kindred/base/icu_reserve.h"
#include "kindred/base/log.h"
#include "kindred/daemon/daemon.h"
#include "kindred/dump/dump.h"
#include "kindred/encoder/encoders.h"
#include "kindred/http/server.h"
#include "kindred/pull/pull.h"
#include "kindred/service/public_url.h"

#include <malloc.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static sem_t stop_asked;
static RunControl command; /* of `dump` or `pull` */

static void ask_to_stop(UNUSED int signal) {
    command.cancelled = true;
    sem_post(&stop_asked);
}

static bool has_flag(char *const *arguments, const char *flag) {
    for (; *arguments; arguments++)
        if (strcmp(*arguments, flag) == 0)
            return true;
    return false;
}

static Status serve(Arena *arena, Settings *settings) {
    SCOPED(daemon_close) Daemon daemon = {0};
    SCOPED(server_close) Server *server = NULL;
    TRY(server_create(settings, &server));
    TRY(public_url_complete(arena, settings, server_port(server)));
    TRY(encoders_load(&settings->encoders));
    TRY(daemon_open(settings, &daemon));
    TRY(server_start(server, &daemon.service));
    while (sem_timedwait(&stop_asked, &(struct timespec){.tv_sec = clock_now() / 1000 + 1}) != 0)
        server_sweep(server);
    LOG(LOG_INFO, "stopping", {0});
    return STATUS_OK;
}

static Status serve_with_log(Arena *arena, Settings *settings) {
    TRY(log_start(settings->log_level));
    Status status = serve(arena, settings);
    encoders_unload();
    log_stop();
    return status;
}

/* Takes the one argument that is neither a flag nor a flag's value out of the list. */
static Status take_output(char **arguments, const char **output) {
    while (*arguments && strncmp(*arguments, "--", 2) == 0)
        arguments += strchr(*arguments, '=') || !arguments[1] ? 1 : 2;
    *output = *arguments;
    for (; *arguments; arguments++)
        arguments[0] = arguments[1];
    return *output ? STATUS_OK
                   : FAIL(STATUS_INVALID, "missing_option",
                          "Name the file to write: kindred dump --data-dir DIR OUT.db");
}

static void prepare_process(void) {
    /* A handler, not a mask, since OpenBLAS starts threads before main(). A second signal ends it at once. */
    sem_init(&stop_asked, 0, 0);
    struct sigaction stop = {.sa_handler = ask_to_stop, .sa_flags = SA_RESTART | SA_RESETHAND};
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    icu_reserve_start();
}

static Status explain_stop(Status status) {
    return status == STATUS_CANCELLED ? FAIL(status, "cancelled", "Stopped. Nothing was written.") : status;
}

static Status dump(const Settings *settings, const char *output) {
    caller_set(&command);
    return explain_stop(dump_write(settings, output));
}

static Status pull(char *const *names) {
    if (names[0] && names[1])
        return FAIL(STATUS_INVALID, "invalid_option",
                    "Give one name at most, and no flags: kindred pull [NAME]");
    setlinebuf(stdout);
    prepare_process();
    caller_set(&command);
    return explain_stop(pull_encoder(names[0]));
}

static Status run(char **arguments) {
    if (*arguments && strcmp(*arguments, "pull") == 0)
        return pull(arguments + 1);
    SCOPED(arena_free) Arena arena = {0};
    Settings settings;
    const char *output = NULL;
    if (*arguments && strcmp(*arguments, "dump") == 0)
        TRY(take_output(++arguments, &output));
    TRY(settings_load(&arena, arguments, &settings));
    prepare_process();
    umask(S_IRWXG | S_IRWXO);
    /* Each of malloc's arenas keeps some freed memory for good, and by default there are eight a core. */
    mallopt(M_ARENA_MAX, settings.threads > 2 ? 2 * (int)settings.threads : 4);

    return output ? dump(&settings, output) : serve_with_log(&arena, &settings);
}

int main(int count, char **arguments) {
    arguments += count > 0;
    bool clusters = *arguments && strcmp(*arguments, "cluster") == 0;
    if (has_flag(arguments, "--help") || has_flag(arguments, "-h")) {
        (clusters ? cluster_print_help : settings_print_help)();
        return EXIT_SUCCESS;
    }
    if (has_flag(arguments, "--version")) {
        puts("kindred " KINDRED_VERSION);
        return EXIT_SUCCESS;
    }
    if (clusters)
        return cluster_command(arguments + 1);
    Status status = run(arguments);
    if (status == STATUS_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "kindred: %s\n", error_last()->detail);
    return status == STATUS_INVALID ? EXIT_USAGE : EXIT_FAILURE;
}
