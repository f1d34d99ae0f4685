#include "kindred/service/settings.h"

#include "kindred/base/buffer.h"
#include "kindred/base/log.h"
#include "kindred/service/public_url.h"
#include "machine.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define AT(member) offsetof(Settings, member)

enum { NAME_SIZE = 64, CONFIG_LINE_BYTES = 1 << 16 };

static const Option settings_options[] = {
    {"listen", OPTION_TEXT, AT(listen), "127.0.0.1:8080",
     "HOST:PORT to serve on. Anything but loopback needs a key."},
    {"data-dir", OPTION_TEXT, AT(data_dir), "./kindred-data", "Where everything is stored."},
    {"threads", OPTION_INTEGER, AT(threads), NULL, "Threads that compute. By default one for each core.", 1,
     1024},
    {"workers", OPTION_INTEGER, AT(workers), "4", "Jobs that run at once, sharing those threads.", 1, 256},
    {"encoder", OPTION_LIST, AT(encoders), NULL,
     "none, or folders and pulled names. By default all that `kindred pull` has fetched.",
     .choices = CHOICES("none")},
    {"log-level", OPTION_CHOICE, AT(log_level), "info",
     "debug, info, warning, error or off. Requests are logged at info.", .choices = log_level_names},
    {"api-key", OPTION_TEXT, AT(api_key), NULL, "The key that may do everything."},
    {"read-key", OPTION_TEXT, AT(read_key), NULL, "A key that may only call what stores nothing."},
    {"tls-cert", OPTION_TEXT, AT(tls_cert), NULL,
     "A PEM certificate chain. With it the daemon speaks HTTPS only."},
    {"tls-key", OPTION_TEXT, AT(tls_key), NULL, "The certificate's PEM private key."},
    {"cors-origins", OPTION_LIST, AT(cors_origins), NULL,
     "Origins whose pages may call the API, such as https://app.example.com."},
    {"allowed-hosts", OPTION_LIST, AT(allowed_hosts), NULL,
     "Host names to answer to, besides loopback. With a key and no list, any."},
    {"webhook-hosts", OPTION_LIST, AT(webhook_hosts), NULL,
     "Hosts, each as HOST or HOST:PORT, that webhooks may call although they are not public."},
    {"public-url", OPTION_TEXT, AT(public_url), NULL,
     "Where people reach the dashboard, for links in webhooks. By default it follows from listen."},
    {"max-body-bytes", OPTION_INTEGER, AT(max_body_bytes), "8589934592",
     "The largest upload, before and after decompression.", 1, 1e15},
    {"max-json-bytes", OPTION_INTEGER, AT(max_json_bytes), "4194304",
     "The largest body that is not documents.", 2, 1e9},
    {"max-document-bytes", OPTION_INTEGER, AT(max_document_bytes), "16777216", "The largest document.", 1,
     5e8},
    {"max-nesting", OPTION_INTEGER, AT(max_nesting), "64", "How deep a document's JSON may nest.", 1, 100},
    {"max-fields", OPTION_INTEGER, AT(max_fields), "10000", "The most fields in a corpus.", 1, 1e6},
    {"max-sync-documents", OPTION_INTEGER, AT(max_sync_documents), "100000",
     "The most documents in a call that answers without a job.", 1, 1e9},
    {"max-k", OPTION_INTEGER, AT(max_k), "10000", "The most clusters in a model.", 1, 1e6},
    {"max-timeline-buckets", OPTION_INTEGER, AT(max_timeline_buckets), "100000",
     "The most intervals in a timeline.", 1, 1e8},
    {"max-timeline-cells", OPTION_INTEGER, AT(max_timeline_cells), "2000000",
     "The most counts in a timeline: its intervals times its clusters.", 1, 1e9},
    {"max-queued-jobs", OPTION_INTEGER, AT(max_queued_jobs), "1000", "The most jobs waiting to run.", 1, 1e6},
    {"max-job-memory-bytes", OPTION_INTEGER, AT(max_job_memory_bytes), NULL,
     "Memory for all running jobs. By default 70% of the machine's or container's.", 1, 1e15},
    {"max-job-seconds", OPTION_INTEGER, AT(max_job_seconds), "21600", "How long a job may run.", 1, 1e9},
    {"max-connections", OPTION_INTEGER, AT(max_connections), "4096", "The most open connections.", 1, 1e6},
    {"idle-seconds", OPTION_INTEGER, AT(idle_seconds), "60",
     "How long a client may stay silent, or take over its headers.", 1, 86400},
    {"min-bytes-per-second", OPTION_INTEGER, AT(min_bytes_per_second), "512",
     "The slowest that a body may travel on average, after idle-seconds of grace.", 1, 1e9},
    {"cache-bytes", OPTION_INTEGER, AT(cache_bytes), "67108864",
     "Memory for replies kept to be sent again, and as much for parts of models.", 0, 1e12},
    {"search-cache-bytes", OPTION_INTEGER, AT(search_cache_bytes), "402653184",
     "Memory for the vectors of corpora that are being searched.", 0, 1e12},
    {0},
};

