/* How a block is stored, so that one document can be read and checked without the rest. Its records are cut
 * into pieces, each with a checksum, and a directory goes first:
 *
 *     stored  u16: 0x0080, u16: pieces, u32: bytes before the first piece, an entry for each piece, the block
 *     entry   u32: its first record's ordinal, u32: where it ends, u64: its checksum
 *
 * The table's checksum is of the head, which is all that precedes the first piece. A block of one piece, like
 * any from before format 12, is stored bare and is all head. None starts with 0x0080, an overlong 0. */
#pragma once

#include "kindred/base/buffer.h"

typedef struct {
    uint32_t ordinal, end;
    uint64_t checksum;
} PieceEntry;

/* Places are in the stored bytes. */
typedef struct {
    size_t count;      /* 0 for a bare block */
    size_t block_at;   /* where the directory ends */
    size_t head_bytes; /* no more than are stored */
} Directory;

enum { DIRECTORY_LEAD_BYTES = 8 };

/* `*stored` is `block` itself, or lies in `scratch`. */
Status pieces_wrap(Str block, Buffer *scratch, Str *stored);

/* Looks at the first DIRECTORY_LEAD_BYTES. Nothing is to be trusted until the head has been checked. */
Directory pieces_directory(Str stored);

uint64_t pieces_head_checksum(Str stored);

/* The piece that would hold the record. */
size_t pieces_find(Str stored, size_t ordinal);

/* Absent if it is not within the stored bytes. */
Str piece_bytes(Str stored, size_t index);
bool piece_is_sound(Str stored, size_t index);
