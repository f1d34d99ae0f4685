/* Decides which themes of an unguided partition the given ones account for. Their rows are divided among the
 * given themes, and the others stay as found themes. */
#include "guided_rows.h"

#include "incremental_kmeans.h"
#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/matrix_product.h"

#include <math.h>

enum { LANDING_STEPS = 2, PASSES = 10 };

/* A given theme's claim on an unguided one is their cosine, as a share of its best, plus twice the share of
 * its guides that land there. */
static const float WORTH_OF_LANDING = 2;

/* A closed list is meant to cover the corpus, so this share of the list's mean best cosine will also do. */
static const float ENOUGH_IF_CLOSED = 0.35F, WORTH_OF_LEAD = 1.2F;

/* Only broad themes make claims, or one with no documents would take whatever is least unlike it. A theme is
 * narrow if its best cosine is below this share of that with its closest rows. Vectors need more, since they
 * make all of sport somewhat like "golf". */
static const float LEAST_BREADTH_BY_WORDS = 0.7F, LEAST_BREADTH_BY_VECTORS = 0.85F;
static const float LEAST_BREADTH_IF_CLOSED = 0.25F;

/* And it needs this much more where its best theme leans to staying, so that no chance refit hands it over.
 */
static const float BREADTH_TO_TAKE_OVER = 0.1F;

/* It is absent if neither cosine is SURE_PRESENCE, nor this share of a row's usual one with its own theme. In
 * a closed list it need only keep up with the others, since labels alone are far from every row. */
static const float LEAST_PRESENCE = 0.95F, SURE_PRESENCE = 0.35F;
static const float LEAST_PRESENCE_IF_CLOSED = 0.5F, SHARE_OF_LISTED = 0.65F;

/* A single row leaves its theme for a given one only with at least this cosine. */
static const float LEAST_COSINE = 0.2F;

/* A narrow theme of an open list takes the rows that have this share of its cosine with the closest. */
static const float NARROW_REACH = 0.6F;

typedef struct {
    const Guides *guides;
    const int32_t *unguided; /* [rows] */
    size_t rows, unguided_k;
    const Matrix *leanings;
    float least_breadth; /* in an open list */
    Affinity affinity;
    bool *broad;   /* [given] */
    float *reach;  /* [given]: the cosine at which it takes a row, however well that fits its own theme */
    float *claims; /* [unguided_k]: the strongest on each; 1 is enough */
} Division;

/* Labels the rows that are fixed, or have a keyword, and sets the rest to CLUSTER_NONE. */
static Status label_fixed(const Run *run, const ThemeData *joined, RowList sample, const Guides *guides,
                          int32_t *labels) {
    SCOPED(arena_free) Arena scratch = {0};
    GuideRules rules;
    Matrix counts = joined->counts;
    counts.rows = sample.count;
    memset(labels, CLUSTER_NONE, sample.count * sizeof *labels);
    TRY(guide_rules_make(&scratch, guides, &rules));
    TRY(keywords_apply(run, &rules, NULL, &counts, labels));
    for (size_t i = 0; guides->fixed && i < sample.count; i++)
        labels[i] = guides->fixed[sample.rows[i]] >= 0 ? guides->fixed[sample.rows[i]] : labels[i];
    return STATUS_OK;
}

/* The given theme whose guides a row is nearer to than to its unguided theme, if any. */
static int32_t nearer_theme(const Division *division, size_t row) {
    const float *cosines = matrix_row(&division->affinity.to_center, row);
    size_t best = vector_greatest_index(cosines, division->guides->given);
    return cosines[best] > fmaxf(division->affinity.to_own[row], LEAST_COSINE) ? (int32_t)best : CLUSTER_NONE;
}

static int32_t taking_theme(const Division *division, size_t row) {
    const float *cosines = matrix_row(&division->affinity.to_center, row);
    size_t best = vector_greatest_index(cosines, division->guides->given);
    return cosines[best] > division->reach[best] ? (int32_t)best : nearer_theme(division, row);
}

/* Makes landed[unguided_k][given]: where a short walk from the guides' nearest rows ends. */
static Status sum_landings(const Run *run, Arena *arena, const Division *division, const Matrix *walk,
                           Matrix *landed) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix back, from = division->affinity.landings, to;
    TRY(matrix_transpose(&scratch, walk, &back));
    for (size_t step = 0; step < LANDING_STEPS; step++, from = to) {
        TRY(matrix_create(&scratch, from.rows, from.columns, &to));
        TRY(matrix_multiply(run, &back, &from, &to));
    }
    TRY(matrix_create(arena, division->unguided_k, from.columns, landed));
    for (size_t row = 0; row < from.rows; row++)
        if (division->unguided[row] >= 0)
            row_add_scaled(&from, row, 1, matrix_row(landed, division->unguided[row]));
    return STATUS_OK;
}

