#include "kindred/model/guide_rows.h"

#include "kindred/base/numbers.h"
#include "kindred/encoder/encoders.h"
#include "kindred/linalg/vector.h"
#include "label_roots.h"

/* One text or document of a theme, which may turn out to have no row. */
typedef struct {
    Str text;
    int32_t theme;
    GuideKind kind;
    const Features *features; /* those that hold its row, or NULL */
    size_t row;
} Entry;

typedef struct {
    Entry *items;
    size_t count;
} EntryList;

static Status list_texts(Arena *arena, const GivenThemes *given, EntryList *entries) {
    StrList texts;
    TRY(given_themes_texts(arena, given, &texts));
    for (size_t number = 0; number < given->count; number++) {
        const GivenTheme *theme = &given->themes[number];
        for (size_t i = 0; i <= theme->keywords.count + theme->examples.count; i++, entries->count++)
            entries->items[entries->count] = (Entry){texts.items[entries->count], (int32_t)number,
                                                     i == 0                       ? GUIDE_NAME
                                                     : i <= theme->keywords.count ? GUIDE_KEYWORD
                                                                                  : GUIDE_EXAMPLE};
    }
    return STATUS_OK;
}

/* Also fills fixed[rows]. */
static Status list_documents(Arena *arena, const GivenThemes *given, const TrainingSet *training,
                             EntryList *entries, int32_t *fixed) {
    SCOPED(str_map_free) StrMap owners = {0};
    const Features *features = &training->features;
    MapValue *owner;
    int32_t *themes;
    for (size_t theme = 0; theme < given->count; theme++)
        for (size_t i = 0; i < given->themes[theme].documents.count; i++)
            TRY(str_map_add(&owners, given->themes[theme].documents.items[i], (MapValue){theme + 1}, &owner));
    TRY(ALLOC(arena, themes, features->documents));
    for (size_t document = 0; document < features->documents; document++) {
        owner = str_map_find(&owners, training->ids[document]);
        themes[document] = owner ? (int32_t)owner->number - 1 : CLUSTER_NONE;
        if (owner)
            owner->number = 0;
    }
    for (const GivenTheme *theme = given->themes; theme < given->themes + given->count; theme++)
        for (size_t i = 0; i < theme->documents.count; i++)
            if (!given->is_standing && str_map_find(&owners, theme->documents.items[i])->number)
                return given_theme_refuse_document(theme, theme->documents.items[i]);
    for (size_t row = 0; row < features->rows; row++) {
        size_t document = features->row_documents[row];
        if ((fixed[row] = themes[document]) >= 0)
            entries->items[entries->count++] = (Entry){training->texts ? training->texts[document] : (Str){0},
                                                       fixed[row], GUIDE_EXAMPLE, features, row};
    }
    return STATUS_OK;
}

static Status load_texts(const Run *run, Arena *arena, Service *service, EntryList entries, Loaded *loaded) {
    StoredDocument *documents;
    TRY(ALLOC(arena, documents, entries.count));
    for (size_t i = 0; i < entries.count; i++)
        documents[i].document = (Document){STR("guide"), entries.items[i].text, TIME_NONE};
    DocumentSource source = {.fetched = documents, .fetched_count = entries.count, .service = service};
    return load_documents(run, arena, &source, &(DatasetParts){.texts = true}, loaded);
}

static Status vectorize(const Run *run, Arena *arena, Service *service, const Vectorizer *vectorizer,
                        EntryList entries) {
    Loaded *loaded;
    TRY(ALLOC(arena, loaded, 1));
    TRY(load_texts(run, arena, service, entries, loaded));
    loaded->dataset.encoding.is_exacting = true;
    TRY(vectorizer_transform(run, arena, vectorizer, &loaded->dataset, &loaded->features));
    for (size_t row = 0; row < loaded->features.rows; row++) {
        Entry *entry = &entries.items[loaded->features.row_documents[row]];
        entry->features = &loaded->features;
        entry->row = row;
    }
    return STATUS_OK;
}

/* A phrase that has lost all but one word, as "check in" does, would claim too much. */
static bool is_sought_whole(const Entry *keyword) {
    const Features *features = keyword->features;
    const char *gap = memchr(keyword->text.data + 1, ' ', max_size(keyword->text.length, 2) - 2);
    return sparse_entries(&features->term_counts, keyword->row).count >= (gap ? 2 : 1) &&
           !(features->unknown_terms && features->unknown_terms[features->row_documents[keyword->row]]);
}

