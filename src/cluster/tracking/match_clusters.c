/* Starts a refit from clusters that an algorithm has found. One takes the place of a known theme when each
 * holds more of the other's documents than any other does. Pinned themes keep their documents. */
#include "kindred/base/sort.h"
#include "tracking_steps.h"

/* Of values[0], values[stride] and so on; CLUSTER_NONE if all are 0. */
static int32_t commonest(const uint32_t *values, size_t count, size_t stride) {
    int32_t best = CLUSTER_NONE;
    for (size_t i = 0; i < count; i++)
        if (values[i * stride] > (best < 0 ? 0 : values[(size_t)best * stride]))
            best = (int32_t)i;
    return best;
}

/* `overlaps` is [known themes][clusters]. */
static Status place_cluster(ThemeState *state, const Grouping *clusters, const uint32_t *overlaps,
                            size_t cluster, int32_t *theme) {
    const TrackingInput *input = state->input;
    size_t found = clusters->count, size = group_size(clusters, cluster), onset;
    int32_t source = commonest(overlaps + cluster, input->k, found);
    if (source >= 0 && commonest(overlaps + (size_t)source * found, found, 1) == (int32_t)cluster) {
        *theme = source;
        return STATUS_OK;
    }
    if (source >= 0 && 2 * (size_t)overlaps[(size_t)source * found + cluster] <= size)
        source = CLUSTER_NONE;
    TRY(find_change_point(input->features, clusters->members + clusters->starts[cluster], size, &onset));
    size_t fresh = 0;
    for (size_t i = 0; i < size; i++)
        fresh += input->roles[clusters->members[clusters->starts[cluster] + i]] == ROLE_FRESH;
    bool is_news = onset && (!input->reshaping || 2 * fresh > size);
    *theme = (int32_t)state->tracks.k++;
    state->fates[*theme] = (Fate){FATE_LIVE, source, is_news || !input->young};
    return STATUS_OK;
}

Status match_proposed_clusters(ThemeState *state) {
    SCOPED(arena_free) Arena scratch = {0};
    const TrackingInput *input = state->input;
    const int32_t *labels = input->proposed->assignments.labels;
    size_t rows = state->points.rows, found = input->proposed->k;
    Grouping clusters;
    uint32_t *overlaps;
    int32_t *themes;
    TRY(group_by_label(&scratch, labels, rows, found, &clusters));
    TRY(ALLOC(&scratch, overlaps, input->k * found));
    TRY(ALLOC(&scratch, themes, found));
    for (size_t row = 0; row < rows; row++)
        if (state->members[row] >= 0 && labels[row] >= 0)
            overlaps[(size_t)state->members[row] * found + (size_t)labels[row]]++;
    for (size_t cluster = 0; cluster < found; cluster++)
        TRY(place_cluster(state, &clusters, overlaps, cluster, &themes[cluster]));
    for (size_t theme = 0; theme < input->k; theme++) {
        int32_t cluster = commonest(overlaps + theme * found, found, 1);
        if (cluster >= 0 && themes[cluster] != (int32_t)theme && !input->pinned[theme])
            state->fates[theme] = (Fate){FATE_MERGED, themes[cluster], !input->young};
    }
    for (size_t row = 0; row < rows; row++)
        if (state->members[row] < 0 || !input->pinned[state->members[row]])
            state->members[row] = state->settled[row] = labels[row] < 0 ? CLUSTER_NONE : themes[labels[row]];
    return STATUS_OK;
}
