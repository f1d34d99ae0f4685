#pragma once

#include "blocks.h"
#include "kindred/document/field.h"
#include "kindred/store/changes.h"
#include "tally.h"

struct Batch {
    const char *key;
    uint64_t fingerprint; /* of the documents, when there is a key */
    size_t count;
    Tally tally;
    Spool spool; /* for each block: its BlockInfo, its size as a size_t, its bytes */
    BlockWriter writer;
    BlockInfo info; /* of the block being written */
    Buffer block;
    char id[sizeof "0123456789abcdef-" + NUMBER_TEXT_SIZE]; /* the last that was generated */
    size_t id_length;
};

/* Moves the last block to the spool. */
Status batch_finish(Batch *batch);

/* Reads the block at `*offset` in the spool, which it moves on. The bytes last until the next call. */
Status batch_read(Batch *batch, size_t *offset, BlockInfo *info, Str *bytes);
