/* Protects the groups that k-means would lose: events, small themes and the ones that users have edited. */
#include "reshape.h"

static Status find_lasting(const Partition *partition, const Profiles *profiles, const int32_t *labels,
                           size_t group, bool *lasting) {
    Burst burst;
    Kin kin;
    size_t live = 0, size = profiles->sizes[group];
    for (size_t row = 0; row < partition->rows; row++)
        live += labels[row] == (int32_t)group && is_live(partition, row);
    /* One that is running out is left to fade. */
    if ((*lasting |= partition->groups[group].is_news || (live < TRACKING_LEAST_LIVE && live < size)))
        return STATUS_OK;
    TRY(burst_test(partition, labels, (int32_t)group, false, &burst, lasting));
    /* Once it is over, with a tenth of the window since, there is nothing to gain by redrawing it. */
    if (!*lasting || 10 * (size_t)burst.end <= 9 * partition->live)
        return STATUS_OK;
    TRY(burst_find_kin(partition, profiles, labels, group, burst, &kin));
    *lasting = kin.nearness < BRANCH_NEARNESS;
    return STATUS_OK;
}

/* A held group takes the rows that fit it, and lets go of those that do not. */
Status hold_groups(Partition *partition, FreshFit *fresh) {
    SCOPED(arena_free) Arena scratch = {0};
    Profiles profiles;
    int32_t *nearest, *labels;
    float *fits;
    bool *shown;
    TRY(ALLOC(&scratch, nearest, partition->rows));
    TRY(ALLOC(&scratch, fits, partition->rows));
    TRY(ALLOC(&scratch, shown, partition->k));
    TRY(COPY(&scratch, labels, partition->labels, partition->rows));
    TRY(profiles_create(&scratch, partition, partition->labels, partition->k, &profiles));
    TRY(profiles_find_nearest(partition->run, &profiles, nearest, fits));
    for (size_t row = 0; row < partition->rows; row++) {
        if (nearest[row] >= 0 && !profiles_admit(&profiles, (size_t)nearest[row], fits[row]))
            nearest[row] = CLUSTER_NONE;
        labels[row] = labels[row] < 0 ? nearest[row] : labels[row];
    }
    for (size_t group = 0; group < partition->k; group++)
        TRY(find_lasting(partition, &profiles, labels, group, &partition->groups[group].lasting));
    TRY(fresh_fit_offer(fresh, partition, labels, shown));
    for (size_t group = 0; group < partition->k; group++)
        partition->groups[group].held = !shown[group] && is_kept_whole(&partition->groups[group]);
    for (size_t row = 0; row < partition->rows; row++) {
        int32_t *label = &partition->labels[row];
        if (is_fixed(partition, row) || !is_live(partition, row))
            continue;
        if (nearest[row] >= 0 && partition->groups[nearest[row]].held &&
            (*label < 0 || partition->groups[*label].held))
            *label = nearest[row];
        else if (*label >= 0 && partition->groups[*label].held)
            *label = CLUSTER_NONE;
    }
    return STATUS_OK;
}
