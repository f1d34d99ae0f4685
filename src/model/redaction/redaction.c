#include "redaction.h"
#include "kindred/document/erased.h"
#include "kindred/features/meaning.h"
#include "kindred/features/subset.h"
#include "labels_and_top_terms.h"

#include <math.h>

enum { NAME_SIZE = 96 };

/* Changes strings[place] if need be. */
typedef Status (*StringRedactor)(RemainingContent *content, Arena *arena, size_t category, Str *strings,
                                 size_t place);

static Status redact_strings(RemainingContent *content, Bundle *bundle, const char *prefix,
                             const char *suffix, size_t category, StringRedactor redact) {
    char name[NAME_SIZE];
    Str *strings;
    size_t count;
    snprintf(name, sizeof name, "%s%s", prefix, suffix);
    if (!bundle_find(bundle, name))
        return STATUS_OK;
    TRY(strings_unpack(bundle, name, bundle->arena, &strings, &count));
    for (size_t place = 0; place < count; place++)
        if (!is_erased(strings[place]))
            TRY(redact(content, bundle->arena, category, strings, place));
    return bundle_put_strings(bundle, name, strings, count);
}

static Status redact_id(RemainingContent *content, Arena *arena, UNUSED size_t category, Str *ids,
                        size_t member) {
    return content->locations->times[member] == TIME_NONE ? erase_item(arena, ids, member) : STATUS_OK;
}

/* Only a given theme has it, so it quotes no document. */
static bool is_users_term(const RemainingContent *content, size_t column) {
    return content->learnt.vocabulary.documents[column] == 0;
}

static Status redact_stem(RemainingContent *content, Arena *arena, UNUSED size_t category, Str *stems,
                          size_t column) {
    bool held;
    TRY(remaining_has_term(content, ANY_CLUSTER, column, &held));
    return held || is_users_term(content, column) ? STATUS_OK : erase_item(arena, stems, column);
}

static Status redact_term(RemainingContent *content, Arena *arena, size_t category, Str *terms,
                          size_t column) {
    TRY(redact_stem(content, arena, category, terms, column));
    return is_erased(terms[column]) || is_users_term(content, column)
               ? STATUS_OK
               : remaining_spell(content, column, &terms[column]);
}

static Status redact_level(RemainingContent *content, Arena *arena, size_t category, Str *levels,
                           size_t level) {
    bool held;
    TRY(remaining_has_level(content, ANY_CLUSTER, category, level, &held));
    return held ? STATUS_OK : erase_item(arena, levels, level);
}

static Status redact_field_name(RemainingContent *content, Arena *arena, size_t category, Str *names,
                                size_t place) {
    char text[NAME_SIZE];
    TRY(str_copy(arena, names[place], &names[place]));
    if (corpus_field(&content->open->at.corpus, names[place].data))
        return STATUS_OK;
    snprintf(text, sizeof text, ERASED_TEXT " %zu", category + place);
    return str_copy(arena, str_from(text), &names[place]);
}

static Status redact_lexicon(RemainingContent *content, Bundle *bundle, const char *prefix) {
    Bundle state = {.arena = bundle->arena}, redacted = {.arena = bundle->arena};
    Lexicon lexicon;
    size_t kept = 0;
    TRY(bundle_part(bundle, prefix, &state));
    if (!bundle_find(&state, "lexicon.settings"))
        return STATUS_OK;
    TRY(lexicon_load(bundle->arena, &state, &lexicon));
    for (size_t i = 0; i < lexicon.exception_count; i++) {
        bool held;
        TRY(remaining_has_word(content, lexicon.exceptions[i], &held));
        lexicon.exceptions[kept] = lexicon.exceptions[i];
        lexicon.exception_stems[kept] = lexicon.exception_stems[i];
        kept += held;
    }
    lexicon.exception_count = kept;
    TRY(lexicon_save(&lexicon, &redacted));
    return bundle_put_all(bundle, prefix, &redacted);
}

/* Most word pieces are whole words. */
static Status redact_pieces(RemainingContent *content, Bundle *bundle, const char *prefix) {
    Bundle state = {.arena = bundle->arena}, redacted = {.arena = bundle->arena};
    TRY(bundle_part(bundle, prefix, &state));
    if (!content->encoder || !bundle_find(&state, "meaning.ids"))
        return STATUS_OK;
    TRY(meaning_keep_pieces(&state, remaining_has_piece, content, &redacted));
    return bundle_put_all(bundle, prefix, &redacted);
}

static Status redact_vectorizer(RemainingContent *content, Bundle *bundle) {
    const char *prefix = vectorizer_prefix(&content->open->result);
    size_t categories = content->learnt.category_count;
    TRY(redact_strings(content, bundle, prefix, "vocabulary.stems", 0, redact_stem));
    TRY(redact_strings(content, bundle, prefix, "vocabulary.terms", 0, redact_term));
    TRY(redact_strings(content, bundle, prefix, "columns.names", categories, redact_field_name));
    for (size_t i = 0; i < categories; i++) {
        char category[NAME_SIZE * 3 / 4];
        snprintf(category, sizeof category, "%scategory.%zu.", prefix, i);
        TRY(redact_strings(content, bundle, category, "name", i, redact_field_name));
        TRY(redact_strings(content, bundle, category, "levels", i, redact_level));
    }
    TRY(redact_pieces(content, bundle, prefix));
    return redact_lexicon(content, bundle, prefix);
}

