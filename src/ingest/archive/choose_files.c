/* Which of an archive's files hold the documents, by their names. */
#include "choose_files.h"

#include "../stream/text_stream.h"
#include "../values/cells.h"

#include <errno.h>
#include <fnmatch.h>

/* The first kind that the archive has is read: X's or Mastodon's posts, data, plain text. */
static const char *const KINDS[] = {
    "?(*/)data/tweet?(s)?(-part+([0-9])).js",
    "?(*/)outbox.json",
    "*.@(csv|tsv|json|jsonl|ndjson|xlsx|xlsm|ods)?(.gz|.zst|.xz)",
    "*.@(txt|js|xls)?(.gz|.zst|.xz)",
};

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* A folder, an empty file, or what macOS and Office leave beside a file. */
static bool is_litter(const zip_stat_t *file) {
    const char *name = base_name(file->name);
    return !file->size || name[0] == '.' || starts_with(str_from(name), STR("~$")) ||
           strstr(file->name, "__MACOSX/");
}

/* These answer as fnmatch() does, which may fail for want of memory. */
static int match_kind(const char *kind, const char *path) {
    return fnmatch(kind, path, FNM_EXTMATCH | FNM_CASEFOLD);
}

static int match_name(const char *pattern, const char *path) {
    int whole = strcmp(pattern, path) == 0 ? 0 : fnmatch(pattern, path, FNM_CASEFOLD);
    return whole == FNM_NOMATCH ? fnmatch(pattern, base_name(path), FNM_CASEFOLD) : whole;
}

static Status add_matches(ZipFile *zip, int (*match)(const char *, const char *), const char *pattern,
                          Buffer *files) {
    for (int64_t i = 0; i < zip_get_num_entries(zip->archive, 0); i++) {
        zip_stat_t file;
        TRY(zip_file_stat(zip, (uint64_t)i, &file));
        if (is_litter(&file) || strlen(file.name) >= HEADER_VALUE_SIZE)
            continue;
        errno = 0;
        int outcome = match(pattern, file.name);
        if (outcome != 0 && errno == ENOMEM)
            return FAIL_NO_MEMORY();
        if (outcome == 0)
            BUFFER_PUSH(files, zip_stat_t, file);
    }
    return buffer_status(files);
}

/* `files` are all that it has. */
static Status refuse_archive(const char *wanted, const Buffer *files) {
    SCOPED(buffer_free) Buffer names = {0};
    for (size_t i = 0; i < BUFFER_COUNT(files, zip_stat_t) && names.length < 300; i++)
        buffer_printf(&names, "%s`%s`",
                      i ? ", " : " Among its files: ", BUFFER_ITEMS(files, zip_stat_t)[i].name);
    TRY(buffer_status(&names));
    if (wanted)
        return FAIL_FIELD(STATUS_INVALID, "unknown_file", "file", "The archive has no file `%.120s`.%s",
                          wanted, buffer_str(&names).data);
    return FAIL(
        STATUS_UNSUPPORTED, "unsupported_media_type",
        "The archive has no CSV, JSON, text, .xlsx or .ods file. To read another, name it with `file=`.%s",
        buffer_str(&names).data);
}

Status archive_choose_files(ZipFile *zip, Buffer *files) {
    const char *wanted = zip->request->options->file;
    if (wanted)
        TRY(add_matches(zip, match_name, wanted, files));
    for (size_t i = 0; !wanted && !files->length && i < COUNT_OF(KINDS); i++)
        TRY(add_matches(zip, match_kind, KINDS[i], files));
    if (!files->length) {
        TRY(add_matches(zip, match_name, "*", files));
        if (wanted || BUFFER_COUNT(files, zip_stat_t) != 1)
            return refuse_archive(wanted, files);
    }
    uint64_t total = 0;
    for (size_t i = 0; i < BUFFER_COUNT(files, zip_stat_t); i++)
        TRY(unpacked_count(zip->request, &total, BUFFER_ITEMS(files, zip_stat_t)[i].size));
    return STATUS_OK;
}
