#include "kindred/pull/pull.h"

#include "hub.h"
#include "kindred/base/caller.h"
#include "kindred/encoder/encoders.h"

#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Holds OWNER/NAME, since two owners may use one name. */
#define ORIGIN_FILE "pulled-from"

enum { FILE_PATH_SIZE = PATH_MAX + 64 };

static void close_descriptor(const int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
}

static const char *join(char path[FILE_PATH_SIZE], const char *folder, const char *file) {
    snprintf(path, FILE_PATH_SIZE, "%s/%s", folder, file);
    return path;
}

/* Makes each folder that a slash ends. */
static Status make_parents(char *path) {
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        if (mkdir(path, 0755) != 0 && errno != EEXIST)
            return FAIL_TO_WRITE(path);
    }
    return STATUS_OK;
}

static int remove_entry(const char *path, UNUSED const struct stat *about, UNUSED int kind,
                        UNUSED struct FTW *place) {
    return remove(path);
}

static bool remove_folder(const char *folder) {
    return nftw(folder, remove_entry, 4, FTW_DEPTH | FTW_PHYS) == 0 || errno == ENOENT;
}

/* The turn lasts until `lock` is closed. */
static Status wait_for_turn(char *all_folders, int *lock) {
    TRY(make_parents(all_folders));
    *lock = open(all_folders, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (*lock < 0)
        return FAIL_TO_WRITE(all_folders);
    for (bool told = false; flock(*lock, LOCK_EX | LOCK_NB) != 0; told = true) {
        if (errno != EWOULDBLOCK)
            return FAIL_TO_WRITE(all_folders);
        if (!told)
            puts("Waiting for another pull to end.");
        usleep(100000);
        TRY(caller_check());
    }
    return STATUS_OK;
}

static Status check_that_it_opens(const Repository *repository, const char *folder) {
    SCOPED(encoder_close) Encoder *encoder = NULL;
    Status status = encoder_open(folder, repository_name(repository), &encoder);
    if (status == STATUS_OK || status == STATUS_NO_MEMORY || status == STATUS_INTERNAL)
        return status;
    return FAIL(STATUS_DAMAGED, "invalid_encoder", "Cannot use %s as an encoder. %s", repository->id,
                error_last()->detail);
}

/* Fails as STATUS_DAMAGED if it is to be pulled again. A folder that was put there by hand never is. */
static Status check_existing(const Repository *repository, const char *folder) {
    char path[FILE_PATH_SIZE], origin[REPOSITORY_ID_SIZE] = "";
    FILE *file = fopen(join(path, folder, ORIGIN_FILE), "re");
    if (!file) {
        Status status = check_that_it_opens(repository, folder);
        return status == STATUS_DAMAGED ? FAIL(STATUS_CONFLICT, "name_taken", "%s To pull it, remove %s.",
                                               error_last()->detail, folder)
                                        : status;
    }
    bool is_same = fgets(origin, sizeof origin, file) && strcmp(origin, repository->id) == 0;
    fclose(file);
    if (!is_same)
        return FAIL(STATUS_CONFLICT, "name_taken", "%s holds %s. Rename or remove it to pull %s.", folder,
                    origin, repository->id);
    for (size_t i = 0; i < FILE_COUNT; i++)
        if (repository->checksums[i])
            TRY(checksum_verify(join(path, folder, repository_files[i].path), repository->checksums[i]));
    return check_that_it_opens(repository, folder);
}

static Status download_file(Hub *hub, Repository *repository, size_t number, const char *folder) {
    const RepositoryFile *file = &repository_files[number];
    const char *pinned = repository->checksums[number];
    char path[FILE_PATH_SIZE], given[SHA256_DIGITS + 1];
    join(path, folder, file->path);
    TRY(make_parents(path));
    Status status = hub_download(hub, repository, file->path, path, given);
    if (status == STATUS_NOT_FOUND && !file->required && !pinned)
        return unlink(path) == 0 ? STATUS_OK : FAIL_TO_WRITE(path);
    TRY(status);
    if (pinned || *given)
        return checksum_verify(path, pinned ? pinned : given);
    printf("The hub gave no checksum for %s.\n", file->path);
    return STATUS_OK;
}

static Status write_origin(const Repository *repository, const char *folder) {
    char path[FILE_PATH_SIZE];
    SCOPED(close_descriptor) int file = creat(join(path, folder, ORIGIN_FILE), 0644);
    return file >= 0 && dprintf(file, "%s", repository->id) > 0 && fsync(file) == 0 ? STATUS_OK
                                                                                    : FAIL_TO_WRITE(path);
}

static Status download_and_publish(Repository *repository, const char *staging, const char *folder) {
    SCOPED(hub_close) Hub hub = {0};
    TRY(hub_open(&hub));
    if (!remove_folder(staging))
        return FAIL_TO_WRITE(staging);
    printf("Pulling %s\n", repository->id);
    for (size_t i = 0; i < FILE_COUNT; i++)
        TRY(download_file(&hub, repository, i, staging));
    TRY(write_origin(repository, staging));
    TRY(check_that_it_opens(repository, staging));
    TRY(caller_check());
    if (!remove_folder(folder) || rename(staging, folder) != 0)
        return FAIL_TO_WRITE(folder);
    printf("%s is in %s. A daemon loads it when it starts.\n", repository->id, folder);
    return STATUS_OK;
}

Status pull_encoder(const char *name) {
    Repository repository;
    char all_folders[PATH_MAX], folder[PATH_MAX], staging[PATH_MAX];
    SCOPED(close_descriptor) int lock = -1;
    TRY(repository_find(name, &repository));
    TRY(encoders_pulled_path("", all_folders));
    TRY(encoders_pulled_path(".partial", staging));
    TRY(encoders_pulled_path(repository_name(&repository), folder));
    TRY(wait_for_turn(all_folders, &lock));
    if (access(folder, F_OK) == 0) {
        Status status = check_existing(&repository, folder);
        if (status == STATUS_OK)
            printf("%s is in %s already.\n", repository.id, folder);
        if (status != STATUS_DAMAGED)
            return status;
        printf("The copy in %s is damaged. %s\n", folder, error_last()->detail);
    }
    Status status = download_and_publish(&repository, staging, folder);
    remove_folder(staging);
    return status;
}
