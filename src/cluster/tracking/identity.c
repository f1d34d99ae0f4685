/* Says which group is which known theme. Pairs are made from the most shared rows down, where those are at
 * least half of what one of the two has. */
#include "tracking_steps.h"

#include "kindred/base/sort.h"

/* The least likeness of a theme to the one that takes over its past. */
static const float RELATED = 0.2F;

typedef struct {
    const Partition *partition;
    size_t known, groups;
    uint32_t *overlaps;       /* [known][groups] */
    uint32_t *had;            /* [known]: rows */
    uint32_t *has, *inherits; /* [groups]: rows, and those that had a theme */
    int32_t *themes;          /* [groups] */
    bool *matched;            /* [known] */
} Matching;

static uint32_t shared(const Matching *matching, int32_t theme, size_t group) {
    return theme < 0 ? 0 : matching->overlaps[(size_t)theme * matching->groups + group];
}

static Status pair_up(Arena *arena, Matching *matching) {
    size_t pairs = matching->known * matching->groups;
    float *counts;
    uint32_t *order;
    TRY(ALLOC(arena, counts, pairs));
    TRY(ALLOC(arena, order, pairs));
    for (size_t pair = 0; pair < pairs; pair++)
        counts[pair] = (float)matching->overlaps[pair];
    TRY(sort_descending(counts, pairs, order));
    for (size_t i = 0; i < pairs && matching->overlaps[order[i]]; i++) {
        size_t theme = order[i] / matching->groups, group = order[i] % matching->groups;
        uint32_t twice = 2 * matching->overlaps[order[i]];
        /* What is new does not take an id from the few rows of its kind that came early. */
        bool is_same = twice >= matching->had[theme] ||
                       (twice >= matching->inherits[group] && !matching->partition->groups[group].is_new);
        if (is_same && !matching->matched[theme] && matching->themes[group] < 0) {
            matching->matched[theme] = true;
            matching->themes[group] = (int32_t)theme;
        }
    }
    return STATUS_OK;
}

static Status describe_birth(const Matching *matching, size_t group, Fate *fate) {
    const Partition *partition = matching->partition;
    int32_t source = commonest(matching->overlaps + group, matching->known, matching->groups);
    uint32_t taken = shared(matching, source, group);
    /* Most of its rows are from one theme, which lives on and has lost over a quarter of its own to it. */
    bool is_split =
        2 * taken > matching->has[group] && 4 * taken > matching->had[source] && matching->matched[source];
    *fate = (Fate){FATE_LIVE, is_split ? source : CLUSTER_NONE, partition->groups[group].is_news};
    size_t fresh = 0;
    for (size_t row = 0; row < partition->rows; row++)
        fresh += partition->labels[row] == (int32_t)group && partition->roles[row] == ROLE_FRESH;
    if (fate->notable || (partition->input->proposed && 2 * fresh <= matching->has[group]))
        return STATUS_OK;
    SCOPED(arena_free) Arena scratch = {0};
    Profiles profiles;
    Burst burst;
    Kin kin;
    TRY(burst_test(partition, partition->labels, (int32_t)group, true, &burst, &fate->notable));
    if (!fate->notable)
        return STATUS_OK;
    TRY(profiles_create(&scratch, partition, partition->labels, partition->k, &profiles));
    TRY(burst_find_kin(partition, &profiles, partition->labels, group, burst, &kin));
    fate->notable = kin.nearness < BRANCH_NEARNESS;
    if (kin.nearness >= 1 && (size_t)matching->themes[kin.group] < matching->known)
        fate->related = matching->themes[kin.group];
    return STATUS_OK;
}

static Status describe_end(Arena *arena, const Matching *matching, Profiles *before, size_t theme,
                           Fate *fate) {
    const Partition *partition = matching->partition;
    int32_t group = commonest(matching->overlaps + theme * matching->groups, matching->groups, 1);
    float *likenesses;
    *fate = (Fate){FATE_FADED, CLUSTER_NONE};
    if (group < 0 || 2 * shared(matching, (int32_t)theme, (size_t)group) <= matching->had[theme])
        return STATUS_OK;
    if (!before->sizes)
        TRY(profiles_create(arena, partition, partition->previous, matching->known, before));
    TRY(profiles_compare(arena, before, theme, &likenesses));
    int32_t heir = matching->themes[group];
    /* The last rows of a theme may join any other, but its past does not go with them. */
    if ((size_t)heir < matching->known && likenesses[heir] < RELATED && !partition->input->proposed)
        return STATUS_OK;
    *fate = (Fate){FATE_MERGED, heir,
                   !partition->input->proposed && (size_t)heir < matching->known &&
                       likenesses[heir] >= GROWN_TOGETHER};
    return STATUS_OK;
}

static Status matching_create(Arena *arena, const Partition *partition, Matching *matching) {
    size_t known = partition->input->k, groups = partition->k;
    *matching = (Matching){partition, known, groups};
    TRY(count_overlaps(arena, partition, false, partition->previous, known, partition->labels, groups,
                       &matching->overlaps));
    TRY(ALLOC(arena, matching->had, known));
    TRY(ALLOC(arena, matching->matched, known));
    TRY(ALLOC(arena, matching->has, groups));
    TRY(ALLOC(arena, matching->inherits, groups));
    TRY(ALLOC(arena, matching->themes, groups));
    for (size_t row = 0; row < partition->rows; row++) {
        int32_t theme = partition->previous[row], group = partition->labels[row];
        if (theme >= 0)
            matching->had[theme]++;
        if (group >= 0) {
            matching->has[group]++;
            matching->inherits[group] += theme >= 0;
        }
    }
    for (size_t group = 0; group < groups; group++)
        matching->themes[group] = partition->groups[group].pinned ? (int32_t)group : CLUSTER_NONE;
    for (size_t theme = 0; theme < known; theme++)
        matching->matched[theme] =
            partition->input->known[theme].pinned || partition->input->known[theme].of_copies;
    return STATUS_OK;
}

Status match_themes(Partition *partition, Tracking *tracking) {
    SCOPED(arena_free) Arena scratch = {0};
    Matching matching;
    Profiles before = {0};
    TRY(matching_create(&scratch, partition, &matching));
    TRY(pair_up(&scratch, &matching));
    tracking->k = matching.known;
    for (size_t group = 0; group < matching.groups; group++)
        if (matching.themes[group] < 0 && matching.has[group]) {
            matching.themes[group] = (int32_t)tracking->k;
            TRY(describe_birth(&matching, group, &tracking->fates[tracking->k++]));
        }
    for (size_t theme = 0; theme < matching.known; theme++) {
        tracking->fates[theme] = (Fate){FATE_LIVE, CLUSTER_NONE};
        if (!matching.matched[theme])
            TRY(describe_end(&scratch, &matching, &before, theme, &tracking->fates[theme]));
    }
    for (size_t row = 0; row < partition->rows; row++)
        partition->labels[row] =
            partition->labels[row] < 0 ? CLUSTER_NONE : matching.themes[partition->labels[row]];
    return STATUS_OK;
}
