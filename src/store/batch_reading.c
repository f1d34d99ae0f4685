#include "batch.h"

#include <unistd.h>

/* A spool moves its whole buffer to the file, so no block lies partly in each. */
Status batch_read_bytes(const Spool *spool, size_t *offset, void *target, size_t size) {
    if (*offset >= spool->file_length)
        memcpy(target, spool->buffer.data + (*offset - spool->file_length), size);
    else if (pread(spool->file, target, size, (off_t)*offset) != (ssize_t)size)
        return file_failure("read back the upload");
    *offset += size;
    return STATUS_OK;
}

Status batch_read(const Spool *spool, size_t *offset, BlockInfo *info, Buffer *block) {
    size_t size;
    TRY(batch_read_bytes(spool, offset, info, sizeof *info));
    TRY(batch_read_bytes(spool, offset, &size, sizeof size));
    block->length = 0;
    return buffer_extend(block, size) ? batch_read_bytes(spool, offset, block->data, size) : STATUS_NO_MEMORY;
}
