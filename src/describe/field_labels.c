/* Labels from fields: the ways in which a cluster's members differ most from everyone. */
#include "description_steps.h"

#include "kindred/base/numbers.h"

#include <float.h>
#include <math.h>

/* The fields that a label names, if as many stand out. */
enum { FEWEST_FIELDS = 2, MOST_FIELDS = 4 };

/* One member does not share a number. How rare a shared one is comes from a sample of the rows. */
enum { FEWEST_ALIKE = 2, ROWS_COMPARED = 1000 };

/* The digits that a figure keeps beyond the leading one of its column's standard deviation. */
enum { SHARED_DIGITS = 4, MEAN_DIGITS = 1 };

/* The gaps from the mean, in standard deviations, that are worth naming, and that are "very" high or low. */
static const double NOTABLE = 0.25, EXTREME = 1.5;

/* A value that all the members have, and no one else, counts as a gap of this much. */
static const double SHARE_WORTH = 2;

Status field_labels_survey(CorpusProfile *corpus) {
    const Features *features = corpus->features;
    const Matrix *matrix = &features->matrix;
    TRY(ALLOC(&corpus->arena, corpus->means, matrix->columns));
    TRY(ALLOC(&corpus->arena, corpus->deviations, matrix->columns));
    for (size_t row = 0; row < features->rows; row++)
        for (size_t column = 0; column < matrix->columns; column++) {
            double value = matrix_row(matrix, row)[column];
            corpus->means[column] += value;
            corpus->deviations[column] += value * value;
        }
    for (size_t column = 0; column < matrix->columns; column++) {
        double mean = corpus->means[column] /= (double)features->rows;
        corpus->deviations[column] =
            sqrt(fmax(0, corpus->deviations[column] / (double)features->rows - mean * mean));
    }
    TRY(ALLOC(&corpus->arena, corpus->level_counts, features->category_count));
    for (size_t i = 0; i < features->category_count; i++) {
        const Column *category = &features->categories[i];
        TRY(ALLOC(&corpus->arena, corpus->level_counts[i], category->level_count));
        for (size_t row = 0; row < features->rows; row++)
            if (category->codes[row] >= 0)
                corpus->level_counts[i][category->codes[row]]++;
    }
    return STATUS_OK;
}

/* How a cluster stands out in one field. */
typedef struct {
    double gap;
    double mean;   /* of a number's entries */
    bool shared;   /* all the members have that number */
    int32_t level; /* of a category */
} Trait;

static void measure_numbers(const CorpusProfile *corpus, const ClusterProfile *profile, Trait *traits) {
    const Matrix *matrix = &corpus->features->matrix;
    for (size_t place = 0; place < profile->size; place++)
        for (size_t column = 0; column < matrix->columns; column++)
            traits[column].mean += matrix_row(matrix, profile->rows[place])[column];
    for (size_t column = 0; column < matrix->columns; column++) {
        double gap = (traits[column].mean /= (double)profile->size) - corpus->means[column];
        traits[column].gap = corpus->deviations[column] > 0 ? gap / corpus->deviations[column] : 0;
    }
}

static double value_of(const Features *features, size_t column, double entry) {
    return features->column_origins[column] + features->column_scales[column] * entry;
}

/* Like a level, a number that all the members have names them by how few others have it. */
static double measure_shared_number(const Features *features, const ClusterProfile *profile, size_t column) {
    const Matrix *matrix = &features->matrix;
    float entry = matrix_row(matrix, profile->rows[0])[column];
    size_t alike = 1, compared = min_size(features->rows, ROWS_COMPARED), holders = 0;
    while (alike < profile->size && matrix_row(matrix, profile->rows[alike])[column] == entry)
        alike++;
    if (alike < max_size(profile->size, FEWEST_ALIKE))
        return 0;
    for (size_t i = 0; i < compared; i++)
        holders += matrix_row(matrix, i * features->rows / compared)[column] == entry;
    return SHARE_WORTH * (1 - (double)holders / (double)compared);
}

