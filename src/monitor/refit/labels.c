/* The labels that users know take part in a refit's description, which keeps each while it is nearly as good
 * as the best. */
#include "refit.h"

Status refit_offer_labels(Refit *refit) {
    Str *labels;
    TRY(ALLOC(refit->job->arena, labels, refit->build.clustering.fit.k));
    for (size_t fitted = 0; fitted < refit->build.clustering.fit.k; fitted++)
        if ((size_t)refit->cluster_ids[fitted] < refit->cluster_count)
            labels[fitted] = label_str(&refit->clusters[refit->cluster_ids[fitted]].own_label);
    refit->build.former_labels = labels;
    return STATUS_OK;
}

Status refit_relabel(const Refit *refit, MonitorCluster *clusters) {
    SCOPED(arena_free) Arena scratch = {0};
    Description description;
    TRY(description_load(&scratch, &refit->build.bundle, &description));
    for (size_t fitted = 0; fitted < description.k; fitted++) {
        const ClusterDescription *cluster = &description.clusters[fitted];
        /* Without terms, a model's label is only its number there. */
        clusters[refit->cluster_ids[fitted]].own_label =
            cluster->term_count ? label_from(cluster->label) : (Label){0};
    }
    return STATUS_OK;
}
