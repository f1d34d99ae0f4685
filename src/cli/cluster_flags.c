/* The flags of `kindred cluster`: the options of POST /v1/cluster, with dashes, and a few settings. */
#include "cluster_command.h"
#include "file.h"
#include "kindred/features/features.h"

#include <ctype.h>
#include <stdlib.h>

enum { THEMES_FILE_BYTES = 4 << 20 };

typedef struct {
    Arena *arena;
    ClusterCommand *command;
    Buffer settings; /* as arguments */
    cJSON *themes;
} FlagReader;

static void flag_reader_free(FlagReader *reader) {
    buffer_free(&reader->settings);
    json_free(&reader->themes);
}

static const Option format_flag = {"format", OPTION_CHOICE, offsetof(ClusterOptions, format), "table",
                                   .choices = CHOICES("json", "csv", "table")};

static void add_theme(FlagReader *reader, Str label) {
    json_add_str(json_add_object(reader->themes, NULL), "label", label);
}

/* `source` is JSON, or the path of a file with JSON or a label on each line. */
static Status add_themes(FlagReader *reader, const char *source) {
    SCOPED(buffer_free) Buffer bytes = {0};
    SCOPED(file_close) FILE *file = NULL;
    SCOPED(json_free) cJSON *listed = NULL;
    if (*source == '[') {
        buffer_printf(&bytes, "%s", source);
    } else if (file_open(source, &file) != STATUS_OK) {
        return FAIL(STATUS_INVALID, "invalid_option", "%s To name a theme, use --theme LABEL.",
                    error_last()->detail);
    } else {
        TRY(file_read(file, source, THEMES_FILE_BYTES, &bytes));
    }
    buffer_append(&bytes, "", 1);
    TRY(buffer_status(&bytes));
    char *text = bytes.data + (strncmp(bytes.data, "\uFEFF", 3) == 0 ? 3 : 0);
    text += strspn(text, " \t\r\n");
    if (bytes.length > THEMES_FILE_BYTES || !*text || *text == '{' || strlen(bytes.data) + 1 < bytes.length)
        return FAIL(STATUS_INVALID, "invalid_option",
                    "--themes takes a JSON list or a label on each line, in UTF-8 and under 4 MB.");
    if (*text != '[') {
        for (char *label; (label = strtok_r(text, "\r\n", &text));)
            if (label[strspn(label, " \t")])
                add_theme(reader, str_from(label));
        return STATUS_OK;
    }
    if (json_parse(str_from(text), &listed) != STATUS_OK)
        return FAIL(STATUS_INVALID, "invalid_option", "--themes: %s", error_last()->detail);
    for (const cJSON *theme = listed->child; theme; theme = theme->next)
        json_add_copy(reader->themes, NULL, theme);
    return STATUS_OK;
}

static bool is_setting(const char *name) {
    return strcmp(name, "encoder") == 0 || strcmp(name, "threads") == 0 || strcmp(name, "config") == 0 ||
           (strncmp(name, "max_", 4) == 0 &&
            options_find(feature_options, name, &(const Option *){0}) != STATUS_OK);
}

static Status set_flag(FlagReader *reader, const char *flag, const char *name, const char *value) {
    ClusterOptions *options = &reader->command->options;
    const Option *option;
    if (is_setting(name)) {
        BUFFER_PUSH(&reader->settings, const char *, flag);
        BUFFER_PUSH(&reader->settings, const char *, value);
        return STATUS_OK;
    }
    if (strcmp(name, "theme") == 0) {
        add_theme(reader, str_from(value));
        return STATUS_OK;
    }
    if (strcmp(name, "themes") == 0)
        return add_themes(reader, value);
    if (strcmp(name, "discover") == 0)
        return cluster_options_add_inner(reader->arena, "params.discover", value, options);
    if (strcmp(name, "format") == 0)
        return option_parse(reader->arena, &format_flag, value, options);
    if (options_find(cluster_options, name, &option) == STATUS_OK)
        return option_parse(reader->arena, option, value, options);
    char path[64];
    snprintf(path, sizeof path, "features.%s", name);
    bool is_feature = options_find(feature_options, name, &option) == STATUS_OK;
    Status status = cluster_options_add_inner(reader->arena, is_feature ? path : name, value, options);
    return status == STATUS_INVALID ? FAIL(status, "unknown_option",
                                           "There is no option %.80s. See `kindred cluster --help`.", flag)
                                    : status;
}

/* Moves on to the flag's value, if that is an argument of its own. */
static Status read_flag(FlagReader *reader, char *const **arguments) {
    const char *argument = **arguments, *end = strchrnul(argument, '=');
    Str flag, name;
    TRY(str_copy(reader->arena, (Str){argument, (size_t)(end - argument)}, &flag));
    TRY(str_copy(reader->arena, flag, &name));
    /* What follows a second dot is the name of a user's field. */
    char *letter = (char *)name.data + 2;
    for (int dots = 0; *letter && dots < 2; dots += *letter++ == '.')
        *letter = *letter == '-' ? '_' : *letter;
    const char *value = *end ? end + 1 : *++*arguments;
    if (!value || (!*end && strncmp(value, "--", 2) == 0))
        return FAIL(STATUS_INVALID, "invalid_option", "%.80s needs a value. See `kindred cluster --help`.",
                    flag.data);
    return set_flag(reader, flag.data, name.data + 2, value);
}

