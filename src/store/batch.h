#pragma once

#include "background_writer.h"
#include "blocks.h"
#include "corpus_totals.h"
#include "kindred/document/field.h"
#include "kindred/store/changes.h"

struct Batch {
    const char *key;
    UploadMode mode;
    uint64_t fingerprint; /* of the documents, when there is a key */
    size_t count;
    CorpusTotals totals;
    Spool spool; /* for each block: its BlockInfo, its size as a size_t, its bytes */
    BlockWriter writer;
    BlockInfo info; /* of the block being written */
    Staging staging;
    BackgroundWriter background;
    char id[sizeof "0123456789abcdef-" + NUMBER_TEXT_SIZE]; /* the last that was generated */
    size_t id_length;
};

/* Moves the last block to the spool. */
Status batch_finish(Batch *batch);

/* Reads the block at `*offset` in a batch's spool, which it moves on. */
Status batch_read(const Spool *spool, size_t *offset, BlockInfo *info, Buffer *block);
Status batch_read_bytes(const Spool *spool, size_t *offset, void *target, size_t size);
