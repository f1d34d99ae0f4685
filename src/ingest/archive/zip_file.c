#include "zip_file.h"

#include "../stream/text_stream.h"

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

int64_t zip_file_find(const ZipFile *zip, const char *name) {
    int64_t exact = zip_name_locate(zip->archive, name, 0); /* which is hashed */
    return exact >= 0 ? exact : zip_name_locate(zip->archive, name, ZIP_FL_NOCASE | ZIP_FL_ENC_RAW);
}

Status zip_file_stat(const ZipFile *zip, uint64_t member, zip_stat_t *stat) {
    return zip_stat_index(zip->archive, member, 0, stat) ? zip_failure(zip_get_error(zip->archive))
                                                         : STATUS_OK;
}

static void close_member(zip_file_t **file) {
    if (*file)
        zip_fclose(*file);
}

Status zip_file_read(ZipFile *zip, uint64_t member, Status (*visit)(void *, Str), void *context) {
    zip_stat_t stat;
    TRY(zip_file_stat(zip, member, &stat));
    TRY(unpacked_count(zip->request, zip->unpacked, stat.size));
    SCOPED(close_member) zip_file_t *file = zip_fopen_index(zip->archive, member, 0);
    if (!file)
        return zip_failure(zip_get_error(zip->archive));
    SCOPED(buffer_free) Buffer piece = {0};
    TRY(buffer_reserve(&piece, STREAM_CHUNK));
    uint64_t left = stat.size;
    do {
        if (zip->request->run)
            TRY(run_check(zip->request->run));
        zip_int64_t length = zip_fread(file, piece.data, STREAM_CHUNK);
        if (length < 0)
            return zip_failure(zip_file_get_error(file));
        piece.length = (size_t)length;
        if (piece.length > left)
            return refuse_damage("a file in it is larger than it says");
        left -= piece.length;
        TRY(visit(context, buffer_str(&piece)));
    } while (piece.length);
    return STATUS_OK;
}