Status cluster_read_flags(Arena *arena, char *const *arguments, ClusterCommand *command) {
    SCOPED(flag_reader_free) FlagReader reader = {arena, command, .themes = json_array()};
    TRY(options_reset(arena, cluster_options, &command->options));
    command->options.format = CLUSTER_AS_SUMMARY;
    /* That limit protects a daemon's other clients. */
    BUFFER_PUSH(&reader.settings, const char *, "--max-sync-documents=1e9");
    for (bool flags_ended = false; *arguments; arguments++) {
        const char *argument = *arguments;
        bool is_flag = !flags_ended && argument[0] == '-' && argument[1];
        if (is_flag && strcmp(argument, "--") == 0)
            flags_ended = true;
        else if (is_flag && argument[1] == '-')
            TRY(read_flag(&reader, &arguments));
        else if (is_flag || command->path)
            return FAIL(STATUS_INVALID, "invalid_option",
                        "Give one file, and flags as --NAME VALUE, not `%.80s`.", argument);
        else
            command->path = argument;
    }
    if (!command->path)
        return FAIL(STATUS_INVALID, "missing_option",
                    "Name a file, or - for standard input: kindred cluster FILE");
    Str themes;
    TRY(json_print(arena, reader.themes, &themes));
    if (reader.themes->child)
        TRY(cluster_options_add_inner(arena, "params.themes", themes.data, &command->options));
    BUFFER_PUSH(&reader.settings, const char *, NULL);
    TRY(buffer_status(&reader.settings));
    TRY(settings_load(arena, BUFFER_ITEMS(&reader.settings, char *), &command->settings));
    /* Only for files without a name, such as an unpacked sheet. */
    const char *temporary = getenv("TMPDIR");
    command->settings.data_dir = temporary && *temporary ? temporary : P_tmpdir;
    return STATUS_OK;
}

static void append_flag(Buffer *text, const char *name) {
    for (buffer_append_str(text, STR("--")); *name; name++)
        buffer_append(text, *name == '_' ? "-" : name, 1);
}

void cluster_reword(Buffer *reworded, const char *message) {
    for (const char *at = message; *at;) {
        size_t length = strspn(at, "abcdefghijklmnopqrstuvwxyz_");
        const Option *option = ingest_options;
        /* A plain word in backticks, such as `file`, may be a column's name. */
        bool is_set = at[length] == '=', is_cited = at[length] == '`' && memchr(at, '_', length);
        while (option->name &&
               !((is_set || is_cited) && str_equal(str_from(option->name), (Str){at, length})))
            option++;
        if (option->name) {
            append_flag(reworded, option->name);
            at += length + is_set;
            buffer_append(reworded, " ", isalnum((unsigned char)*at) != 0);
        } else {
            buffer_append(reworded, at, length + !length);
            at += length + !length;
        }
    }
}

static void print_flags(const char *title, const Option *option, size_t count) {
    SCOPED(buffer_free) Buffer text = {0};
    for (; count-- && option->name; option++) {
        if (is_setting(option->name))
            continue;
        buffer_append_str(&text, STR("  "));
        append_flag(&text, option->name);
        bool lists_choices = option->type == OPTION_CHOICE && option->choices != language_names;
        for (size_t i = 0; lists_choices && option->choices[i]; i++)
            buffer_printf(&text, "%s%s", i ? "|" : " ", option->choices[i]);
        buffer_printf(&text, "%s\n        %s\n", lists_choices ? "" : " VALUE", option->help);
    }
    printf("\n%s:\n%.*s", title, (int)text.length, buffer_str(&text).data);
}

void cluster_print_help(void) {
    puts(
        "Usage: kindred cluster FILE [--NAME VALUE]...\n\n"
        "Finds the themes in a file, or in standard input if FILE is -. It takes whatever an upload takes, "
        "and\n"
        "goes by meaning if `kindred pull` has fetched an encoder. It needs no daemon and stores nothing.\n"
        "It exits with 0, with 1 if the file cannot be read or clustered, or with 2 for a wrong option.\n\n"
        "  --format table|csv|json\n"
        "        The themes (the default); every row with its cluster, label and score; or all the figures.\n"
        "  --theme LABEL\n        A theme of your own. Give it once for each.\n"
        "  --themes FILE\n        Themes with a label on each line, or as a JSON list.\n"
        "  --discover true|false\n        Whether other themes are found beside those; by default true.\n"
        "  --encoder LIST\n        none, to go by words; or folders and pulled names.\n"
        "  --threads N, --config FILE, --max-...\n        As in `kindred --help`.");
    print_flags("The model", cluster_options, MODEL_KEY_COUNT);
    print_flags("Reading the file", ingest_options, SIZE_MAX);
    print_flags("Features", feature_options, SIZE_MAX);
}
