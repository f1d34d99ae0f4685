#include "codecs.h"

#include <stdlib.h>
#include <zstd_errors.h>

/* The most that Zstandard takes by default, and twice what `xz -9` needs. */
enum { WINDOW_BYTES = 128 << 20 };

CodecKind codec_by_header(const char header[CODEC_HEADER_SIZE]) {
    /* pzstd starts with a frame that is to be skipped. */
    if (memcmp(header, "\x28\xb5\x2f\xfd", 4) == 0 || memcmp(header, "\x50\x2a\x4d\x18", 4) == 0)
        return CODEC_ZSTD;
    if (memcmp(header, "\3757zXZ\0", 6) == 0)
        return CODEC_XZ;
    return memcmp(header, "\x1f\x8b", 2) == 0 ? CODEC_GZIP : CODEC_NONE;
}

uint64_t codec_declared_size(const char header[CODEC_HEADER_SIZE]) {
    uint64_t size = ZSTD_getFrameContentSize(header, CODEC_HEADER_SIZE);
    return size == ZSTD_CONTENTSIZE_UNKNOWN || size == ZSTD_CONTENTSIZE_ERROR ? 0 : size;
}

static bool open_gzip(Gzip *gzip) {
    gzip->isal = malloc(sizeof *gzip->isal);
    if (gzip->isal && inflateInit2(&gzip->zlib, MAX_WBITS + 32) == Z_OK)
        return true;
    free(gzip->isal);
    return false;
}

Status codec_open(Codec *codec, CodecKind kind) {
    memset(codec, 0, sizeof *codec);
    if ((kind == CODEC_GZIP && !open_gzip(&codec->gzip)) ||
        (kind == CODEC_ZSTD && !(codec->zstd = ZSTD_createDStream())) ||
        (kind == CODEC_XZ && lzma_stream_decoder(&codec->xz, WINDOW_BYTES, LZMA_CONCATENATED) != LZMA_OK))
        return FAIL_NO_MEMORY();
    codec->kind = kind;
    return STATUS_OK;
}

static Status refuse_window(void) {
    return FAIL(
        STATUS_UNSUPPORTED, "unsupported_encoding",
        "The input needs more than %d MB to unpack, as after `zstd --long=31`. Compress it again with "
        "the usual settings.",
        WINDOW_BYTES >> 20);
}

static Status refuse_gzip(const char *reason) {
    return FAIL(STATUS_MALFORMED, "malformed_gzip", "The input is not whole, valid gzip: %s.",
                reason ? reason : "it is cut short");
}

/* zlib sets `done` to 1 at the end of a gzip header, and to -1 if the member is in zlib's own wrapping. */
static bool is_past_header(const Gzip *gzip) {
    return gzip->header.done == 1;
}

static Status step_zlib(Codec *codec, ZSTD_inBuffer *in, ZSTD_outBuffer *out) {
    Gzip *gzip = &codec->gzip;
    z_stream *zlib = &gzip->zlib;
    if (codec->is_whole || !zlib->total_in) {
        inflateReset(zlib);
        inflateGetHeader(zlib, &gzip->header);
    }
    zlib->next_in = (Bytef *)in->src;
    zlib->avail_in = (uInt)in->size;
    zlib->next_out = out->dst;
    zlib->avail_out = (uInt)out->size;
    int result = inflate(zlib, gzip->header.done ? Z_NO_FLUSH : Z_BLOCK);
    in->pos = in->size - zlib->avail_in;
    out->pos = out->size - zlib->avail_out;
    codec->is_whole = result == Z_STREAM_END;
    if (is_past_header(gzip)) {
        isal_inflate_init(gzip->isal);
        gzip->isal->crc_flag = ISAL_GZIP_NO_HDR_VER;
    }
    if (result == Z_OK || result == Z_STREAM_END)
        return STATUS_OK;
    return result == Z_MEM_ERROR ? FAIL_NO_MEMORY() : refuse_gzip(zlib->msg);
}

