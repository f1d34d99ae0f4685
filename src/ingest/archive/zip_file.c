#include "zip_file.h"

#include "../stream/text_stream.h"

#include "kindred/base/mutex.h"
#include "kindred/base/numbers.h"

#include <errno.h>

static zip_int64_t serve_body(void *context, void *data, zip_uint64_t size, zip_source_cmd_t command) {
    ZipFile *zip = context;
    const IngestBody *body = &zip->request->body;
    switch (command) {
    case ZIP_SOURCE_READ:
        size = min_size(size, body->size - zip->offset);
        if (ingest_body_read(body, zip->offset, size, data) != STATUS_OK) {
            zip_error_set(&zip->error, ZIP_ER_READ, EIO);
            return -1;
        }
        zip->offset += size;
        return (zip_int64_t)size;
    case ZIP_SOURCE_SEEK: {
        zip_int64_t offset = zip_source_seek_compute_offset(zip->offset, body->size, data, size, &zip->error);
        zip->offset = offset < 0 ? zip->offset : (uint64_t)offset;
        return offset < 0 ? -1 : 0;
    }
    case ZIP_SOURCE_TELL:
        return (zip_int64_t)zip->offset;
    case ZIP_SOURCE_STAT:
        *(zip_stat_t *)data = (zip_stat_t){.valid = ZIP_STAT_SIZE, .size = body->size};
        return sizeof(zip_stat_t);
    case ZIP_SOURCE_ERROR:
        return zip_error_to_data(&zip->error, data, size);
    case ZIP_SOURCE_SUPPORTS:
        return ZIP_SOURCE_SUPPORTS_SEEKABLE;
    default:
        return 0;
    }
}

static Status refuse_damage(const char *reason) {
    return FAIL(STATUS_MALFORMED, "malformed_archive",
                "The zip archive or workbook is cut short or damaged (%s). Save or download it again.",
                reason);
}

static Status zip_failure(zip_error_t *error) {
    int code = zip_error_code_zip(error);
    if (code == ZIP_ER_MEMORY || (code == ZIP_ER_ZLIB && zip_error_code_system(error) == Z_MEM_ERROR))
        return FAIL_NO_MEMORY();
    if (code == ZIP_ER_NOPASSWD || code == ZIP_ER_ENCRNOTSUPP)
        return FAIL(STATUS_UNSUPPORTED, "encrypted_file",
                    "The archive is encrypted. Unpack it with its password, and send what is inside.");
    if (code == ZIP_ER_COMPNOTSUPP)
        return FAIL(STATUS_UNSUPPORTED, "unsupported_encoding",
                    "The archive uses a rare method of compression. Unpack it, and send what is inside.");
    return refuse_damage(zip_error_strerror(error));
}

Status zip_file_open(ZipFile *zip) {
    SCOPED(zip_error_fini) zip_error_t error;
    zip_error_init(&error);
    zip->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    errno = 0;
    zip_source_t *source = zip_source_function_create(serve_body, zip, &error);
    if (source && (zip->archive = zip_open_from_source(source, ZIP_RDONLY, &error)))
        return STATUS_OK;
    /* libzip calls the file no zip when it had no memory for the directory. */
    Status status = errno == ENOMEM ? FAIL_NO_MEMORY() : zip_failure(&error);
    zip_source_free(source);
    return status;
}

void zip_file_close(ZipFile *zip) {
    if (zip->archive)
        zip_discard(zip->archive);
}

int64_t zip_file_find(ZipFile *zip, const char *name) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&zip->lock);
    int64_t exact = zip_name_locate(zip->archive, name, 0); /* which is hashed */
    return exact >= 0 ? exact : zip_name_locate(zip->archive, name, ZIP_FL_NOCASE | ZIP_FL_ENC_RAW);
}

Status zip_file_stat(ZipFile *zip, uint64_t member, zip_stat_t *stat) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&zip->lock);
    return zip_stat_index(zip->archive, member, 0, stat) ? zip_failure(zip_get_error(zip->archive))
                                                         : STATUS_OK;
}

typedef struct {
    ZipFile *zip;
    uint64_t left; /* of the size that it declares */
    zip_file_t *file;
} Member;

static Status open_member(Member *member, uint64_t index) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&member->zip->lock);
    member->file = zip_fopen_index(member->zip->archive, index, 0);
    return member->file ? STATUS_OK : zip_failure(zip_get_error(member->zip->archive));
}

static void close_member(Member *member) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&member->zip->lock);
    if (member->file)
        zip_fclose(member->file);
}

static Status unpack_piece(void *context, Buffer *piece, bool *is_last) {
    Member *member = context;
    if (member->zip->request->run)
        TRY(run_check(member->zip->request->run));
    TRY(buffer_reserve(piece, STREAM_CHUNK));
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&member->zip->lock);
    zip_int64_t length = zip_fread(member->file, piece->data, STREAM_CHUNK);
    if (length < 0)
        return zip_failure(zip_file_get_error(member->file));
    if ((uint64_t)length > member->left)
        return refuse_damage("a file in it is larger than it says");
    piece->length = (size_t)length;
    member->left -= piece->length;
    *is_last = !length;
    return STATUS_OK;
}

Status zip_file_read(ZipFile *zip, uint64_t index, Status (*visit)(void *, Str), void *context) {
    zip_stat_t stat;
    TRY(zip_file_stat(zip, index, &stat));
    TRY(unpacked_count(zip->request, zip->unpacked, stat.size));
    SCOPED(close_member) Member member = {zip, stat.size};
    TRY(open_member(&member, index));
    SCOPED(read_ahead_close) ReadAhead ahead = {unpack_piece, &member};
    for (bool is_last = false; !is_last;) {
        Str piece;
        TRY(read_ahead_next(&ahead, &piece, &is_last));
        TRY(visit(context, piece));
    }
    return STATUS_OK;
}