static bool counts_bytes(const Option *option) {
    return strstr(option->name, "bytes");
}

static Status set(Arena *arena, const Option *option, const char *text, Settings *settings) {
    static const char units[] = "KMGT";
    char *end, bytes[32];
    double count = strtod(text, &end);
    const char *unit = end > text && *end && !end[1] ? strchr(units, toupper((unsigned char)*end)) : NULL;
    if (unit && counts_bytes(option)) {
        snprintf(bytes, sizeof bytes, "%.0f", ldexp(count, 10 * (int)(unit - units + 1)));
        text = bytes;
    }
    if (!unit && *end && counts_bytes(option))
        return FAIL(STATUS_INVALID, "invalid_option",
                    "`%s` must be a number of bytes, perhaps with K, M, G or T after it, not `%.40s`.",
                    option->name, text);
    if (option->type == OPTION_TEXT && !*text)
        return FAIL(STATUS_INVALID, "invalid_option", "`%s` is empty. Give it a value or leave it out.",
                    option->name);
    return option_parse(arena, option, text, settings);
}

static Status set_named(Arena *arena, const char *name, const char *text, Settings *settings) {
    char dashed[NAME_SIZE];
    snprintf(dashed, sizeof dashed, "%s", name);
    for (char *underscore; (underscore = strchr(dashed, '_'));)
        *underscore = '-';
    const Option *option;
    TRY(options_find(settings_options, dashed, &option));
    return set(arena, option, text, settings);
}

typedef struct {
    Arena *arena;
    Settings *settings;
    Status status;
} ConfigReader;

static int read_entry(void *context, UNUSED const char *section, const char *name, const char *value) {
    ConfigReader *reader = context;
    if (reader->status == STATUS_OK)
        reader->status = set_named(reader->arena, name, value, reader->settings);
    return reader->status == STATUS_OK;
}

static Status read_config(Arena *arena, const char *path, Settings *settings) {
    ini_allow_inline_comments = ini_allow_multiline = false;
    ini_max_line = CONFIG_LINE_BYTES;
    ConfigReader reader = {arena, settings};
    int line = ini_parse(path, read_entry, &reader);
    if (line < 0)
        return FAIL(STATUS_INVALID, "invalid_config", "Cannot read %s: %s.", path, strerror(errno));
    if (line > 0)
        return FAIL(STATUS_INVALID, "invalid_config", "%s, line %d: %s", path, line,
                    reader.status == STATUS_OK ? "Write `name = value`." : error_last()->detail);
    return STATUS_OK;
}

static Status read_environment(Arena *arena, Settings *settings) {
    for (const Option *option = settings_options; option->name; option++) {
        char variable[NAME_SIZE];
        snprintf(variable, sizeof variable, "KINDRED_%s", option->name);
        for (char *letter = variable; *letter; letter++)
            *letter = *letter == '-' ? '_' : (char)toupper(*letter);
        const char *text = getenv(variable);
        if (text && set(arena, option, text, settings) != STATUS_OK)
            return FAIL(STATUS_INVALID, "invalid_option", "%s: %s", variable, error_last()->detail);
    }
    return STATUS_OK;
}

typedef struct {
    char name[NAME_SIZE];
    const char *value;
} Flag;

static Status split_flags(char *const *arguments, Buffer *flags) {
    for (size_t at = 0; arguments[at]; at++) {
        const char *argument = arguments[at];
        if (strncmp(argument, "--", 2) != 0)
            return FAIL(STATUS_INVALID, "invalid_option", "Argument %zu is not a flag. Write --NAME VALUE.",
                        at + 1);
        const char *end = strchrnul(argument, '=');
        Flag flag = {.value = *end ? end + 1 : arguments[++at]};
        snprintf(flag.name, sizeof flag.name, "%.*s", (int)(end - argument - 2), argument + 2);
        if (!flag.value || (!*end && strncmp(flag.value, "--", 2) == 0))
            return FAIL(STATUS_INVALID, "invalid_option", "--%s needs a value.", flag.name);
        buffer_append(flags, &flag, sizeof flag);
    }
    return buffer_status(flags);
}

