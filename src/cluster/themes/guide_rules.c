/* What overrides the classifier: fixed rows, keywords and a closed list. */
#include "guided_rows.h"

#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"

#include <math.h>
#include <stdlib.h>

enum { ROWS_A_CHUNK = 2048 };

/* As a share of the typical one. */
static const float WEAK_COSINE = 0.5F;

Status guide_rules_make(Arena *arena, const Guides *guides, GuideRules *rules) {
    uint32_t *rows;
    size_t count = 0;
    *rules = (GuideRules){guides->given, guides->closed};
    TRY(ALLOC(arena, rows, guides->count));
    TRY(ALLOC(arena, rules->keyword_themes, guides->count));
    for (uint32_t i = 0; i < guides->count; i++)
        if (guides->kinds[i] == GUIDE_KEYWORD) {
            rules->keyword_themes[count] = guides->themes[i];
            rows[count++] = i;
        }
    return count ? matrix_select(arena, &guides->counts, rows, count, &rules->keywords) : STATUS_OK;
}

typedef struct {
    const GuideRules *rules;
    const Rocchio *rocchio;
    const Matrix *counts;
    Matrix by_term; /* the keywords that have each term */
    int32_t *labels;
} KeywordSearch;

static bool has_all_terms(Entries text, Entries keyword) {
    size_t found = 0;
    for (size_t i = 0; i < text.count && found < keyword.count; i++)
        found += text.indices[i] == keyword.indices[found];
    return found == keyword.count;
}

/* CLUSTER_NONE if it has no keyword, or those of several themes and no `cosines` to choose by. */
static int32_t theme_by_keyword(const KeywordSearch *search, Entries text, float *cosines) {
    int32_t best = CLUSTER_NONE;
    bool matched = false;
    for (size_t entry = 0; entry < text.count; entry++) {
        Entries holders = sparse_entries(&search->by_term, text.indices[entry]);
        for (size_t i = 0; i < holders.count; i++) {
            int32_t theme = search->rules->keyword_themes[holders.indices[i]];
            if (theme == best ||
                !has_all_terms(text, sparse_entries(&search->rules->keywords, holders.indices[i])))
                continue;
            if (best >= 0 && !search->rocchio)
                return CLUSTER_NONE;
            if (best >= 0 && !matched)
                rocchio_match(search->rocchio, text, cosines);
            matched = best >= 0;
            best = !matched || cosines[theme] > cosines[best] ? theme : best;
        }
    }
    return best;
}

static Status search_chunk(void *context, Chunk chunk) {
    SCOPED(arena_free) Arena scratch = {0};
    const KeywordSearch *search = context;
    float *cosines;
    TRY(ALLOC(&scratch, cosines, search->rocchio ? search->rocchio->table.columns : 0));
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        int32_t theme = theme_by_keyword(search, sparse_entries(search->counts, row), cosines);
        search->labels[row] = theme >= 0 ? theme : search->labels[row];
    }
    return STATUS_OK;
}

Status keywords_apply(const Run *run, const GuideRules *rules, const Rocchio *rocchio, const Matrix *counts,
                      int32_t *labels) {
    SCOPED(arena_free) Arena scratch = {0};
    KeywordSearch search = {rules, rocchio, counts, .labels = labels};
    if (rules->keywords.rows == 0)
        return STATUS_OK;
    TRY(matrix_transpose(&scratch, &rules->keywords, &search.by_term));
    return parallel_for(run, counts->rows, ROWS_A_CHUNK, search_chunk, &search);
}

typedef struct {
    const Themes *themes;
    const GuideRules *rules;
    const ThemeData *data;
    Assignments *assignments;
} Screening;

/* The piece map draws any text towards the corpus, so that by its vector "fire in the cabin" is about cabin
 * bags. Its words tell: half are new to the theme, and the rest say little for it. */
static bool is_stranger(const Themes *themes, const ThemeData *data, size_t row, uint32_t theme,
                        float *cosines) {
    if (!data->mapped || data->counts.columns == 0)
        return false;
    Entries terms = sparse_entries(&data->counts, row);
    float known = 0, all = (float)terms.count + unknown_terms(data, row);
    for (size_t i = 0; i < terms.count; i++) {
        Entries holders = sparse_entries(&themes->rocchio.table, terms.indices[i]);
        known += bsearch(&theme, holders.indices, holders.count, sizeof theme, compare_uint32) != NULL;
    }
    if (all == 0 || 2 * known > all)
        return false;
    rocchio_match(&themes->rocchio, terms, cosines);
    return cosines[theme] < WEAK_COSINE * themes->typical_text_cosine;
}

