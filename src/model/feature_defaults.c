#include "feature_defaults.h"

#include "kindred/base/numbers.h"

#include <stdlib.h>
#include <strings.h>

/* A source is incidental if a numeric field is in this many times as many documents. */
enum { INCIDENTAL_ONE_IN = 5 };

size_t documents_with(const Corpus *corpus, int source) {
    const size_t counts[] = {corpus->with_text, corpus->with_counts, corpus->with_vector,
                             corpus->field_count ? corpus->documents : 0};
    return counts[source];
}

/* Not worth going by, as when a table has a comment here and there. */
static bool is_incidental(const Corpus *corpus, int source) {
    for (size_t i = 0; i < corpus->field_count; i++)
        if (corpus->fields[i].type == FIELD_NUMBER &&
            corpus->fields[i].count > INCIDENTAL_ONE_IN * documents_with(corpus, source))
            return true;
    return false;
}

/* The source that most documents have, the richer one in a tie, among those that suit the algorithm and the
 * other options. Fields are a last resort, since nearly every corpus has some. */
int default_source(const Corpus *corpus, const Algorithm *algorithm, const FeatureOptions *options) {
    unsigned accepted = algorithm ? algorithm->sources : ~0U;
    if (options->fields.items || accepted == FLAG(SOURCE_FIELDS))
        return SOURCE_FIELDS;
    int best = accepted & FLAG(SOURCE_FIELDS) ? SOURCE_FIELDS : SOURCE_TEXT;
    size_t best_merit = 0;
    for (int source = SOURCE_VECTOR; source >= SOURCE_TEXT; source--) {
        FeatureOptions trial = *options;
        trial.source = source;
        bool passed_over = accepted & FLAG(SOURCE_FIELDS) && is_incidental(corpus, source);
        size_t merit = accepted & FLAG(source) && !passed_over ? documents_with(corpus, source) : 0;
        if (merit && feature_options_check(&trial) == STATUS_OK)
            merit += corpus->documents;
        if (merit > best_merit) {
            best = source;
            best_merit = merit;
        }
    }
    return best;
}

/* Known classes are what clusters get compared with, so they are features only when asked for. */
static bool names_the_answer(const char *name, const char *group_field) {
    static const char *const answers[] = {"label", "class", "cluster", "target"};
    for (size_t i = 0; i < COUNT_OF(answers); i++)
        if (strcasecmp(name, answers[i]) == 0)
            return true;
    return group_field && strcmp(name, group_field) == 0;
}

/* As in customer_id and CustomerID, but not paid or LIPID. */
static bool names_an_id(const char *name) {
    size_t length = strlen(name);
    if (length < 3 || strcasecmp(name + length - 2, "id") != 0)
        return false;
    char before = name[length - 3];
    return strchr("_-. ", before) || (name[length - 2] == 'I' && before >= 'a' && before <= 'z');
}

static bool may_be_feature(const CorpusField *field, FeatureUse use) {
    return field->count && field->type != FIELD_JSON && !names_the_answer(field->name, use.group_field) &&
           !names_an_id(field->name);
}

/* A document that lacks a numeric feature has no cluster, so one that most lack is left out. */
static void add_default_fields(const Corpus *corpus, FeatureUse use, bool categorical, TextList *fields) {
    size_t fullest = 0;
    for (size_t i = 0; i < corpus->field_count; i++)
        if (may_be_feature(&corpus->fields[i], use) && corpus->fields[i].type == FIELD_NUMBER)
            fullest = max_size(fullest, corpus->fields[i].count);
    for (size_t i = 0; i < corpus->field_count; i++) {
        const CorpusField *field = &corpus->fields[i];
        if (may_be_feature(field, use) && (field->type != FIELD_NUMBER) == categorical &&
            (categorical || 2 * field->count > fullest))
            fields->items[fields->count++] = field->name;
    }
}

static int compare_names(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

Status default_fields(Arena *arena, const Corpus *corpus, FeatureUse use, TextList *fields) {
    TRY(ALLOC(arena, fields->items, corpus->field_count));
    add_default_fields(corpus, use, false, fields);
    bool made_for_tables = use.algorithm && use.algorithm->sources == FLAG(SOURCE_FIELDS);
    if (use.algorithm && use.algorithm->categorical && (made_for_tables || !fields->count))
        add_default_fields(corpus, use, true, fields);
    /* The corpus lists them in order of arrival, on which no result may depend. */
    qsort(fields->items, fields->count, sizeof *fields->items, compare_names);
    if (fields->count)
        return STATUS_OK;
    if (corpus->with_text || corpus->with_counts || corpus->with_vector)
        return FAIL_FIELD(
            STATUS_NO_FEATURES, "no_features", "fields",
            "The input has no fields to go by. Leave `source` out, and choose an algorithm that takes "
            "text, counts or vectors, such as auto.");
    return FAIL_FIELD(
        STATUS_NO_FEATURES, "no_features", "fields",
        "The input has no text, counts, vectors or numeric fields to go by. For categories, use "
        "the algorithm kmodes; if a column holds text, upload again with text_field= naming it.");
}

/* Worth a warning if one is numeric, or if they are at least as many as those taken. */
Status note_left_out(Arena *arena, const Corpus *corpus, FeatureUse use, FeatureSpec *spec) {
    SCOPED(buffer_free) Buffer names = {0};
    const TextList *taken = &spec->options.fields;
    size_t count = 0;
    bool numeric = false;
    for (size_t i = 0; i < corpus->field_count; i++) {
        const CorpusField *field = &corpus->fields[i];
        if (!may_be_feature(field, use) ||
            bsearch(&field->name, taken->items, taken->count, sizeof *taken->items, compare_names))
            continue;
        buffer_printf(&names, "%s%s", count++ ? ", " : "", field->name);
        numeric |= field->type == FIELD_NUMBER;
    }
    return numeric || count >= taken->count ? BUFFER_FINISH(&names, arena, spec->left_out) : STATUS_OK;
}
