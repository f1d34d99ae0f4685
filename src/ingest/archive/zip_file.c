#include "zip_file.h"

#include "../stream/text_stream.h"

#include "kindred/base/mutex.h"
#include "kindred/base/numbers.h"

#include <errno.h>
#include <stdlib.h>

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

static Status refuse_as_libzip(int code, int zlib_code) {
    SCOPED(zip_error_fini) zip_error_t error;
    zip_error_init(&error);
    zip_error_set(&error, code, zlib_code);
    return zip_failure(&error);
}

static Status read_chunk(ZipMember *member, Buffer *chunk) {
    chunk->length = 0;
    TRY(buffer_reserve(chunk, STREAM_CHUNK));
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&member->zip->lock);
    zip_int64_t length = zip_fread(member->file, chunk->data, STREAM_CHUNK);
    if (length < 0)
        return zip_failure(zip_file_get_error(member->file));
    chunk->length = (size_t)length;
    return STATUS_OK;
}

static Status inflate_chunk(ZipMember *member, Buffer *chunk) {
    struct inflate_state *isal = member->isal;
    TRY(buffer_reserve(chunk, STREAM_CHUNK));
    isal->next_out = (uint8_t *)chunk->data;
    isal->avail_out = STREAM_CHUNK;
    for (bool has_input = true; has_input && isal->avail_out && isal->block_state != ISAL_BLOCK_FINISH;) {
        if (!isal->avail_in) {
            TRY(read_chunk(member, &member->deflated));
            isal->next_in = (uint8_t *)member->deflated.data;
            isal->avail_in = (uint32_t)member->deflated.length;
            has_input = isal->avail_in;
        }
        if (isal_inflate(isal) != ISAL_DECOMP_OK)
            return refuse_as_libzip(ZIP_ER_ZLIB, Z_DATA_ERROR);
    }
    chunk->length = STREAM_CHUNK - isal->avail_out;
    return chunk->length || isal->crc == member->crc ? STATUS_OK : refuse_as_libzip(ZIP_ER_CRC, 0);
}

static Status unpack_piece(void *context, Buffer *piece, bool *is_last) {
    ZipMember *member = context;
    if (member->zip->request->run)
        TRY(run_check(member->zip->request->run));
    TRY(member->isal ? inflate_chunk(member, piece) : read_chunk(member, piece));
    if (piece->length > member->left)
        return refuse_damage("a file in it is larger than it says");
    member->left -= piece->length;
    *is_last = !piece->length;
    return STATUS_OK;
}

Status zip_member_open(ZipMember *member, ZipFile *zip, uint64_t index) {
    zip_stat_t stat;
    TRY(zip_file_stat(zip, index, &stat));
    TRY(unpacked_count(zip->request, zip->unpacked, stat.size));
    *member = (ZipMember){zip, stat.size, stat.crc, .ahead = {unpack_piece, member}};
    /* ISA-L inflates over twice as fast as libzip's zlib, and needs no lock. */
    if (stat.comp_method == ZIP_CM_DEFLATE && stat.comp_size) {
        if (!(member->isal = malloc(sizeof *member->isal)))
            return FAIL_NO_MEMORY();
        isal_inflate_init(member->isal);
        member->isal->crc_flag = ISAL_GZIP_NO_HDR; /* bare deflate, with its CRC-32 taken */
    }
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&zip->lock);
    member->file = zip_fopen_index(zip->archive, index, member->isal ? ZIP_FL_COMPRESSED : 0);
    return member->file ? STATUS_OK : zip_failure(zip_get_error(zip->archive));
}

Status zip_member_next(ZipMember *member, Str *piece) {
    return read_ahead_next(&member->ahead, piece, &(bool){false});
}

void zip_member_close(ZipMember *member) {
    read_ahead_close(&member->ahead);
    free(member->isal);
    buffer_free(&member->deflated);
    if (!member->file)
        return;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&member->zip->lock);
    zip_fclose(member->file);
}