static Status gather_rows(Arena *arena, const Features *features, EntryList entries, Guides *guides) {
    const Entry *end = entries.items + entries.count;
    Matrix *counts = &guides->counts;
    size_t stored = 0;
    for (const Entry *entry = entries.items; entry < end; entry++)
        if (entry->features) {
            guides->count++;
            stored += sparse_entries(&entry->features->term_counts, entry->row).count;
        }
    TRY(matrix_create_sparse(arena, guides->count, features->term_counts.columns, stored, counts));
    if (!matrix_is_sparse(&features->matrix))
        TRY(matrix_create(arena, guides->count, features->matrix.columns, &guides->vectors));
    TRY(ALLOC(arena, guides->themes, guides->count));
    TRY(ALLOC(arena, guides->kinds, guides->count));
    size_t row = 0;
    for (const Entry *entry = entries.items; entry < end; entry++) {
        if (!entry->features)
            continue;
        Entries terms = sparse_entries(&entry->features->term_counts, entry->row);
        for (size_t i = 0; i < terms.count; i++) {
            counts->indices[counts->starts[row] + i] = terms.indices[i];
            counts->values[counts->starts[row] + i] = terms.values[i];
        }
        counts->starts[row + 1] = counts->starts[row] + terms.count;
        if (guides->vectors.columns)
            row_add_scaled(&entry->features->matrix, entry->row, 1, matrix_row(&guides->vectors, row));
        guides->themes[row] = entry->theme;
        bool describes = entry->kind == GUIDE_KEYWORD && !is_sought_whole(entry);
        guides->kinds[row++] = (uint8_t)(describes ? GUIDE_NAME : entry->kind);
    }
    return STATUS_OK;
}

static Status refuse_empty(Str label, bool from_text) {
    return FAIL_FIELD(STATUS_INVALID, "empty_theme", "params.themes",
                      "The theme `%.*s` has nothing to go by. Give it %s.", STR_ARG(label),
                      from_text ? "examples or keywords with more than stop words"
                                : "documents that have the features being clustered");
}

static Status check_guided(Arena *arena, const Guides *guides, bool from_text) {
    bool *guided;
    TRY(ALLOC(arena, guided, guides->given));
    for (size_t i = 0; i < guides->count; i++)
        guided[guides->themes[i]] = true;
    for (size_t theme = 0; theme < guides->given; theme++)
        if (!guided[theme])
            return refuse_empty(guides->labels[theme], from_text);
    return STATUS_OK;
}

Status given_theme_check_content(const Run *run, Service *service, const GivenTheme *theme,
                                 const FeatureOptions *options) {
    SCOPED(arena_free) Arena scratch = {0};
    FeatureOptions by_words = *options;
    /* An empty corpus has no source yet. */
    by_words.source = options->source == OPTION_UNSET ? SOURCE_TEXT : options->source;
    feature_options_settle(&by_words);
    bool from_text = by_words.source == SOURCE_TEXT;
    if (theme->documents.count ||
        (from_text && (!options->encoder || encoder_is_wanted(options)) && *encoders_loaded()))
        return STATUS_OK;
    if (!from_text)
        return refuse_empty(theme->label, false);
    GivenTheme only = *theme;
    EntryList entries = {0};
    Loaded loaded;
    by_words.encoder = NULL;
    TRY(ALLOC(&scratch, entries.items, 1 + theme->keywords.count + theme->examples.count));
    TRY(list_texts(&scratch, &(GivenThemes){&only, 1}, &entries));
    TRY(load_texts(run, &scratch, service, entries, &loaded));
    Status status = features_fit(run, &scratch, &loaded.dataset, &by_words, &loaded.features,
                                 &(Bundle){.arena = &scratch});
    /* Other settings may not suit so few texts. */
    return status == STATUS_NO_FEATURES ? refuse_empty(theme->label, true)
           : status_is_invalid(status)  ? STATUS_OK
                                        : status;
}

Status guides_make(const Run *run, Arena *arena, Service *service, const GivenThemes *given,
                   const FeatureOptions *options, const TrainingSet *training, Guides *guides) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(vectorizer_free) Vectorizer *vectorizer = NULL;
    const Features *features = &training->features;
    bool from_text = features->source == SOURCE_TEXT;
    EntryList entries = {0};
    *guides = (Guides){given->count, .closed = given->closed};
    if (!given->count)
        return STATUS_OK;
    TRY(ALLOC(arena, guides->labels, given->count));
    TRY(ALLOC(arena, guides->fixed, features->rows));
    size_t most = given->count;
    for (size_t i = 0; i < given->count; i++) {
        const GivenTheme *theme = &given->themes[i];
        guides->labels[i] = theme->label;
        most += theme->keywords.count + theme->examples.count + theme->documents.count;
    }
    TRY(ALLOC(&scratch, entries.items, most));
    if (from_text)
        TRY(list_texts(&scratch, given, &entries));
    TRY(list_documents(&scratch, given, training, &entries, guides->fixed));
    if (from_text) {
        TRY(vectorizer_load(options, &training->vectorizer, &vectorizer));
        TRY(vectorize(run, &scratch, service, vectorizer, entries));
    }
    TRY(gather_rows(arena, features, entries, guides));
    if (from_text && !guides->vectors.columns)
        TRY(label_roots_add(run, arena, features, guides));
    return given->is_standing ? STATUS_OK : check_guided(&scratch, guides, from_text);
}
