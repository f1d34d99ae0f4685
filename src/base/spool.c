#include "kindred/base/spool.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { MEMORY_BYTES = 1 << 20, PIECE_BYTES = 1 << 16 };

static Status file_failure(void) {
    if (errno == ENOSPC || errno == EDQUOT || errno == EFBIG)
        return FAIL(STATUS_NO_SPACE, "disk_full", "The data directory has no room for a temporary file.");
    char reason[128];
    return FAIL(STATUS_INTERNAL, "io_error", "A temporary file in the data directory failed: %s.",
                strerror_r(errno, reason, sizeof reason));
}

static Status create_file(Spool *spool) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/spool-XXXXXX", spool->folder);
    spool->file = mkostemp(path, O_CLOEXEC);
    if (spool->file < 0)
        return file_failure();
    spool->has_file = true;
    unlink(path);
    return STATUS_OK;
}

Status spool_flush(Spool *spool) {
    TRY(buffer_status(&spool->buffer));
    if (!spool->has_file)
        TRY(create_file(spool));
    for (size_t done = 0; done < spool->buffer.length;) {
        ssize_t written = pwrite(spool->file, spool->buffer.data + done, spool->buffer.length - done,
                                 (off_t)(spool->file_length + done));
        if (written < 0)
            return file_failure();
        done += (size_t)written;
    }
    spool->file_length += spool->buffer.length;
    spool->buffer.length = 0;
    return STATUS_OK;
}

Status spool_settle(Spool *spool) {
    return spool->buffer.length >= MEMORY_BYTES ? spool_flush(spool) : buffer_status(&spool->buffer);
}

Status spool_read(const Spool *spool, Status (*visit)(void *context, Str piece), void *context) {
    TRY(buffer_status(&spool->buffer));
    char piece[PIECE_BYTES];
    for (size_t done = 0; done < spool->file_length;) {
        ssize_t length = pread(spool->file, piece, sizeof piece, (off_t)done);
        if (length <= 0)
            return file_failure();
        TRY(visit(context, (Str){piece, (size_t)length}));
        done += (size_t)length;
    }
    return visit(context, buffer_str(&spool->buffer));
}

void spool_free(Spool *spool) {
    buffer_free(&spool->buffer);
    if (spool->has_file)
        close(spool->file);
    *spool = (Spool){.folder = spool->folder};
}
