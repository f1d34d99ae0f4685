/* The figures of a clustering, in the space that was clustered. */
#include "clustering_steps.h"

#include "kindred/base/sort.h"
#include "kindred/linalg/vector.h"
#include "kindred/metrics/information_criteria.h"
#include "kindred/metrics/sums_of_squares.h"

#include <math.h>

static void fill(double *figure, double value) {
    if (isnan(*figure))
        *figure = value;
}

static Status measure_scatter(const Run *run, Arena *arena, const Matrix *space, const int32_t *labels,
                              Clustering *clustering) {
    Fit *fit = &clustering->fit;
    Scatter scatter;
    TRY(scatter_measure(run, arena, space, labels, fit->k, &scatter));
    /* Float distances overflow long before these sums, in double, do. */
    if (!(scatter.within_ss / (1 - fmin(scatter.between_ss_ratio, 0.999)) < 1e36))
        return FAIL_FIELD(
            STATUS_INVALID, "values_too_large", "features.standardize",
            "The values are too large to take distances between. Set `features.standardize`, or "
            "scale them down.");
    clustering->centers = scatter.means;
    size_t assigned = 0;
    double within = 0;
    for (size_t cluster = 0; cluster < fit->k; cluster++) {
        assigned += clustering->sizes[cluster];
        if (scatter.sizes[cluster] > 0)
            within += clustering->cluster_within_ss[cluster] =
                scatter.cluster_ss[cluster] * ((double)clustering->sizes[cluster] / scatter.sizes[cluster]);
    }
    if (2 * scatter.rows < assigned)
        run_warn(run, "Sums of squares are estimated from the sample of %zu documents that was clustered.",
                 scatter.rows);
    if (isnan(scatter.between_ss_ratio))
        run_warn(run, "`between_ss_ratio` is undefined, because all the documents have the same features.");
    double parameters = (double)(fit->k * space->columns);
    fill(&fit->figures.within_ss, within);
    fill(&fit->figures.between_ss_ratio, scatter.between_ss_ratio);
    fill(&fit->figures.bic, criterion_bic(within, parameters, assigned));
    fill(&fit->figures.aicc, criterion_aicc(within, parameters, assigned));
    return STATUS_OK;
}

static Status measure_silhouettes(const Run *run, Arena *arena, const Matrix *space, const int32_t *labels,
                                  size_t sample, Clustering *clustering) {
    SCOPED(arena_free) Arena scratch = {0};
    Fit *fit = &clustering->fit;
    Silhouettes *silhouettes = &clustering->silhouettes;
    TRY(silhouettes_measure(run, arena, space, labels, fit->k, sample, silhouettes));
    if (silhouettes->count == 0)
        run_warn(run, "The silhouette is undefined, because %s.",
                 fit->k < 2 ? "there is only one cluster" : "its sample holds fewer than two clusters");
    fill(&fit->figures.silhouette, silhouettes->mean);
    double *sums, *counts;
    TRY(ALLOC(&scratch, sums, fit->k));
    TRY(ALLOC(&scratch, counts, fit->k));
    for (size_t i = 0; i < silhouettes->count; i++) {
        sums[labels[silhouettes->rows[i]]] += silhouettes->values[i];
        counts[labels[silhouettes->rows[i]]]++;
        if (fit->space_rows)
            silhouettes->rows[i] = fit->space_rows[silhouettes->rows[i]];
    }
    for (size_t cluster = 0; cluster < fit->k; cluster++)
        if (counts[cluster] > 0)
            clustering->cluster_silhouettes[cluster] = sums[cluster] / counts[cluster];
        else if (silhouettes->count > 0 && clustering->sizes[cluster])
            run_warn(run, "Some small clusters have no silhouette, because the sample missed them. Raise "
                          "`silhouette_sample` to include them.");
    return STATUS_OK;
}