static Status screen_chunk(void *context, Chunk chunk) {
    SCOPED(arena_free) Arena scratch = {0};
    const Screening *job = context;
    float *cosines;
    TRY(ALLOC(&scratch, cosines, job->themes->k));
    for (size_t row = chunk.begin; row < chunk.end; row++) {
        int32_t *label = &job->assignments->labels[row];
        if (*label < 0 || !((size_t)*label < job->rules->given
                                ? is_stranger(job->themes, job->data, row, (uint32_t)*label, cosines)
                                : job->rules->closed))
            continue;
        *label = CLUSTER_NONE;
        job->assignments->scores[row] = 0;
        job->assignments->reasons[row] = REASON_POOR_FIT;
    }
    return STATUS_OK;
}

/* Unbounded loyalty makes the classifier score them in those themes. */
static Status impose(const Run *run, const Themes *themes, const ThemeData *data, const int32_t *imposed,
                     Assignments *assignments) {
    SCOPED(arena_free) Arena scratch = {0};
    Assignments loyal;
    TRY(themes_assign(run, &scratch, themes, data, &(Loyalty){imposed, INFINITY, INFINITY}, &loyal));
    for (size_t row = 0; row < theme_data_rows(data); row++)
        if (imposed[row] >= 0) {
            assignments->labels[row] = imposed[row];
            assignments->scores[row] = loyal.scores[row];
            assignments->reasons[row] = REASON_NONE;
        }
    return STATUS_OK;
}

Status guided_assign(const Run *run, Arena *arena, const Themes *themes, const GuideRules *rules,
                     const ThemeData *data, const int32_t *fixed, const Loyalty *loyalty,
                     Assignments *assignments) {
    SCOPED(arena_free) Arena scratch = {0};
    size_t rows = theme_data_rows(data);
    int32_t *imposed;
    TRY(themes_assign(run, arena, themes, data, loyalty, assignments));
    if (rules->given)
        TRY(parallel_for(run, rows, ROWS_A_CHUNK, screen_chunk,
                         &(Screening){themes, rules, data, assignments}));
    if (!fixed && rules->keywords.rows == 0)
        return STATUS_OK;
    TRY(ALLOC(&scratch, imposed, rows));
    memset(imposed, CLUSTER_NONE, rows * sizeof *imposed);
    TRY(keywords_apply(run, rules, &themes->rocchio, &data->counts, imposed));
    for (size_t row = 0; fixed && row < rows; row++)
        imposed[row] = fixed[row] >= 0 ? fixed[row] : imposed[row];
    return impose(run, themes, data, imposed, assignments);
}

Status guide_rules_save(const GuideRules *rules, Bundle *bundle) {
    TRY(bundle_put_size(bundle, "given", rules->given));
    TRY(bundle_put_size(bundle, "closed", rules->closed));
    if (rules->keywords.rows == 0)
        return STATUS_OK;
    TRY(BUNDLE_PUT(bundle, "keyword_themes", rules->keyword_themes, rules->keywords.rows));
    return matrix_save(&rules->keywords, "keywords", bundle);
}

Status guide_rules_load(const Bundle *bundle, const ThemeData *data, size_t k, GuideRules *rules) {
    *rules = (GuideRules){0};
    size_t closed;
    if (!bundle_find(bundle, "given"))
        return STATUS_OK;
    TRY(bundle_get_size(bundle, "given", &rules->given));
    TRY(bundle_get_size(bundle, "closed", &closed));
    rules->closed = closed;
    if (!bundle_find(bundle, "keyword_themes"))
        return STATUS_OK;
    TRY(matrix_load(bundle, "keywords", &rules->keywords));
    TRY(BUNDLE_GET(bundle, "keyword_themes", rules->keyword_themes, rules->keywords.rows));
    bool suits = matrix_is_sparse(&rules->keywords) && rules->keywords.columns == data->counts.columns;
    for (size_t i = 0; i < rules->keywords.rows; i++)
        suits &= (size_t)rules->keyword_themes[i] < k;
    return suits ? STATUS_OK : FAIL(STATUS_DAMAGED, "damaged", "The stored keywords do not match the model.");
}
