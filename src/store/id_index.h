/* Finding documents by id. */
#pragma once

#include "blocks.h"

/* Ids are indexed this many at a time, at most. */
enum { ID_CHUNK = 1 << 17 };

/* And looked for this many at a time, so that finding what they replace does not keep the writer for long. */
enum { IDS_PER_SEARCH = 1 << 15 };

/* `record` is the document with the id at `index`. */
typedef Status (*IdVisitor)(void *context, size_t index, Block *block, const Record *record);

/* Visits, newest first, the newest document of each id among those up to the corpus's `sequence`. */
Status id_index_find(Transaction *read, const Corpus *corpus, const Str *ids, size_t count, IdVisitor visit,
                     void *context);

/* Runs numbered up to `sealed` are not merged with the new one. The sequence numbers must lie within
 * 2^32 of each other. */
Status id_index_add(Transaction *write, const Corpus *corpus, const Str *ids, const int64_t *sequences,
                    size_t count, int64_t sealed);
