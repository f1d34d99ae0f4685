/* K-means: the least sum of squared Euclidean distances from rows to their clusters' means. The method, and
 * where it leaves Lloyd's, is in ../kmeans/. */
#include "kindred/cluster/kmeans.h"

static Status fit_kmeans(const Run *run, Arena *arena, const FitInput *input, Fit *fit) {
    const Matrix *matrix = &input->features->matrix;
    Kmeans kmeans;
    TRY(kmeans_fit(run, arena, matrix, input->k, false, input->params, &kmeans));
    return centroids_from_kmeans(arena, &kmeans, matrix->rows, false, fit);
}

const Algorithm algorithm_kmeans = {
    .name = "kmeans",
    .summary = "Round clusters about k means, by Euclidean distance.",
    .sources = EVERY_SOURCE,
    .k_mode = K_GIVEN,
    .criteria = GEOMETRIC_CRITERIA,
    .default_criterion = CRITERION_SILHOUETTE,
    .params = kmeans_options,
    .params_size = sizeof(KmeansParams),
    .settle = kmeans_fill_defaults,
    .memory = kmeans_memory,
    .fit = fit_kmeans,
    .predict = centroids_predict,
};
