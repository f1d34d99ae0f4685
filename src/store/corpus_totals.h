/* What some documents add to their corpus's description. */
#pragma once

#include "kindred/document/schema.h"
#include "sql.h"

/* Starts with `schema` set and the rest 0. */
typedef struct {
    const Schema *schema;
    int64_t with_text, with_counts, with_vector, with_timestamp, text_bytes, term_entries;
    Buffer field_counts; /* int64_t, by the schema's numbers */
    Buffer numbers;      /* uint32_t: the schema's number for each field of the last document */
} CorpusTotals;

/* Sets `numbers` as above. */
Status number_fields(const Schema *schema, const Document *document, Buffer *numbers);

Status totals_add(CorpusTotals *totals, const Document *document);

/* Adds the totals, times `sign`, to the stored description. */
Status totals_store(const CorpusTotals *totals, Transaction *write, int64_t corpus, int sign);
void totals_free(CorpusTotals *totals);
