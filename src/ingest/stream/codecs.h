/* Gzip, Zstandard and xz behind one call. Each may have several members, as `cat a.gz b.gz` leaves them. */
#pragma once

#include "kindred/base/buffer.h"

#include <isa-l/igzip_lib.h>
#include <lzma.h>
#include <zlib.h>
#include <zstd.h>

typedef enum { CODEC_NONE, CODEC_GZIP, CODEC_ZSTD, CODEC_XZ } CodecKind;

typedef struct {
    z_stream zlib;
    gz_header header;
    struct inflate_state *isal;
} Gzip;

/* Starts as {0}, and may not move once it is open. */
typedef struct {
    CodecKind kind;
    bool is_whole; /* the input may end here */
    union {
        Gzip gzip;
        ZSTD_DStream *zstd;
        lzma_stream xz;
    };
} Codec;

enum { CODEC_HEADER_SIZE = 18 };

CodecKind codec_by_header(const char header[CODEC_HEADER_SIZE]);

/* How much will be unpacked at least. Only Zstandard may say that at its start. */
uint64_t codec_declared_size(const char header[CODEC_HEADER_SIZE]);

Status codec_open(Codec *codec, CodecKind kind);

/* Moves `input` on and appends to `output`, up to a length of `full`. No input means that it has ended. */
Status codec_step(Codec *codec, Str *input, Buffer *output, size_t full);
void codec_close(Codec *codec);