static void trim(TextList *list) {
    for (size_t i = 0; i < list->count; i++) {
        char *item = (char *)list->items[i] + strspn(list->items[i], " \t");
        for (size_t length = strlen(item); length && strchr(" \t/", item[length - 1]);)
            item[--length] = '\0';
        list->items[i] = item;
    }
}

static Status complete(Arena *arena, Settings *settings) {
    if (settings->threads == OPTION_UNSET)
        settings->threads = machine_cores();
    if (settings->max_job_memory_bytes == OPTION_UNSET)
        settings->max_job_memory_bytes = machine_memory() / 10 * 7;
    trim(&settings->encoders);
    trim(&settings->cors_origins);
    trim(&settings->allowed_hosts);
    trim(&settings->webhook_hosts);
    for (size_t i = 0; i < settings->webhook_hosts.count; i++)
        if (strpbrk(settings->webhook_hosts.items[i], "/*"))
            return FAIL(
                STATUS_INVALID, "invalid_option",
                "`webhook-hosts` takes hosts such as alerts.internal or 10.0.0.5:9000, not URLs or ranges.");
    if (!settings->tls_cert != !settings->tls_key)
        return FAIL(STATUS_INVALID, "invalid_option", "Give both `tls-cert` and `tls-key`, or neither.");
    if (settings->api_key && settings->read_key && strcmp(settings->api_key, settings->read_key) == 0)
        return FAIL(STATUS_INVALID, "invalid_option", "`read-key` must differ from `api-key`.");
    for (size_t i = 0; i < settings->cors_origins.count; i++) {
        const char *origin = settings->cors_origins.items[i];
        if (strcmp(origin, "*") == 0 ? !settings_have_key(settings) : !strstr(origin, "://"))
            return FAIL(
                STATUS_INVALID, "invalid_option",
                "`cors-origins` takes origins such as https://app.example.com, or * if there is a key, "
                "not `%.80s`.",
                origin);
    }
    return settings->public_url ? public_url_check(arena, settings) : STATUS_OK;
}

Status settings_load(Arena *arena, char *const *arguments, Settings *settings) {
    SCOPED(buffer_free) Buffer list = {0};
    TRY(split_flags(arguments, &list));
    const Flag *flags = BUFFER_ITEMS(&list, Flag);
    size_t count = flags ? BUFFER_COUNT(&list, Flag) : 0;
    const char *config = getenv("KINDRED_CONFIG");
    for (size_t i = 0; i < count; i++)
        if (strcmp(flags[i].name, "config") == 0)
            config = flags[i].value;

    TRY(options_reset(arena, settings_options, settings));
    if (config)
        TRY(read_config(arena, config, settings));
    TRY(read_environment(arena, settings));
    for (size_t i = 0; i < count; i++)
        if (strcmp(flags[i].name, "config") != 0)
            TRY(set_named(arena, flags[i].name, flags[i].value, settings));
    return complete(arena, settings);
}

void settings_print_help(void) {
    puts("Usage: kindred [--NAME VALUE]...\n"
         "       kindred cluster FILE [--NAME VALUE]...\n"
         "       kindred pull [multilingual | OWNER/NAME]\n"
         "       kindred dump --data-dir DIR OUT.db\n\n"
         "Clusters documents, over HTTP. Each setting is a flag, a variable such as KINDRED_DATA_DIR and a\n"
         "key of the --config file, in that order of precedence.\n"
         "Sizes take K, M, G or T; lists take commas.\n\n"
         "`cluster` finds the themes in a file, with no daemon. It has a --help of its own.\n"
         "`pull` fetches a sentence encoder from Hugging Face, by default an English one, into\n"
         "$XDG_DATA_HOME/kindred/encoders. It reads HF_ENDPOINT, HF_TOKEN and the proxy variables.\n"
         "`dump` writes a data directory, in use or not, or a backup file as plain SQLite tables.\n\n"
         "  --help\n  --version\n  --config FILE");
    for (const Option *option = settings_options; option->name; option++) {
        const char *kind = counts_bytes(option)             ? "SIZE"
                           : option->type == OPTION_INTEGER ? "N"
                           : option->type == OPTION_LIST    ? "LIST"
                                                            : "TEXT";
        printf("  --%s %s", option->name, kind);
        if (option->fallback)
            printf(" (default %s)", option->fallback);
        printf("\n        %s\n", option->help);
    }
}