/* A term leaves a cluster that no longer has it, even if another does. */
static Status redact_description(RemainingContent *content, Bundle *bundle) {
    Matrix counts;
    float *distinctive, *probabilities = NULL;
    TRY(matrix_load(bundle, "description.counts", &counts));
    TRY(BUNDLE_GET(bundle, "description.distinctive", distinctive, matrix_stored(&counts)));
    if (bundle_find(bundle, "description.probabilities"))
        TRY(BUNDLE_GET(bundle, "description.probabilities", probabilities, counts.rows * counts.columns));
    for (size_t cluster = 0; cluster < counts.rows; cluster++)
        for (size_t at = counts.starts[cluster]; at < counts.starts[cluster + 1]; at++) {
            bool held;
            TRY(remaining_has_term(content, cluster, counts.indices[at], &held));
            if (held)
                continue;
            counts.values[at] = 0;
            distinctive[at] = NAN;
            if (probabilities)
                probabilities[cluster * counts.columns + counts.indices[at]] = 0;
        }
    TRY(redact_strings(content, bundle, "description.", "stems", 0, redact_stem));
    return redact_strings(content, bundle, "description.", "terms", 0, redact_term);
}

/* Why a vectorization's row must go, if it must. A rewritten document's may have nothing left in it. */
static Reason reason_to_drop(const TrainingSet *training, size_t row) {
    const Features *features = &training->features;
    const Matrix *counts = &features->term_counts;
    bool has_terms = !source_is_terms(features->source) || counts->starts[row] == counts->starts[row + 1];
    for (size_t at = counts->starts[row]; !has_terms && at < counts->starts[row + 1]; at++)
        has_terms = !is_erased(features->vocabulary.stems[counts->indices[at]]);
    for (size_t i = 0; i < features->category_count; i++) {
        const Column *column = &features->categories[i];
        if (column->codes[row] >= 0 && is_erased(column->levels[column->codes[row]]))
            return REASON_MISSING_VALUE;
    }
    return has_terms ? REASON_NONE : REASON_NO_TERMS;
}

static void drop_erased_entries(Matrix *matrix, const Str *stems) {
    for (size_t row = 0, at = 0, kept = 0; matrix_is_sparse(matrix) && row < matrix->rows; row++) {
        for (; at < matrix->starts[row + 1]; at++) {
            matrix->indices[kept] = matrix->indices[at];
            matrix->values[kept] = matrix->values[at];
            kept += !is_erased(stems[matrix->indices[at]]);
        }
        matrix->starts[row + 1] = kept;
    }
}

/* Of a vectorization, whose other arrays have been redacted. */
static Status redact_rows(Bundle *bundle) {
    TrainingSet training;
    Features *features = &training.features;
    uint32_t *rows;
    size_t count = 0;
    TRY(training_set_unpack(bundle, &training));
    TRY(ALLOC(bundle->arena, rows, features->rows));
    for (size_t row = 0; row < features->rows; row++)
        features->reasons[features->row_documents[row]] = (uint8_t)reason_to_drop(&training, row);
    for (size_t document = 0; document < features->documents; document++)
        if (is_erased(training.ids[document]))
            features->reasons[document] = REASON_DELETED;
    for (uint32_t row = 0; row < features->rows; row++)
        if (!features->reasons[features->row_documents[row]])
            rows[count++] = row;
    TRY(features_select_rows(bundle->arena, features, rows, count, features));
    drop_erased_entries(&features->matrix, features->vocabulary.stems);
    drop_erased_entries(&features->term_counts, features->vocabulary.stems);
    return training_set_save(&training, bundle);
}

Status redact_bundle(OpenResult *open, Bundle *bundle, bool *changed) {
    SCOPED(remaining_close) RemainingContent content = {0};
    TRY(redaction_is_needed(open, changed));
    if (*changed)
        TRY(remaining_open(open, &content));
    if (!(*changed = content.all.in_doubt))
        return STATUS_OK;
    TRY(redact_strings(&content, bundle, result_is_vectorization(&open->result) ? "" : "members.", "ids", 0,
                       redact_id));
    TRY(redact_vectorizer(&content, bundle));
    if (bundle_find(bundle, "summary.k"))
        TRY(redact_clusters(&content, bundle));
    if (bundle_find(bundle, "description.top"))
        TRY(redact_description(&content, bundle));
    return bundle_find(bundle, "churn") ? redact_rows(bundle) : STATUS_OK;
}

Status redact_resource(const Corpus *corpus, cJSON *resource) {
    const cJSON *features = json_get(json_get(resource, "spec"), "features");
    const cJSON *fields = json_get(features, "fields");
    size_t place = 0;
    if (!fields || !corpus->past_field_count)
        return STATUS_OK;
    for (cJSON *field = fields->child; field; field = field->next, place++) {
        char text[NAME_SIZE];
        snprintf(text, sizeof text, ERASED_TEXT " %zu", place);
        if (!corpus_field(corpus, field->valuestring) && !cJSON_SetValuestring(field, text))
            return FAIL_NO_MEMORY();
    }
    drop_field_warnings(corpus, resource);
    return STATUS_OK;
}

static Status redact_part(OpenResult *open, Bundle *bundle) {
    return redact_bundle(open, bundle, &(bool){false});
}

const void *redacted_part(OpenResult *open, const PartKind *kind) {
    bool needed;
    int64_t edition = 0;
    if (redaction_is_needed(open, &needed) != STATUS_OK ||
        (needed && live_members_edition(open, &edition) != STATUS_OK))
        return NULL;
    return result_part_changed(open, kind, needed ? redact_part : NULL, edition);
}
