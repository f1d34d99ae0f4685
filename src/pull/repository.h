/* Which of the hub's repositories a name means, and what is taken from it. */
#pragma once

#include "kindred/base/status.h"

enum { FILE_COUNT = 9, REPOSITORY_ID_SIZE = 200, COMMIT_DIGITS = 40 };

typedef struct {
    const char *path;
    bool required;
} RepositoryFile;

/* The weights are last, so that a wrong repository is found out early. */
extern const RepositoryFile repository_files[FILE_COUNT];

typedef struct {
    char id[REPOSITORY_ID_SIZE];       /* OWNER/NAME */
    char commit[COMMIT_DIGITS + 1];    /* empty until it is known */
    const char *checksums[FILE_COUNT]; /* SHA-256 of each file, or NULL where none is pinned */
} Repository;

Status repository_find(const char *name, Repository *repository);

/* NAME, which is safe as one component of a path or a URL. */
const char *repository_name(const Repository *repository);
