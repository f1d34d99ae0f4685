#include "counts_and_vector.h"

#include "kindred/base/number_text.h"

#include <float.h>

/* Zeros are dropped. */
static Status gather_counts(const Node *counts, TermCount *terms, size_t *count) {
    size_t kept = 0;
    EACH_CHILD(entry, counts) {
        double number = entry->kind == NODE_NUMBER ? number_value(entry->text, '.') : NAN;
        if (!(number >= 0 && number <= FLT_MAX))
            return FAIL_FIELD(STATUS_INVALID, "invalid_counts", "counts",
                              "The count of `%.*s` must be a number from 0 up.", STR_ARG(entry->key));
        if ((float)number > 0)
            terms[kept++] = (TermCount){entry->key, (float)number};
    }
    *count = kept;
    return STATUS_OK;
}

static Status sort_terms(TermCount *terms, size_t count) {
    TRY(str_sort_items(terms, count, sizeof *terms));
    for (size_t i = 1; i < count; i++)
        if (str_equal(terms[i - 1].term, terms[i].term))
            return FAIL_FIELD(STATUS_INVALID, "invalid_counts", "counts",
                              "`counts` has `%.*s` twice. Give each term once.", STR_ARG(terms[i].term));
    return STATUS_OK;
}

Status record_set_counts(Ingest *ingest, const Node *counts) {
    if (ingest->document.counts)
        return record_has_twice("counts");
    if (counts->kind != NODE_OBJECT)
        return FAIL_FIELD(STATUS_INVALID, "invalid_counts", "counts",
                          "`counts` must be an object such as {\"term\": 2}.");
    TRY(buffer_reserve(&ingest->counts, sizeof(TermCount) * counts->span));
    TermCount *terms = BUFFER_ITEMS(&ingest->counts, TermCount);
    size_t count = 0;
    TRY(gather_counts(counts, terms, &count));
    TRY(sort_terms(terms, count));
    ingest->document.counts = terms;
    ingest->document.term_count = count;
    return STATUS_OK;
}