static float mean_of(const float *values, size_t count) {
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total += values[i];
    return (float)(total / (double)count);
}

/* best[given] are the themes' greatest cosines with an unguided one, and resisted[given] whether that leans
 * away. */
static void judge_breadth(Division *division, const float *best, const bool *resisted) {
    const Guides *guides = division->guides;
    const float *closest = division->affinity.closest;
    float usual = mean_of(division->affinity.to_own, division->rows);
    float least = fminf(LEAST_PRESENCE * usual, SURE_PRESENCE);
    if (guides->closed)
        least = fminf(least, fmaxf(SHARE_OF_LISTED * mean_of(closest, guides->given),
                                   LEAST_PRESENCE_IF_CLOSED * least));
    for (size_t theme = 0; theme < guides->given; theme++) {
        float breadth = guides->closed
                            ? LEAST_BREADTH_IF_CLOSED
                            : division->least_breadth + (resisted[theme] ? BREADTH_TO_TAKE_OVER : 0);
        bool is_present = fmaxf(best[theme], closest[theme]) > least;
        division->broad[theme] = is_present && best[theme] > fmaxf(breadth * closest[theme], 0);
        division->reach[theme] = is_present && !division->broad[theme] && !guides->closed
                                     ? fmaxf(NARROW_REACH * closest[theme], LEAST_COSINE)
                                     : INFINITY;
    }
}

/* A theme's cosine or, if that is more, its weighted lead over every other. */
static float lead_of(const float *cosines, size_t given, size_t theme) {
    float rival = given > 1 ? -1 : 0;
    for (size_t other = 0; other < given; other++)
        rival = other == theme ? rival : fmaxf(rival, cosines[other]);
    return fmaxf(cosines[theme], WORTH_OF_LEAD * (cosines[theme] - rival));
}

static Status weigh_claims(Arena *arena, Division *division, const Matrix *landed) {
    const Matrix *cosines = &division->affinity.of_themes;
    size_t given = division->guides->given;
    float *best;
    bool *resisted;
    TRY(ALLOC(arena, best, given));
    TRY(ALLOC(arena, resisted, given));
    for (size_t i = 0; i < matrix_stored(cosines); i++)
        if (cosines->values[i] > best[i % given]) {
            best[i % given] = cosines->values[i];
            resisted[i % given] = division->leanings && division->leanings->values[i] < 0;
        }
    judge_breadth(division, best, resisted);
    float usual_best = mean_of(best, given);
    for (size_t i = 0; i < matrix_stored(cosines); i++) {
        if (!division->broad[i % given])
            continue;
        float claim = cosines->values[i] / best[i % given] + WORTH_OF_LANDING * landed->values[i];
        if (division->guides->closed)
            claim = fmaxf(claim, lead_of(matrix_row(cosines, i / given), given, i % given) /
                                     (ENOUGH_IF_CLOSED * usual_best));
        claim += division->leanings ? division->leanings->values[i] : 0;
        division->claims[i / given] = fmaxf(division->claims[i / given], claim);
    }
    return STATUS_OK;
}

/* An unguided theme that is empty, or most of whose rows would leave it anyway, is no theme. */
static Status claim_deserted(Arena *arena, Division *division, const int32_t *labels) {
    int64_t *staying;
    TRY(ALLOC(arena, staying, division->unguided_k));
    for (size_t row = 0; row < division->rows; row++)
        if (division->unguided[row] >= 0)
            staying[division->unguided[row]] += labels[row] < 0 && nearer_theme(division, row) < 0 ? 1 : -1;
    for (size_t i = 0; i < division->unguided_k; i++)
        if (staying[i] <= 0 && !(division->leanings && isinf(*matrix_row(division->leanings, i))))
            division->claims[i]++;
    return STATUS_OK;
}

/* Makes numbers[unguided_k]: each theme's among those that stay, which are at least `least`, or CLUSTER_NONE.
 */
