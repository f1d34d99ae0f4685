/* How large the features of a request will be, and how much memory making them takes. */
#include "kindred/base/numbers.h"
#include "kindred/encoder/encoders.h"
#include "kindred/features/meaning.h"
#include "kindred/model/feature_spec.h"

#include <math.h>

static Status count_document(void *count, UNUSED const StoredDocument *stored, UNUSED bool *stop) {
    ++*(size_t *)count;
    return STATUS_OK;
}

/* Rules of thumb for prose: a stored term for every twelve bytes, and a vocabulary by Heaps' law. */
static Shape estimate_shape(const FeatureOptions *options, const Corpus *corpus, size_t rows,
                            size_t text_bytes) {
    Shape shape = {.source = options->source, .rows = rows, .columns = corpus->dimensions};
    if (options->source == SOURCE_FIELDS) {
        for (size_t i = 0; i < options->fields.count; i++)
            shape.categories += corpus_field_is_categorical(corpus, options->fields.items[i]);
        shape.columns = options->fields.count - shape.categories;
    }
    shape.sparse = source_is_terms(options->source);
    shape.stored = rows * shape.columns;
    if (shape.sparse) {
        shape.stored = options->source == SOURCE_COUNTS
                           ? corpus->term_entries * rows / corpus->documents
                           : text_bytes / 12 * (size_t)(options->ngrams[1] - options->ngrams[0] + 1);
        shape.columns = min_size(shape.stored, (size_t)(40 * sqrt((double)shape.stored))) + 1;
    }
    return shape;
}

Status feature_spec_estimate(Transaction *read, const FeatureSpec *spec, const Corpus *corpus, Shape *shape,
                             size_t *memory) {
    size_t rows = corpus->documents;
    if (!rows)
        return FAIL(STATUS_INVALID, "no_documents", "The corpus has no documents left.");
    if (read && !filter_is_empty(&spec->filter)) {
        rows = 0;
        TRY(documents_scan(read, corpus, &(Scan){.filter = &spec->filter}, count_document, &rows));
    }
    if (!rows)
        return FAIL_FIELD(STATUS_INVALID, "no_documents", "filter",
                          "None of the %zu documents passes the filter.", corpus->documents);
    feature_spec_estimate_rows(spec, corpus, rows, shape, memory);
    return STATUS_OK;
}

void feature_spec_estimate_rows(const FeatureSpec *spec, const Corpus *corpus, size_t rows, Shape *shape,
                                size_t *memory) {
    size_t text_bytes = (size_t)((double)corpus->text_bytes * (double)rows / (double)corpus->documents);
    *shape = estimate_shape(&spec->options, corpus, rows, text_bytes);
    /* The dataset, then the matrix and whatever it is made from. */
    *memory = 160 * rows + 4 * text_bytes + (shape->sparse ? 24 : 12) * shape->stored;
    /* Every word and phrase is held until pruning, and posts have many more distinct ones than prose. */
    if (spec->options.source == SOURCE_TEXT)
        *memory += 2400 * shape->columns + (spec->options.ngrams[1] > 1 ? 48 * shape->stored : 0);
    if (encoder_is_wanted(&spec->options) && *encoders_loaded()) {
        *memory += meaning_estimate(&spec->options, rows, text_bytes, &shape->columns);
        shape->sparse = false;
        shape->stored = rows * shape->columns;
    }
    if (spec->options.svd > 0) {
        *memory += 12 * (rows + shape->columns) * (size_t)spec->options.svd;
        shape->sparse = false;
        shape->columns = (size_t)spec->options.svd;
        shape->stored = rows * shape->columns;
    }
}

static size_t summary_count(const cJSON *summary, const char *key) {
    return (size_t)cJSON_GetNumberValue(json_get(summary, key));
}

void feature_spec_measure(const cJSON *summary, const FeatureSpec *spec, const Corpus *corpus, Shape *shape,
                          size_t *memory) {
    *shape = (Shape){.source = spec->options.source,
                     .rows = summary_count(summary, "rows") - summary_count(summary, "empty_rows"),
                     .columns = summary_count(summary, "columns"),
                     .stored = summary_count(summary, "nonzeros"),
                     .sparse = source_is_terms(spec->options.source) && spec->options.svd <= 0 &&
                               !encoder_is_named(&spec->options)};
    for (size_t i = 0; i < spec->options.fields.count; i++)
        shape->categories += corpus_field_is_categorical(corpus, spec->options.fields.items[i]);
    shape->columns -= shape->categories;
    *memory = 160 * shape->rows + 2 * corpus->text_bytes + (shape->sparse ? 16 : 4) * shape->stored;
}
