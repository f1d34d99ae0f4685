/* Labels from fields: the ways in which a cluster's members differ most from everyone. */
#include "describing.h"

#include "kindred/base/numbers.h"

#include <math.h>

enum { FEWEST_TRAITS = 2, MOST_TRAITS = 4 };

/* In standard deviations. */
static const double NOTABLE = 0.25, EXTREME = 1.5;

/* What a gain of share from none to all is worth in them. */
static const double SHARE_WORTH = 2;

Status traits_survey(Describing *describing) {
    const Features *features = describing->features;
    const Matrix *matrix = &features->matrix;
    TRY(ALLOC(&describing->arena, describing->means, matrix->columns));
    TRY(ALLOC(&describing->arena, describing->deviations, matrix->columns));
    for (size_t row = 0; row < features->rows; row++)
        for (size_t column = 0; column < matrix->columns; column++) {
            double value = matrix_row(matrix, row)[column];
            describing->means[column] += value;
            describing->deviations[column] += value * value;
        }
    for (size_t column = 0; column < matrix->columns; column++) {
        double mean = describing->means[column] /= (double)features->rows;
        describing->deviations[column] =
            sqrt(fmax(0, describing->deviations[column] / (double)features->rows - mean * mean));
    }
    TRY(ALLOC(&describing->arena, describing->level_counts, features->category_count));
    for (size_t i = 0; i < features->category_count; i++) {
        const Column *category = &features->categories[i];
        TRY(ALLOC(&describing->arena, describing->level_counts[i], category->level_count));
        for (size_t row = 0; row < features->rows; row++)
            if (category->codes[row] >= 0)
                describing->level_counts[i][category->codes[row]]++;
    }
    return STATUS_OK;
}

static void measure_numbers(const Describing *describing, const Portrait *portrait, double *gaps) {
    const Matrix *matrix = &describing->features->matrix;
    for (size_t place = 0; place < portrait->size; place++)
        for (size_t column = 0; column < matrix->columns; column++)
            gaps[column] += matrix_row(matrix, portrait->rows[place])[column];
    for (size_t column = 0; column < matrix->columns; column++) {
        double gap = gaps[column] / (double)portrait->size - describing->means[column];
        gaps[column] = describing->deviations[column] > 0 ? gap / describing->deviations[column] : 0;
    }
}

/* Only a level that most members have can name them, and a majority vote finds it without a table. */
static double measure_category(const Describing *describing, const Portrait *portrait, size_t category,
                               int32_t *level) {
    const int32_t *codes = describing->features->categories[category].codes;
    size_t votes = 0, holders = 0;
    for (size_t place = 0; place < portrait->size; place++) {
        *level = votes ? *level : codes[portrait->rows[place]];
        votes = codes[portrait->rows[place]] == *level ? votes + 1 : votes - 1;
    }
    for (size_t place = 0; place < portrait->size; place++)
        holders += codes[portrait->rows[place]] == *level;
    if (*level < 0 || 2 * holders <= portrait->size)
        return 0;
    double everyone = describing->level_counts[category][*level] / (double)describing->features->rows;
    return SHARE_WORTH * fmax(0, (double)holders / (double)portrait->size - everyone);
}

static void name_trait(const Features *features, size_t trait, double gap, int32_t level, Buffer *label) {
    if (label->length)
        buffer_append_str(label, STR(", "));
    if (trait < features->matrix.columns) {
        buffer_printf(label, "%s%s ", fabs(gap) >= EXTREME ? "very " : "", gap > 0 ? "high" : "low");
        buffer_append_str(label, features->column_names[trait]);
        return;
    }
    const Column *category = &features->categories[trait - features->matrix.columns];
    char value[64];
    str_copy_valid(value, sizeof value, category->levels[level]);
    buffer_printf(label, "%s: %s", category->name, value);
}

Status traits_propose(const Describing *describing, Portrait *portrait) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(buffer_free) Buffer label = {0};
    const Features *features = describing->features;
    size_t columns = features->matrix.columns, traits = columns + features->category_count, notable = 0;
    double *gaps;
    float *sizes;
    int32_t *levels;
    uint32_t *order;
    TRY(ALLOC(&scratch, gaps, traits));
    TRY(ALLOC(&scratch, sizes, traits));
    TRY(ALLOC(&scratch, levels, traits));
    TRY(ALLOC(&scratch, order, traits));
    measure_numbers(describing, portrait, gaps);
    for (size_t trait = 0; trait < traits; trait++) {
        if (trait >= columns)
            gaps[trait] = measure_category(describing, portrait, trait - columns, &levels[trait]);
        sizes[trait] = (float)fabs(gaps[trait]);
        notable += sizes[trait] >= NOTABLE;
    }
    TRY(sort_descending(sizes, traits, order));
    if (!notable)
        portrait->candidates[portrait->candidate_count++] = (LabelCandidate){STR("near average"), 1};
    for (size_t rank = 0; rank < min_size(notable, MOST_TRAITS); rank++) {
        name_trait(features, order[rank], gaps[order[rank]], levels[order[rank]], &label);
        TRY(buffer_status(&label));
        if (rank + 1 < min_size(notable, FEWEST_TRAITS))
            continue;
        LabelCandidate *candidate = &portrait->candidates[portrait->candidate_count++];
        candidate->merit = 1 / (double)portrait->candidate_count;
        TRY(str_copy(&portrait->arena, buffer_str(&label), &candidate->text));
    }
    return STATUS_OK;
}