static Status choose_found(Arena *arena, const Division *division, size_t least, size_t most,
                           int32_t **numbers, size_t *found) {
    size_t count = division->unguided_k;
    uint32_t *order;
    TRY(ALLOC(arena, order, count));
    TRY(ALLOC(arena, *numbers, count));
    TRY(sort_descending(division->claims, count, order));
    for (size_t place = 0; place < count; place++)
        if (!most || (division->claims[order[place]] >= 1 && place + least < count))
            (*numbers)[order[place]] = CLUSTER_NONE;
    *found = 0;
    for (size_t i = 0; i < count; i++)
        if ((*numbers)[i] != CLUSTER_NONE)
            (*numbers)[i] = (int32_t)(*found)++;
    return STATUS_OK;
}

/* Merges the `found` themes, whose labels start at `given`, down to `wanted`. */
static Status merge_found(const Run *run, const Matrix *points, size_t given, size_t found, size_t wanted,
                          int32_t *labels) {
    SCOPED(arena_free) Arena scratch = {0};
    RowList list = {0};
    Matrix selected;
    IncrementalKmeans kmeans;
    int32_t *own;
    TRY(ALLOC(&scratch, list.rows, points->rows));
    TRY(ALLOC(&scratch, own, points->rows));
    for (uint32_t row = 0; row < points->rows; row++)
        if (labels[row] >= (int32_t)given) {
            own[list.count] = labels[row] - (int32_t)given;
            list.rows[list.count++] = row;
        }
    TRY(matrix_select(&scratch, points, list.rows, list.count, &selected));
    TRY(incremental_create(&scratch, &selected, found, own, &kmeans));
    TRY(incremental_merge(run, &kmeans, wanted));
    TRY(incremental_converge(run, &kmeans, PASSES));
    for (size_t i = 0; i < list.count; i++)
        labels[list.rows[i]] = own[i] + (int32_t)given;
    return STATUS_OK;
}

/* Leaves at CLUSTER_NONE the rows that the broad themes are to divide. */
static void label_unclaimed(const Division *division, const int32_t *numbers, int32_t *labels) {
    for (size_t row = 0; row < division->rows; row++) {
        int32_t own = division->unguided[row], nearer = taking_theme(division, row);
        bool is_found = own >= 0 && numbers[own] >= 0;
        if (labels[row] >= 0)
            continue;
        if (nearer >= 0 && (is_found || !division->broad[nearer]))
            labels[row] = nearer;
        else if (is_found)
            labels[row] = (int32_t)division->guides->given + numbers[own];
    }
}

Status guided_partition(const Run *run, const ThemeData *data, const ThemeSpace *space, const Guides *guides,
                        const int32_t *unguided, size_t unguided_k, const Matrix *leanings, size_t max_k,
                        size_t *k, int32_t *labels) {
    SCOPED(arena_free) Arena scratch = {0};
    const Embedding *embedding = &space->embedding;
    Division division = {
        guides,     unguided, space->sample.count,
        unguided_k, leanings, data->vectors.columns ? LEAST_BREADTH_BY_VECTORS : LEAST_BREADTH_BY_WORDS};
    size_t given = guides->given, least = *k ? *k - given : 0, most = *k ? least : max_k, found;
    ThemeData joined;
    Matrix landed;
    int32_t *numbers;
    TRY(ALLOC(&scratch, division.broad, given));
    TRY(ALLOC(&scratch, division.reach, given));
    TRY(ALLOC(&scratch, division.claims, unguided_k));
    TRY(guided_rows_join(&scratch, data, space->sample, guides, &joined));
    TRY(affinity_measure(run, &scratch, &joined, space, guides, unguided, unguided_k, &division.affinity));
    TRY(label_fixed(run, &joined, space->sample, guides, labels));
    TRY(sum_landings(run, &scratch, &division, &embedding->walk, &landed));
    TRY(weigh_claims(&scratch, &division, &landed));
    TRY(claim_deserted(&scratch, &division, labels));
    TRY(choose_found(&scratch, &division, least, most, &numbers, &found));
    label_unclaimed(&division, numbers, labels);
    if (!memchr(division.broad, true, given))
        memset(division.broad, true, given);
    TRY(guided_em(run, embedding, &division.affinity, unguided, division.broad, labels));
    for (size_t row = 0; row < division.rows; row++)
        labels[row] = unguided[row] < 0 && taking_theme(&division, row) < 0 ? CLUSTER_NONE : labels[row];
    *k = given + min_size(found, most);
    return found > most ? merge_found(run, &embedding->points, given, found, most, labels) : STATUS_OK;
}