static Status measure_field_centers(const Run *run, Arena *arena, const Features *features,
                                    const Matrix *space, Clustering *clustering) {
    SCOPED(arena_free) Arena scratch = {0};
    const Fit *fit = &clustering->fit;
    Scatter scatter = {.means = clustering->centers};
    if (space->values != features->matrix.values)
        TRY(scatter_measure(run, &scratch, &features->matrix, fit->assignments.labels, fit->k, &scatter));
    size_t columns = features->matrix.columns;
    TRY(ALLOC(arena, clustering->field_centers, fit->k * columns));
    for (size_t i = 0; i < fit->k * columns; i++)
        clustering->field_centers[i] = features->column_origins[i % columns] +
                                       features->column_scales[i % columns] * scatter.means.values[i];
    return STATUS_OK;
}

Status clustering_measure(const Run *run, Arena *arena, const Features *features, bool angular,
                          size_t silhouette_sample, Clustering *clustering) {
    SCOPED(arena_free) Arena scratch = {0};
    const Fit *fit = &clustering->fit;
    TRY(ALLOC(arena, clustering->cluster_within_ss, fit->k));
    TRY(ALLOC(arena, clustering->cluster_silhouettes, fit->k));
    for (size_t cluster = 0; cluster < fit->k; cluster++)
        clustering->cluster_within_ss[cluster] = clustering->cluster_silhouettes[cluster] = NAN;
    clustering->silhouettes.mean = NAN;
    Matrix given = fit->space.columns ? fit->space : features->matrix, space = given;
    if (fit->k == 0 || space.columns == 0) {
        run_warn(run, "Sums of squares and silhouettes are undefined, because %s.",
                 fit->k == 0 ? "no document is in a cluster" : "no feature is numeric");
        return STATUS_OK;
    }
    if (angular)
        TRY(matrix_unit_rows(run, &scratch, &given, &space));
    int32_t *labels = fit->assignments.labels;
    if (fit->space_rows) {
        TRY(ALLOC(&scratch, labels, space.rows));
        for (size_t i = 0; i < space.rows; i++)
            labels[i] = fit->assignments.labels[fit->space_rows[i]];
    }
    TRY(measure_scatter(run, arena, &space, labels, clustering));
    if (features->column_origins)
        TRY(measure_field_centers(run, arena, features, &space, clustering));
    return silhouette_sample ? measure_silhouettes(run, arena, &space, labels, silhouette_sample, clustering)
                             : STATUS_OK;
}

/* Of values[order[members[...]]], which run from greatest to least. */
static float quantile(const float *values, const uint32_t *order, const uint32_t *members, size_t count,
                      float share) {
    float place = (1 - share) * (float)(count - 1);
    size_t before = (size_t)place, after = before + 1 < count ? before + 1 : before;
    float first = values[order[members[before]]], second = values[order[members[after]]];
    return first + (place - (float)before) * (second - first);
}

Status clustering_trial(Arena *arena, const Clustering *clustering, size_t k, Trial *trial) {
    SCOPED(arena_free) Arena scratch = {0};
    const Fit *fit = &clustering->fit;
    const Silhouettes *silhouettes = &clustering->silhouettes;
    *trial = (Trial){k, fit->figures, fit->k};
    TRY(COPY(arena, trial->sizes, clustering->sizes, fit->k));
    if (silhouettes->count == 0)
        return STATUS_OK;
    uint32_t *order;
    int32_t *labels;
    Grouping groups;
    TRY(ALLOC(&scratch, order, silhouettes->count));
    TRY(ALLOC(&scratch, labels, silhouettes->count));
    TRY(sort_descending(silhouettes->values, silhouettes->count, order));
    for (size_t i = 0; i < silhouettes->count; i++)
        labels[i] = fit->assignments.labels[silhouettes->rows[order[i]]];
    TRY(group_by_label(&scratch, labels, silhouettes->count, fit->k, &groups));
    TRY(ALLOC(arena, trial->silhouettes, fit->k * SILHOUETTE_PROFILE_SIZE));
    for (size_t cluster = 0; cluster < fit->k; cluster++) {
        float *profile = trial->silhouettes + cluster * SILHOUETTE_PROFILE_SIZE;
        size_t size = group_size(&groups, cluster);
        profile[0] = (float)clustering->cluster_silhouettes[cluster];
        for (size_t quarter = 0; quarter <= 4; quarter++)
            profile[1 + quarter] =
                size ? quantile(silhouettes->values, order, groups.members + groups.starts[cluster], size,
                                (float)quarter / 4)
                     : NAN;
    }
    return STATUS_OK;
}
