/* Spherical k-means (Dhillon and Modha 2001): the greatest sum of cosines between rows and their clusters'
 * directions. Rows move one at a time, by the exact change in that sum, because batch updates stall on sparse
 * text. The method is in ../kmeans/. */
#include "kindred/cluster/kmeans.h"
#include "kindred/linalg/vector.h"

static Status fit_spherical(const Run *run, Arena *arena, const FitInput *input, Fit *fit) {
    if (input->features->matrix.shift)
        run_warn(run,
                 "Centring would make the sparse matrix dense, so angles were measured between rows that "
                 "are scaled but not centred.");
    Kmeans kmeans;
    TRY(matrix_unit_rows(run, arena, &input->features->matrix, &fit->space));
    TRY(kmeans_fit(run, arena, &fit->space, input->k, true, input->params, &kmeans));
    return centroids_from_kmeans(arena, &kmeans, fit->space.rows, true, fit);
}

static size_t memory(const void *params, const Shape *shape) {
    return kmeans_memory(params, shape) + shape->stored * sizeof(float);
}

const Algorithm algorithm_spherical_kmeans = {
    .name = "spherical_kmeans",
    .summary = "K-means by cosine similarity, for text and embeddings.",
    .sources = EVERY_SOURCE,
    .angular = true,
    .k_mode = K_GIVEN,
    .criteria = GEOMETRIC_CRITERIA,
    .default_criterion = CRITERION_SILHOUETTE,
    .params = kmeans_options,
    .params_size = sizeof(KmeansParams),
    .settle = kmeans_fill_defaults,
    .memory = memory,
    .fit = fit_spherical,
    .predict = centroids_predict,
};