static Status step_isal(Codec *codec, ZSTD_inBuffer *in, ZSTD_outBuffer *out) {
    struct inflate_state *isal = codec->gzip.isal;
    isal->next_in = (uint8_t *)in->src;
    isal->avail_in = (uint32_t)in->size;
    isal->next_out = out->dst;
    isal->avail_out = (uint32_t)out->size;
    int result = isal_inflate(isal);
    in->pos = in->size - isal->avail_in;
    out->pos = out->size - isal->avail_out;
    codec->is_whole = isal->block_state == ISAL_BLOCK_FINISH;
    if (result != ISAL_DECOMP_OK)
        return refuse_gzip(result == ISAL_INCORRECT_CHECKSUM ? "incorrect data check" : "it is damaged");
    return in->size || out->pos || codec->is_whole ? STATUS_OK : refuse_gzip(NULL);
}

/* ISA-L inflates over twice as fast as zlib. But it misreads a header that comes in two pieces, and may read
 * past the end of zlib's wrapping, so those are left to zlib. */
static Status step_gzip(Codec *codec, ZSTD_inBuffer *in, ZSTD_outBuffer *out) {
    return (is_past_header(&codec->gzip) && !codec->is_whole ? step_isal : step_zlib)(codec, in, out);
}

static Status step_zstd(Codec *codec, ZSTD_inBuffer *in, ZSTD_outBuffer *out) {
    size_t result = ZSTD_decompressStream(codec->zstd, out, in);
    ZSTD_ErrorCode error = ZSTD_getErrorCode(result);
    codec->is_whole = result == 0;
    if (error == ZSTD_error_memory_allocation)
        return FAIL_NO_MEMORY();
    if (error == ZSTD_error_frameParameter_windowTooLarge)
        return refuse_window();
    if (error || (!in->size && !out->pos && !codec->is_whole))
        return FAIL(STATUS_MALFORMED, "malformed_archive", "The input is not whole, valid Zstandard: %s.",
                    error ? ZSTD_getErrorName(result) : "it is cut short");
    return STATUS_OK;
}

static Status step_xz(Codec *codec, ZSTD_inBuffer *in, ZSTD_outBuffer *out) {
    lzma_stream *xz = &codec->xz;
    xz->next_in = in->src;
    xz->avail_in = in->size;
    xz->next_out = out->dst;
    xz->avail_out = out->size;
    lzma_ret result = lzma_code(xz, in->size ? LZMA_RUN : LZMA_FINISH);
    in->pos = in->size - xz->avail_in;
    out->pos = out->size - xz->avail_out;
    codec->is_whole = result == LZMA_STREAM_END;
    if (result == LZMA_OK || result == LZMA_STREAM_END)
        return STATUS_OK;
    if (result == LZMA_MEMLIMIT_ERROR)
        return refuse_window();
    return result == LZMA_MEM_ERROR
               ? FAIL_NO_MEMORY()
               : FAIL(STATUS_MALFORMED, "malformed_archive", "The input is not whole, valid xz: it is %s.",
                      result == LZMA_BUF_ERROR ? "cut short" : "damaged");
}

/* Zstandard's pair of cursors serves all three. */
Status codec_step(Codec *codec, Str *input, Buffer *output, size_t full) {
    ZSTD_inBuffer in = {input->data, input->length};
    ZSTD_outBuffer out = {output->data + output->length, full - output->length};
    TRY((codec->kind == CODEC_GZIP   ? step_gzip
         : codec->kind == CODEC_ZSTD ? step_zstd
                                     : step_xz)(codec, &in, &out));
    *input = (Str){input->data + in.pos, input->length - in.pos};
    output->length += out.pos;
    return STATUS_OK;
}

void codec_close(Codec *codec) {
    if (codec->kind == CODEC_GZIP) {
        inflateEnd(&codec->gzip.zlib);
        free(codec->gzip.isal);
    } else if (codec->kind == CODEC_ZSTD) {
        ZSTD_freeDStream(codec->zstd);
    } else if (codec->kind == CODEC_XZ) {
        lzma_end(&codec->xz);
    }
}
