/* When all of a corpus is wanted and nothing has to be numbered (terms, categories), each document's row is
 * known beforehand, so threads decode blocks straight into place. */
#pragma once

#include "kindred/base/interner.h"
#include "kindred/store/documents.h"

/* As documents_load(). The columns must be numeric and distinct, and `names` must number them. */
Status load_in_place(Transaction *read, const Corpus *corpus, const Scan *scan, const DatasetParts *parts,
                     const Interner *names, Arena *arena, Dataset *dataset, int64_t **sequences);
