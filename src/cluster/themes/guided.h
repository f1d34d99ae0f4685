/* `auto` with given themes. The steps are those of themes.h, in the same ThemeSpace, which knows nothing of
 * the guides. Themes 0 to given - 1 are the given ones. docs/internals/steering.md explains the method. */
#pragma once

#include "classifier.h"
#include "kindred/cluster/guides.h"

/* guided_partition.c: fills labels[space->sample.count], each below `*k` or CLUSTER_NONE. `unguided` is any
 * partition of the sample into `unguided_k` themes, fresh or carried over from an earlier fit. Those of its
 * themes that no guide accounts for follow the given ones, in their order. `*k` comes as the number of themes
 * that there must be in all, or as 0 for up to `max_k` found ones. A row that is in no unguided theme stays
 * in none, unless it is near a given one. `leanings` [unguided_k][given] are added to the claims, of which 1
 * is enough, and a row of -INFINITY keeps its theme. It may be NULL. */
Status guided_partition(const Run *run, const ThemeData *data, const ThemeSpace *space, const Guides *guides,
                        const int32_t *unguided, size_t unguided_k, const Matrix *leanings, size_t max_k,
                        size_t *k, int32_t *labels);

/* guided_classifier.c: themes_learn(), taught by the guides too. */
Status guided_learn(const Run *run, Arena *arena, const ThemeData *data, const ThemeSpace *space,
                    const Guides *guides, const int32_t *labels, size_t k, Themes *themes);

/* What still counts of the guides once the classifier is trained. All zero when there were none. */
typedef struct {
    size_t given;
    bool closed;             /* the later themes only catch what fits none of the given ones */
    Matrix keywords;         /* sparse term counts */
    int32_t *keyword_themes; /* [keywords.rows] */
} GuideRules;

/* guide_rules.c, with the rest. */
Status guide_rules_make(Arena *arena, const Guides *guides, GuideRules *rules);

/* themes_assign(), but a row goes to its theme in fixed[rows], or else to one whose keyword it has. `fixed`
 * and `loyalty` may be NULL. */
Status guided_assign(const Run *run, Arena *arena, const Themes *themes, const GuideRules *rules,
                     const ThemeData *data, const int32_t *fixed, const Loyalty *loyalty,
                     Assignments *assignments);

/* As the arrays given and closed (u64) and keyword_themes (i32), and the matrix `keywords`; a bundle
 * without them gives no rules. */
Status guide_rules_save(const GuideRules *rules, Bundle *bundle);
Status guide_rules_load(const Bundle *bundle, const ThemeData *data, size_t k, GuideRules *rules);

/* guided_fit.c: themes_partition(), into enough themes to show what a list of `given` leaves out. Sets the
 * fit's k. */
Status partition_unguided(const Run *run, Arena *arena, const ThemeSpace *space, size_t given, bool choose,
                          Fit *fit, int32_t *labels);

/* guided_fit.c: themes_fit() with guides. `k`, unless it is 0, counts given and found themes together. */
Status guided_fit(const Run *run, Arena *arena, const ThemeData *data, const Guides *guides, size_t k,
                  size_t max_k, Themes *themes, Fit *fit);

/* Its peak bytes for a shape whose k is the largest that may be tried. */
size_t guided_fit_memory(const Shape *shape);
