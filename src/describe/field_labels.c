/* Labels from fields: the ways in which a cluster's members differ most from everyone. */
#include "description_steps.h"

#include "kindred/base/numbers.h"

#include <math.h>

enum { FEWEST_FIELDS = 2, MOST_FIELDS = 4 };

/* In standard deviations. */
static const double NOTABLE = 0.25, EXTREME = 1.5;

/* What a gain of share from none to all is worth in them. */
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

static void measure_numbers(const CorpusProfile *corpus, const ClusterProfile *profile, double *gaps) {
    const Matrix *matrix = &corpus->features->matrix;
    for (size_t place = 0; place < profile->size; place++)
        for (size_t column = 0; column < matrix->columns; column++)
            gaps[column] += matrix_row(matrix, profile->rows[place])[column];
    for (size_t column = 0; column < matrix->columns; column++) {
        double gap = gaps[column] / (double)profile->size - corpus->means[column];
        gaps[column] = corpus->deviations[column] > 0 ? gap / corpus->deviations[column] : 0;
    }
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

static void name_field(const Features *features, size_t field, double gap, int32_t level, Buffer *label) {
    if (label->length)
        buffer_append_str(label, STR(", "));
    if (field < features->matrix.columns) {
        buffer_printf(label, "%s%s ", fabs(gap) >= EXTREME ? "very " : "", gap > 0 ? "high" : "low");
        buffer_append_str(label, features->column_names[field]);
        return;
    }
    const Column *category = &features->categories[field - features->matrix.columns];
    char value[64];
    str_copy_valid(value, sizeof value, category->levels[level]);
    buffer_printf(label, "%s: %s", category->name, value);
}

Status field_labels_propose(const CorpusProfile *corpus, ClusterProfile *profile) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(buffer_free) Buffer label = {0};
    const Features *features = corpus->features;
    size_t columns = features->matrix.columns, fields = columns + features->category_count, notable = 0;
    double *gaps;
    float *sizes;
    int32_t *levels;
    uint32_t *order;
    TRY(ALLOC(&scratch, gaps, fields));
    TRY(ALLOC(&scratch, sizes, fields));
    TRY(ALLOC(&scratch, levels, fields));
    TRY(ALLOC(&scratch, order, fields));
    measure_numbers(corpus, profile, gaps);
    for (size_t field = 0; field < fields; field++) {
        if (field >= columns)
            gaps[field] = measure_category(corpus, profile, field - columns, &levels[field]);
        sizes[field] = (float)fabs(gaps[field]);
        notable += sizes[field] >= NOTABLE;
    }
    TRY(sort_descending(sizes, fields, order));
    if (!notable)
        profile->candidates[profile->candidate_count++] = (LabelCandidate){STR("near average"), 1};
    for (size_t rank = 0; rank < min_size(notable, MOST_FIELDS); rank++) {
        name_field(features, order[rank], gaps[order[rank]], levels[order[rank]], &label);
        TRY(buffer_status(&label));
        if (rank + 1 < min_size(notable, FEWEST_FIELDS))
            continue;
        LabelCandidate *candidate = &profile->candidates[profile->candidate_count++];
        candidate->merit = 1 / (double)profile->candidate_count;
        TRY(str_copy(&profile->arena, buffer_str(&label), &candidate->text));
    }
    return STATUS_OK;
}
