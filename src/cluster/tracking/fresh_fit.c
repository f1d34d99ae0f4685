/* A fit of the window from scratch, and what it has to offer the known themes. */
#include "reshape.h"

#include "kindred/cluster/clustering.h"

/* A theme is nearly all anchors, and is not offered, if under one row in this many is in the window. */
enum { LIVE_ONE_IN = 10 };

/* A group with over this many times a small theme's rows only hides it. */
enum { FAR_LARGER = 3 };

/* A small theme has at most this share of the rows of the theme that a typical row is in. */
static const double SMALL_SHARE = 0.25;

/* And at most this likeness to another. */
static const float DISTINCT = 0.25F;

static Status find_small(const Partition *partition, FreshFit *fresh) {
    SCOPED(arena_free) Arena scratch = {0};
    Profiles profiles;
    double squares = 0;
    TRY(profiles_create(&scratch, partition, fresh->labels, fresh->k, &profiles));
    for (size_t theme = 0; theme < fresh->k; theme++)
        squares += (double)profiles.sizes[theme] * profiles.sizes[theme];
    size_t most_small =
        partition->input->given_k ? 0 : (size_t)(SMALL_SHARE * squares / (double)partition->rows);
    for (size_t theme = 0; theme < fresh->k; theme++) {
        Kin kin;
        if (profiles.sizes[theme] > most_small || profiles.sizes[theme] < LEAST_JUDGED)
            continue;
        TRY(profiles_find_kin(&profiles, theme, &kin));
        fresh->small_count += fresh->is_small[theme] = kin.nearness < DISTINCT;
    }
    return STATUS_OK;
}

Status fresh_fit_create(Arena *arena, const Partition *partition, FreshFit *fresh) {
    Run run = run_stage(partition->run, NULL, 0.45, 0.85);
    Fit fit = fit_blank(arena);
    *fresh = (FreshFit){0};
    fit.k = partition->space.most_k;
    TRY(ALLOC(arena, fresh->labels, partition->rows));
    TRY(themes_partition(&run, arena, &partition->space.embedding, !partition->input->given_k, &fit,
                         fresh->labels));
    fresh->k = fit.k;
    TRY(ALLOC(arena, fresh->offered, fit.k));
    TRY(ALLOC(arena, fresh->is_small, fit.k));
    TRY(measure_cosines(arena, partition, fresh->labels, fit.k, &fresh->cosines));
    for (size_t row = 0; row < partition->rows; row++)
        fresh->usual_worth +=
            second_choice_loss(matrix_row(&fresh->cosines, row), fit.k, (size_t)fresh->labels[row]) /
            (float)fit.k;
    return find_small(partition, fresh);
}

/* The theme is the group that has most of its rows, unless that is far larger. */
static Status adopt_if_missing(const FreshFit *fresh, Partition *partition, int32_t theme) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *sizes, *shared;
    size_t rows = 0, movable = 0;
    TRY(ALLOC(&scratch, sizes, partition->k));
    TRY(ALLOC(&scratch, shared, partition->k));
    for (size_t row = 0; row < partition->rows; row++) {
        bool is_member = fresh->labels[row] == theme;
        rows += is_member;
        movable += is_member && is_live(partition, row) && !is_fixed(partition, row);
        if (partition->labels[row] >= 0) {
            sizes[partition->labels[row]]++;
            shared[partition->labels[row]] += is_member;
        }
    }
    int32_t host = commonest(shared, partition->k, 1);
    if (host >= 0 && sizes[host] <= FAR_LARGER * rows) {
        partition->groups[host].lasting |= 2 * shared[host] > sizes[host];
    } else if (2 * movable > rows) {
        for (size_t row = 0; row < partition->rows; row++)
            if (fresh->labels[row] == theme && is_live(partition, row) && !is_fixed(partition, row))
                partition->labels[row] = (int32_t)partition->k;
        partition->groups[partition->k++] = (Group){.is_new = true, .lasting = true};
    }
    return STATUS_OK;
}

Status fresh_fit_adopt_small(const FreshFit *fresh, Partition *partition) {
    for (size_t theme = 0; theme < fresh->k && partition->k < partition->capacity; theme++)
        if (fresh->is_small[theme])
            TRY(adopt_if_missing(fresh, partition, (int32_t)theme));
    return STATUS_OK;
}

Status fresh_fit_offer(FreshFit *fresh, const Partition *partition, const int32_t *labels, bool *shown) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *overlaps, *sizes, *live;
    TRY(ALLOC(&scratch, sizes, fresh->k));
    TRY(ALLOC(&scratch, live, fresh->k));
    TRY(count_overlaps(&scratch, partition, true, fresh->labels, fresh->k, labels, partition->k, &overlaps));
    for (size_t row = 0; row < partition->rows; row++) {
        sizes[fresh->labels[row]]++;
        live[fresh->labels[row]] += is_live(partition, row);
    }
    for (size_t theme = 0; theme < fresh->k; theme++) {
        if (fresh->is_small[theme] || live[theme] < TRACKING_LEAST_LIVE ||
            LIVE_ONE_IN * live[theme] < sizes[theme])
            continue;
        const uint32_t *shared = overlaps + theme * partition->k;
        int32_t group = commonest(shared, partition->k, 1);
        bool is_group = group >= 0 && 2 * shared[group] > live[theme];
        if (is_group)
            shown[group] = true;
        fresh->offered_count += fresh->offered[theme] =
            !is_group || !is_kept_whole(&partition->groups[group]);
    }
    return STATUS_OK;
}
