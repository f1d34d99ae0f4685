/* Starts a refit from clusters that an algorithm has found. One takes the place of a known theme when each
 * holds more of the other's documents than any other does. Pinned themes keep their documents. */
#include "tracker.h"

/* Of values[0], values[stride] and so on; CLUSTER_NONE if all are 0. */
static int32_t commonest(const uint32_t *values, size_t count, size_t stride) {
    int32_t best = CLUSTER_NONE;
    for (size_t i = 0; i < count; i++)
        if (values[i * stride] > (best < 0 ? 0 : values[(size_t)best * stride]))
            best = (int32_t)i;
    return best;
}

Status tracker_inherit(Tracker *tracker) {
    SCOPED(arena_free) Arena scratch = {0};
    const TrackingInput *input = tracker->input;
    const int32_t *labels = input->proposed->assignments.labels;
    size_t known = input->k, found = input->proposed->k;
    uint32_t *overlaps;
    int32_t *themes;
    TRY(ALLOC(&scratch, overlaps, known * found));
    TRY(ALLOC(&scratch, themes, found));
    for (size_t row = 0; row < tracker->points.rows; row++)
        if (tracker->members[row] >= 0 && labels[row] >= 0)
            overlaps[(size_t)tracker->members[row] * found + (size_t)labels[row]]++;
    for (size_t cluster = 0; cluster < found; cluster++) {
        int32_t theme = commonest(overlaps + cluster, known, found);
        bool mutual = theme >= 0 && commonest(overlaps + (size_t)theme * found, found, 1) == (int32_t)cluster;
        themes[cluster] = mutual ? theme : (int32_t)tracker->tracks.k++;
        if (!mutual)
            tracker->fates[themes[cluster]] = (Fate){FATE_LIVE, CLUSTER_NONE, true};
    }
    for (size_t cluster = 0; cluster < found; cluster++)
        if ((size_t)themes[cluster] >= known)
            tracker->fates[themes[cluster]].related = commonest(overlaps + cluster, known, found);
    for (size_t theme = 0; theme < known; theme++) {
        int32_t cluster = commonest(overlaps + theme * found, found, 1);
        if (cluster >= 0 && themes[cluster] != (int32_t)theme && !input->pinned[theme])
            tracker->fates[theme] = (Fate){FATE_MERGED, themes[cluster], true};
    }
    for (size_t row = 0; row < tracker->points.rows; row++)
        if (tracker->members[row] < 0 || !input->pinned[tracker->members[row]])
            tracker->members[row] = tracker->settled[row] =
                labels[row] < 0 ? CLUSTER_NONE : themes[labels[row]];
    return STATUS_OK;
}