/* Only a level that most members have can name them, and a majority vote finds it without a table. */
static double measure_category(const CorpusProfile *corpus, const ClusterProfile *profile, size_t category,
                               int32_t *level) {
    const int32_t *codes = corpus->features->categories[category].codes;
    size_t votes = 0, holders = 0;
    for (size_t place = 0; place < profile->size; place++) {
        *level = votes ? *level : codes[profile->rows[place]];
        votes = codes[profile->rows[place]] == *level ? votes + 1 : votes - 1;
    }
    for (size_t place = 0; place < profile->size; place++)
        holders += codes[profile->rows[place]] == *level;
    if (*level < 0 || 2 * holders <= profile->size)
        return 0;
    double everyone = corpus->level_counts[category][*level] / (double)corpus->features->rows;
    return SHARE_WORTH * fmax(0, (double)holders / (double)profile->size - everyone);
}

/* Entries are floats, whose last digits are noise beside the column's spread. */
static void print_number(const CorpusProfile *corpus, size_t column, double entry, int digits,
                         Buffer *label) {
    double spread = fmax(FLT_MIN, fabs(corpus->features->column_scales[column]) * corpus->deviations[column]);
    double unit = pow(10, floor(log10(spread)) - digits);
    buffer_printf(label, "%.12g", round(value_of(corpus->features, column, entry) / unit) * unit + 0.0);
}

static void name_field(const CorpusProfile *corpus, size_t field, Trait trait, bool in_figures,
                       Buffer *label) {
    const Features *features = corpus->features;
    if (label->length)
        buffer_append_str(label, STR(LABEL_JOINT));
    if (field >= features->matrix.columns) {
        const Column *category = &features->categories[field - features->matrix.columns];
        char value[64];
        str_copy_valid(value, sizeof value, category->levels[trait.level]);
        buffer_printf(label, "%s: %s", category->name, value);
    } else if (trait.shared || in_figures) {
        buffer_append_str(label, features->column_names[field]);
        buffer_append_str(label, trait.shared ? STR(" ") : STR(" about "));
        print_number(corpus, field, trait.mean, trait.shared ? SHARED_DIGITS : MEAN_DIGITS, label);
    } else {
        buffer_printf(label, "%s%s ", fabs(trait.gap) >= EXTREME ? "very " : "",
                      trait.gap > 0 ? "high" : "low");
        buffer_append_str(label, features->column_names[field]);
    }
}

/* The former label goes first, since it is still true. */
static Status add_candidate(const CorpusProfile *corpus, ClusterProfile *profile, Str text) {
    size_t place = profile->candidate_count++;
    LabelCandidate *candidates = profile->candidates;
    bool former = str_equal(text, former_label(corpus, profile));
    if (former) {
        memmove(candidates + 1, candidates, place * sizeof *candidates);
        place = 0;
    }
    candidates[place] = (LabelCandidate){.merit = former};
    return str_copy(&profile->arena, text, &candidates[place].text);
}

/* Ever more fields in words, and then the same in figures, for clusters that words do not tell apart. */
Status field_labels_propose(const CorpusProfile *corpus, ClusterProfile *profile) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(buffer_free) Buffer label = {0};
    const Features *features = corpus->features;
    size_t columns = features->matrix.columns, fields = columns + features->category_count, notable = 0;
    Trait *traits;
    float *sizes;
    uint32_t *order;
    TRY(ALLOC(&scratch, traits, fields));
    TRY(ALLOC(&scratch, sizes, fields));
    TRY(ALLOC(&scratch, order, fields));
    measure_numbers(corpus, profile, traits);
    for (size_t field = 0; field < fields; field++) {
        Trait *trait = &traits[field];
        double rarity = field < columns ? measure_shared_number(features, profile, field)
                                        : measure_category(corpus, profile, field - columns, &trait->level);
        trait->shared = rarity > 0;
        sizes[field] = (float)fmax(fabs(trait->gap), rarity);
        notable += sizes[field] >= NOTABLE;
    }
    TRY(sort_descending(sizes, fields, order));
    if (!notable)
        return add_candidate(corpus, profile, STR("near average"));
    for (size_t in_figures = 0; in_figures < 2; in_figures++, label.length = 0)
        for (size_t rank = 0; rank < min_size(notable, MOST_FIELDS); rank++) {
            name_field(corpus, order[rank], traits[order[rank]], in_figures, &label);
            TRY(buffer_status(&label));
            if (rank + 1 >= min_size(notable, FEWEST_FIELDS))
                TRY(add_candidate(corpus, profile, buffer_str(&label)));
        }
    return STATUS_OK;
}
