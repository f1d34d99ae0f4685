#include "kindred/encoder/encoders.h"

#include "kindred/base/log.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_ENCODERS = 64 };

static Encoder *loaded[MOST_ENCODERS + 1];
static size_t loaded_count;

const char *encoders_full_name(const char *name) {
    return strcmp(name, "multilingual") == 0 ? MULTILINGUAL_ENCODER : name;
}

Status encoders_pulled_path(const char *name, char path[PATH_MAX]) {
    /* The XDG specification has an empty or relative value ignored. */
    const char *data = getenv("XDG_DATA_HOME"), *home = getenv("HOME");
    bool has_data = data && *data == '/';
    if (!has_data && !(home && *home))
        return FAIL(STATUS_INVALID, "no_data_folder", "Set HOME or XDG_DATA_HOME, where encoders are kept.");
    if (snprintf(path, PATH_MAX, "%s%s/kindred/encoders/%s", has_data ? data : home,
                 has_data ? "" : "/.local/share", name) >= PATH_MAX)
        return FAIL(STATUS_INVALID, "no_data_folder", "The path of the encoders' folder is too long.");
    return STATUS_OK;
}

Status encoders_check_name(const char *name) {
    if (!*name || strlen(name) >= ENCODER_NAME_SIZE || strcmp(name, "auto") == 0 || strcmp(name, "none") == 0)
        return FAIL(STATUS_INVALID, "invalid_option",
                    "An encoder's name has 1 to %d bytes, and is neither `auto` nor `none`.",
                    ENCODER_NAME_SIZE - 1);
    return STATUS_OK;
}

static Status load_folder(const char *folder) {
    const char *name = basename(folder);
    TRY(encoders_check_name(name));
    if (encoders_find(name))
        return FAIL(STATUS_INVALID, "invalid_option", "Another encoder is named `%s` too.", name);
    if (loaded_count == MOST_ENCODERS)
        return FAIL(STATUS_INVALID, "invalid_option", "At most %d encoders can be loaded.", MOST_ENCODERS);
    Encoder *encoder = NULL;
    TRY(encoder_open(folder, name, &encoder));
    loaded[loaded_count++] = encoder;
    LOG(LOG_INFO, "encoder_loaded", LOG_TEXT("encoder", name), LOG_TEXT("folder", folder));
    return STATUS_OK;
}

static Status load_named(const char *name) {
    char pulled[PATH_MAX];
    if (!strchr(name, '/') && encoders_pulled_path(encoders_full_name(name), pulled) == STATUS_OK &&
        access(pulled, F_OK) == 0)
        return load_folder(pulled);
    if (access(name, F_OK) != 0 && errno == ENOENT)
        return FAIL(STATUS_INVALID, "invalid_option",
                    "It is neither a folder nor the name of one that `kindred pull` has fetched.");
    return load_folder(name);
}

/* A pull under way has a hidden folder. */
static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static Status skip_if_broken(Status status, const char *folder) {
    if (status != STATUS_OK && status != STATUS_NO_MEMORY)
        LOG(LOG_WARNING, "encoder_skipped", LOG_TEXT("folder", folder),
            LOG_TEXT("detail", error_last()->detail));
    return status == STATUS_NO_MEMORY ? status : STATUS_OK;
}

static Status load_pulled(void) {
    char path[PATH_MAX];
    struct dirent **entries;
    if (encoders_pulled_path("", path) != STATUS_OK)
        return STATUS_OK;
    int count = scandir(path, &entries, is_visible, alphasort);
    if (count < 0 && errno == ENOMEM)
        return FAIL_NO_MEMORY();
    if (count < 0)
        return errno == ENOENT
                   ? STATUS_OK
                   : skip_if_broken(FAIL(STATUS_INVALID, "invalid_option", "%s.", strerror(errno)), path);
    Status status = STATUS_OK;
    for (int i = 0; i < count; i++) {
        if (status == STATUS_OK && encoders_pulled_path(entries[i]->d_name, path) == STATUS_OK)
            status = skip_if_broken(load_folder(path), path);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

Status encoders_load(const TextList *names) {
    if (!names->items)
        return names->choice == OPTION_UNSET ? load_pulled() : STATUS_OK;
    for (size_t i = 0; i < names->count; i++) {
        Status status = load_named(names->items[i]);
        if (status != STATUS_OK)
            return FAIL(status == STATUS_NO_MEMORY ? status : STATUS_INVALID, "invalid_encoder",
                        "Cannot load the encoder `%.200s`. %s", names->items[i], error_last()->detail);
    }
    return STATUS_OK;
}

void encoders_unload(void) {
    while (loaded_count) {
        encoder_close(&loaded[--loaded_count]);
        loaded[loaded_count] = NULL;
    }
}

const Encoder *const *encoders_loaded(void) {
    return (const Encoder *const *)loaded;
}

const Encoder *encoders_find(const char *name) {
    for (size_t i = 0; i < loaded_count; i++)
        if (strcmp(loaded[i]->name, name) == 0)
            return loaded[i];
    return NULL;
}

Status encoders_require(const char *name, const char *field, const Encoder **encoder) {
    static const char how_to_add[] = "To add one, run `kindred pull` and restart the daemon.";
    *encoder = name ? encoders_find(name) : loaded[0];
    if (!*encoder && name)
        *encoder = encoders_find(encoders_full_name(name));
    if (*encoder)
        return STATUS_OK;
    if (!loaded_count)
        return FAIL_FIELD(STATUS_INVALID, "encoder_not_loaded", field, "No encoder is loaded. %s",
                          how_to_add);
    char names[400];
    for (size_t i = 0, length = 0; i < loaded_count && length < sizeof names; i++)
        length += snprintf(names + length, sizeof names - length, "%s%s", i ? ", " : "", loaded[i]->name);
    return FAIL_FIELD(STATUS_INVALID, "encoder_not_loaded", field,
                      "The encoder `%.128s` is not loaded. Choose from: %s. %s", name, names, how_to_add);
}
