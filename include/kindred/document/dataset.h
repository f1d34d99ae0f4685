/* Many documents in memory, column by column, holding only the parts that were asked for. */
#pragma once

#include "kindred/base/run.h"
#include "kindred/document/document.h"

/* Why a document has no cluster. The numbers are stored. */
typedef enum {
    REASON_NONE = 0,
    REASON_NO_TEXT = 1,
    REASON_NO_TERMS = 2, /* only stop words, links or words outside the vocabulary */
    REASON_NO_VECTOR = 3,
    REASON_MISSING_VALUE = 4, /* a feature column is empty or not a number */
    REASON_NOISE = 5,
    REASON_POOR_FIT = 6,
    REASON_OUTLIER = 7,
    REASON_DELETED = 8, /* of a vectorization's row */
} Reason;

const char *reason_name(Reason reason);

/* One field across the documents, as numbers or as categories. */
typedef struct {
    const char *name;
    bool categorical;
    double *numbers; /* [count], NAN where missing or not a number; NULL if categorical */
    int32_t *codes;  /* [count] into `levels`, -1 where missing; NULL unless categorical */
    Str *levels;     /* sorted (numbers by value), so codes do not depend on the documents' order */
    size_t level_count;
} Column;

typedef struct {
    const char *name;
    bool categorical; /* any value can be read as a category: 5 is "5" */
} ColumnRequest;

typedef struct {
    bool texts, timestamps, counts, vectors;
    const ColumnRequest *columns;
    size_t column_count;
    bool without_ids;
} DatasetParts;

/* Document d's entries are [starts[d], starts[d + 1]). Terms are numbered in no particular order. */
typedef struct {
    size_t *starts;
    uint32_t *terms;
    float *values;
    Str *names;
    size_t name_count;
} CountTable;

typedef struct Dataset Dataset;
struct Encoder;

/* How the texts' vectors are had, which whoever loaded them knows. */
typedef struct {
    /* Sets vectors[count][the encoder's dimensions] for those of the dataset's documents. */
    Status (*encode)(const Run *run, const Dataset *dataset, const struct Encoder *encoder,
                     const uint32_t *documents, size_t count, float *vectors);
    void *origin;
    bool is_hurried;  /* someone is waiting, and would rather have estimates */
    bool is_exacting; /* they are few and weighty, so each is encoded even where a map would do */
} TextEncoding;

/* In the order of arrival, which no result may depend on. Parts not asked for are NULL. */
struct Dataset {
    size_t count;
    Str *ids;
    Str *texts;
    int64_t *timestamps;
    CountTable counts;
    float *vectors; /* [count][dimensions]; a missing one starts with NAN */
    size_t dimensions;
    Column *columns; /* in the order asked for */
    size_t column_count;
    TextEncoding encoding;
};

typedef struct DatasetBuilder DatasetBuilder;

/* `expected` is a hint of the count, or 0. */
Status dataset_builder_create(const DatasetParts *parts, size_t expected, DatasetBuilder **builder);

/* Copies what it needs. Fails on a vector whose length differs from the earlier ones'. */
Status dataset_builder_add(DatasetBuilder *builder, const Document *document);

/* Adds the documents of `later`, which was made for the same parts and is then fit only to be freed. */
Status dataset_builder_absorb(DatasetBuilder *builder, DatasetBuilder *later);
Status dataset_builder_finish(DatasetBuilder *builder, Arena *arena, Dataset *dataset);
void dataset_builder_free(DatasetBuilder **builder);

/* NULL when it was not asked for. */
const Column *dataset_column(const Dataset *dataset, const char *name, bool categorical);
