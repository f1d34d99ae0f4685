/* What the steps of a refit share. */
#pragma once

#include "../themes/guided.h"
#include "../themes/incremental_kmeans.h"
#include "corrections.h"
#include "kindred/cluster/tracking.h"

#include <stdlib.h>

/* The likeness at which two themes have become one. */
static const float GROWN_TOGETHER = 0.8F;

/* A theme before it has an identity. */
typedef struct {
    bool pinned;
    bool is_new;  /* this refit found it, as a burst of documents or as a pile of unassigned ones */
    bool is_news; /* as a burst */
    bool lasting; /* it is an event or a small theme, and so is not merged away */
    bool held;    /* too small for the embedding to show, so k-means leaves it alone */
} Group;

/* The sample of a refit, in groups. The first groups start as the known themes. */
typedef struct {
    const Run *run;
    const TrackingInput *input;
    ThemeData data;
    ThemeSpace space;
    RowList repeats;

    /* By row of the sample. */
    size_t rows, live; /* the live ones are in the window */
    Matrix points;     /* weighted terms, then the vector: finer than the embedding, which blurs a few rows */
    uint8_t *roles;
    uint32_t *ranks;   /* in time, among the live */
    int32_t *previous; /* its known theme */
    int32_t *labels;   /* its group */

    size_t k, capacity;
    Group *groups; /* [capacity] */
} Partition;

static inline bool is_live(const Partition *partition, size_t row) {
    return partition->roles[row] != ROLE_ANCHOR;
}

static inline bool is_fixed(const Partition *partition, size_t row) {
    return partition->previous[row] >= 0 && partition->input->known[partition->previous[row]].pinned;
}

/* sample.c: embeds the rows. Each starts in its known theme, if it has one. */
Status embed_sample(const Run *run, Arena *arena, const TrackingInput *input, Partition *partition);

/* profiles.c: the sums of the groups' `points`. */
typedef struct {
    IncrementalKmeans sums;
    uint32_t *sizes; /* [k] */
    float *inner;    /* [k]: the mean product of two members */
} Profiles;

/* Borrows labels[rows], which are below k or CLUSTER_NONE. */
Status profiles_create(Arena *arena, const Partition *partition, int32_t *labels, size_t k,
                       Profiles *profiles);

/* Sets nearest[rows], and fits[rows] to the cosines. A member is compared with its group less itself. */
Status profiles_find_nearest(const Run *run, const Profiles *profiles, int32_t *nearest, float *fits);

/* A member's usual cosine with its group. */
float profiles_typical(const Profiles *profiles, size_t group);

/* Whether a row with this cosine is near enough to pass for a member. */
bool profiles_admit(const Profiles *profiles, size_t group, float cosine);

/* Makes [k]: how like this group each other one is. Two samples of one subject have a likeness near 1,
 * however small they are, and unrelated ones near 0. */
Status profiles_compare(Arena *arena, const Profiles *profiles, size_t group, float **likenesses);

/* The group that is nearest to another. */
typedef struct {
    size_t group;
    float nearness;
} Kin;

/* By likeness. */
Status profiles_find_kin(const Profiles *profiles, size_t group, Kin *kin);

/* bursts.c: the span of ranks in which some rows are most crowded. */
typedef struct {
    double evidence; /* a log likelihood ratio against an even spread */
    uint32_t first, end;
} Burst;

/* Sorts ranks[count], which are below `population`. An `ongoing` one must reach to the end. */
Burst burst_find(uint32_t *ranks, size_t count, size_t population, bool ongoing);

/* Whether the live rows that have this label make a burst that chance does not explain. */
Status burst_test(const Partition *partition, const int32_t *labels, int32_t label, bool ongoing,
                  Burst *burst, bool *is_burst);

/* Up to this nearness a burst is still a branch of its kin, and not the same again. */
static const float BRANCH_NEARNESS = 1.5F;

/* By likeness as a share of what a burst may have and be a subject of its own. labels[rows] count the other
 * groups' rows during the burst. */
Status burst_find_kin(const Partition *partition, const Profiles *profiles, const int32_t *labels,
                      size_t group, Burst burst, Kin *kin);

/* new_themes.c: adds the groups that are new. */
Status find_new_themes(Partition *partition);

/* Where k-means has filled a small theme with fresh rows on another subject, they make a group of their own,
 * so that they do not take its id. */
Status separate_newcomers(Partition *partition);

/* reshape.c: places the rows that have no group, and improves the groups. Updates `usual_k`. */
Status reshape(Partition *partition, double *usual_k);

/* proposals.c: replaces the groups that are not pinned by the proposed clusters, or one for each answer. */
Status adopt_proposal(Partition *partition);

/* given.c: gives the given themes their rows. */
Status follow_guides(Partition *partition);

/* given.c: whether that step finds the other themes too, as a model would: beside a closed list, or where
 * `auto` starts over. */
bool guides_start_afresh(const TrackingInput *input);

/* identity.c: numbers the groups as themes, in `labels`. Sets the tracking's k and its fates, which have room
 * for the partition's capacity. */
Status match_themes(Partition *partition, Tracking *tracking);

/* overlaps.c: which of counts[0], counts[stride] and so on is greatest; CLUSTER_NONE if all are 0. */
int32_t commonest(const uint32_t *counts, size_t count, size_t stride);

/* Makes [k][other_k]: how many of the rows that pass have each pair of labels. */
Status count_overlaps(Arena *arena, const Partition *partition, bool only_live, const int32_t *labels,
                      size_t k, const int32_t *others, size_t other_k, uint32_t **overlaps);

/* assign.c: `auto`'s rule, with themes that go by the numbers of tracks. */
typedef struct {
    Themes themes;
    Matrix originals;         /* term counts of the texts whose copies are a theme */
    int32_t *original_tracks; /* [originals.rows] */
    GuideRules guides;
    uint8_t *revised; /* [guides.given]: no row is loyal to another theme against these */
    Corrections corrections;
} TrackRule;

/* `settled` is by row, or NULL. */
Status track_rule_assign(const Run *run, Arena *arena, const TrackRule *rule, const ThemeData *data,
                         const int32_t *settled, Assignments *assignments);

/* Applies the corrections, which track_rule_assign() leaves out. Makes followed[rows]. */
Status track_rule_follow_moves(const Run *run, Arena *arena, const TrackRule *rule, const ThemeData *data,
                               Assignments *assignments, bool **followed);
Status track_rule_save(const TrackRule *rule, const ThemeData *data, Bundle *state);

/* centre_tracks.c: for a refit that was stored as centres, as in formats 4 to 7. */
Status centre_tracks_assign(const Run *run, Arena *arena, const Tracks *tracks, const Features *features,
                            Assignments *assignments);
