/* A corpus's blocks, read by all threads at once. */
#pragma once

#include "blocks.h"
#include "kindred/base/parallel.h"

enum { BLOCKS_PER_CHUNK = 32 };

/* `index` is the block's place in the list. It has been parsed. */
typedef Status (*BlockVisitor)(void *context, Chunk chunk, size_t index, Block *block);

/* Appends a BlockInfo for each block that may have documents for the scan. */
Status parallel_scan_list(Transaction *read, const Corpus *corpus, const Scan *scan, Buffer *blocks);

/* One thread visits each chunk of BLOCKS_PER_CHUNK, in order. */
Status parallel_scan(Transaction *read, const Corpus *corpus, const Run *run, const Buffer *blocks,
                     BlockVisitor visit, void *context);
