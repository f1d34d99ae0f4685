#include "kindred/dump/dump.h"

#include "kindred/base/caller.h"
#include "kindred/monitor/monitors.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static Status refuse_output(const char *output) {
    return errno == EEXIST
               ? FAIL(STATUS_INVALID, "bad_output", "`%s` exists. Remove it, or choose another name.", output)
               : FAIL(STATUS_INVALID, "bad_output", "Could not write `%s`: %m.", output);
}

static int remove_entry(const char *path, UNUSED const struct stat *info, UNUSED int kind,
                        UNUSED struct FTW *place) {
    return remove(path);
}

static void close_service(Service *service) {
    monitors_close(service);
    service_close(service);
}

static Status write_in(const char *folder, const Settings *given, const char *path) {
    Settings settings = *given;
    settings.data_dir = folder;
    Run run = caller_run();
    SCOPED(close_service) Service service = {0};
    TRY(database_copy(&run, given->data_dir, folder));
    TRY(service_open(&settings, &service));
    TRY(monitors_open(&service));
    return dump_tables(&service, path);
}

/* Some file systems cannot refuse to replace. */
static Status move_into_place(const char *path, const char *output) {
    bool moved = renameat2(AT_FDCWD, path, AT_FDCWD, output, RENAME_NOREPLACE) == 0 ||
                 (errno == EINVAL && rename(path, output) == 0);
    return moved ? STATUS_OK : refuse_output(output);
}

Status dump_write(const Settings *settings, const char *output) {
    char folder[PATH_MAX], path[PATH_MAX + 16];
    /* SQLite may take a name that starts with "file:" for a URI. */
    snprintf(folder, sizeof folder, "%s%s.partial-XXXXXX", output[0] == '/' ? "" : "./", output);
    errno = EEXIST;
    if (access(output, F_OK) == 0 || !mkdtemp(folder))
        return refuse_output(output);
    snprintf(path, sizeof path, "%s/dump.db", folder);
    Status status = write_in(folder, settings, path);
    if (status == STATUS_OK)
        status = move_into_place(path, output);
    nftw(folder, remove_entry, 1, FTW_DEPTH | FTW_PHYS);
    if (status == STATUS_NO_SPACE)
        return FAIL(status, "disk_full", "The disk that is to hold `%s` is too full. Nothing was written.",
                    output);
    return status;
}
