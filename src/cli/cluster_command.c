#include "cluster_command.h"

#include "file.h"
#include "kindred/base/icu_reserve.h"
#include "kindred/base/parallel.h"
#include "kindred/corpus/request_documents.h"
#include "kindred/encoder/encoders.h"
#include "terminal.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

enum { REDRAW_MILLISECONDS = 100 };

/* Messages quote the file, so they too must not control the terminal. */
static void say(const char *kind, const char *message) {
    SCOPED(buffer_free) Buffer reworded = {0};
    SCOPED(buffer_free) Buffer line = {0};
    cluster_reword(&reworded, message);
    terminal_append(&line, buffer_str(&reworded), SIZE_MAX);
    fprintf(stderr, "kindred: %s%.*s\n", kind, (int)line.length, buffer_str(&line).data);
}

static const char *text_at(const cJSON *object, const char *key) {
    return cJSON_GetStringValue(json_get(object, key));
}

static Status say_what_was_done(const cJSON *summary) {
    const cJSON *features = json_get(json_get(summary, "spec"), "features"), *item;
    cJSON_ArrayForEach(item, json_get(summary, "warnings")) say("warning: ", item->valuestring);
    cJSON_ArrayForEach(item, json_get(summary, "errors")) say("skipped: ", text_at(item, "detail"));
    SCOPED(buffer_free) Buffer line = {0};
    const char *source = text_at(features, "source"), *encoder = text_at(features, "encoder");
    double count = cJSON_GetNumberValue(json_get(summary, "k"));
    double skipped = cJSON_GetNumberValue(json_get(summary, "skipped"));
    double documents = cJSON_GetNumberValue(json_get(summary, "documents"));
    buffer_printf(&line, "%.0f theme%s in %.0f document%s", count, count == 1 ? "" : "s", documents,
                  documents == 1 ? "" : "s");
    if (strcmp(source, "text") != 0)
        buffer_printf(&line, ", by their %s", source);
    else if (encoder && strcmp(encoder, "none") != 0)
        buffer_printf(&line, ", by meaning (%s)", encoder);
    else
        buffer_printf(&line, ", by words");
    if (text_at(summary, "text_field"))
        buffer_printf(&line, ". The text is `%s`", text_at(summary, "text_field"));
    buffer_printf(&line, skipped > 0 ? ". Records skipped: %.0f." : ".", skipped);
    TRY(buffer_status(&line));
    say("", line.data);
    return STATUS_OK;
}

static void *show_progress(void *context) {
    Service *service = context;
    while (background_pause(service, REDRAW_MILLISECONDS))
        progress_draw(&service->requests);
    progress_erase();
    return NULL;
}

/* There is nothing else to clear away. Ending by the signal itself lets a shell's loop end too. */
static void erase_and_end(int signal) {
    progress_erase();
    raise(signal);
}

static Status cluster(const ClusterCommand *command, const IngestBody *body, Spool *output, cJSON **summary) {
    SCOPED(service_close)
    Service service = {&command->settings, .lock = PTHREAD_MUTEX_INITIALIZER,
                       .woken = PTHREAD_COND_INITIALIZER, .requests.stage = "reading"};
    BackgroundThread progress = {0};
    TRY(pool_create((size_t)command->settings.threads, &service.pool));
    if (progress_is_shown()) {
        struct sigaction end = {.sa_handler = erase_and_end, .sa_flags = SA_RESETHAND};
        sigaction(SIGINT, &end, NULL);
        sigaction(SIGTERM, &end, NULL);
        TRY(background_start(&progress, show_progress, &service));
    }
    Status status = encoders_load(&command->settings.encoders);
    if (status == STATUS_OK)
        status = service_cluster(&service, body, &command->options, output, summary);
    background_stop(&progress, &service);
    encoders_unload();
    return status;
}

/* A body is read more than once, so what comes through a pipe is kept in `piped`. */
static Status find_body(const ClusterCommand *command, FILE *file, Buffer *piped, IngestBody *body) {
    struct stat facts;
    *body = (IngestBody){.descriptor = fileno(file), .file_name = basename(command->path)};
    off_t start = ftello(file);
    if (fstat(body->descriptor, &facts) == 0 && S_ISREG(facts.st_mode) && start >= 0 &&
        start < facts.st_size) {
        body->start = (uint64_t)start;
        body->size = (uint64_t)(facts.st_size - start);
        return STATUS_OK;
    }
    TRY(file_read(file, command->path, request_documents_byte_limit(&command->settings), piped));
    body->bytes = buffer_str(piped);
    body->size = piped->length;
    return STATUS_OK;
}

static Status write_piece(UNUSED void *context, Str piece) {
    if (fwrite(piece.data, 1, piece.length, stdout) == piece.length && fflush(stdout) == 0)
        return STATUS_OK;
    return FAIL(STATUS_INTERNAL, "io_error", "Cannot write the output: %m.");
}

/* CSV and JSON keep their lines and tabs. The controls from U+0080 to U+009F become U+00BF, "¿". */
static Status show_piece(void *context, Str piece) {
    unsigned char *last = context;
    for (size_t at = 0; at < piece.length; at++) {
        unsigned char byte = (unsigned char)piece.data[at];
        bool is_control = (byte < ' ' && byte != '\n' && byte != '\r' && byte != '\t') || byte == 0x7F;
        putchar(is_control ? '?' : *last == 0xC2 && byte < 0xA0 ? 0xBF : byte);
        *last = byte;
    }
    return write_piece(NULL, STR(""));
}

static Status run(const ClusterCommand *command) {
    SCOPED(file_close) FILE *file = NULL;
    SCOPED(buffer_free) Buffer piped = {0};
    SCOPED(json_free) cJSON *summary = NULL;
    IngestBody body;
    TRY(file_open(command->path, &file));
    TRY(find_body(command, file, &piped, &body));
    /* A file in memory, so that none is left behind however the command ends. */
    SCOPED(spool_free) Spool output = {.has_file = true, .file = memfd_create("output", MFD_CLOEXEC)};
    if (output.file < 0)
        return FAIL_NO_MEMORY();
    TRY(cluster(command, &body, &output, &summary));
    if (command->options.format == CLUSTER_AS_SUMMARY)
        TRY(theme_table_write(summary, terminal_width(STDOUT_FILENO), &output.buffer));
    TRY(spool_read(&output, isatty(STDOUT_FILENO) ? show_piece : write_piece, &(unsigned char){0}));
    return say_what_was_done(summary);
}

static bool blames_an_option(const Error *error) {
    return error->status == STATUS_INVALID &&
           (strstr(error->code, "option") || strstr(error->code, "unknown") ||
            strstr(error->code, "encoder") || strcmp(error->code, "invalid_config") == 0);
}

int cluster_command(char *const *arguments) {
    SCOPED(arena_free) Arena arena = {0};
    ClusterCommand command = {0};
    signal(SIGPIPE, SIG_DFL);
    icu_reserve_start();
    if (cluster_read_flags(&arena, arguments, &command) == STATUS_OK && run(&command) == STATUS_OK)
        return EXIT_SUCCESS;
    say("", error_last()->detail);
    return blames_an_option(error_last()) ? EXIT_USAGE : EXIT_FAILURE;
}
