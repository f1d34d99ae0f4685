/* Where text follows templates, a row's neighbours all share its template, and each phrasing of a theme
 * passes for a theme. What gives them away is that they name the same thing, and are like nothing but each
 * other. */
#include "themes.h"

#include "../hierarchy/linkage.h"
#include "kindred/linalg/vector.h"
#include "kindred/metrics/sums_of_squares.h"

#include <math.h>

/* A branch's naming is the most by which a term's share of each child's rows exceeds its share of the rows
 * outside. Its contrast is how many times as alike its children are as it is to its sibling. */
static const float LEAST_NAMING = 0.5F, LEAST_CONTRAST = 4;

/* Slots that all templates fill, such as a product, lower the contrast. None is needed where the naming is
 * plain and the rows' mean squared distance from their clusters' means shows them to be templates. */
static const float PLAIN_NAMING = 0.9F, TEMPLATE_SPREAD = 0.65F;

/* With fewer rows outside, a theme would be the corpus's own subject, and its name the brand. */
static const float LEAST_OUTSIDE = 0.25F;

typedef struct {
    float rows, spread; /* the second is summed over the first */
    float *holders;     /* [terms]; a branch takes over those of its left child */
    float cosine;       /* between its two children */
    float naming;
    int32_t theme; /* plus one, or 0 while it may be several */
} Branch;

static float naming_of(const Branch *left, const Branch *right, const Branch *all, size_t terms) {
    float outside = all->rows - left->rows - right->rows, most = 0;
    if (outside < LEAST_OUTSIDE * all->rows || left->rows == 0 || right->rows == 0)
        return 0;
    for (size_t term = 0; term < terms; term++) {
        float a = left->holders[term], b = right->holders[term];
        if (a > most * left->rows && b > most * right->rows)
            most =
                fmaxf(most, fminf(a / left->rows, b / right->rows) - (all->holders[term] - a - b) / outside);
    }
    return most;
}

static bool is_one_theme(const Branch *branch, const Branch *parent) {
    return (branch->naming >= LEAST_NAMING && branch->cosine >= LEAST_CONTRAST * parent->cosine) ||
           (branch->naming >= PLAIN_NAMING && branch->spread <= TEMPLATE_SPREAD * branch->rows);
}

/* Makes branches[2 k - 1], one for each node of the tree. */
static Status measure_branches(Arena *arena, const Matrix *terms, const int32_t *labels,
                               const Scatter *scatter, const Tree *tree, Branch *branches) {
    Branch all = {(float)terms->rows};
    TRY(ALLOC(arena, all.holders, terms->columns));
    for (size_t leaf = 0; leaf < tree->leaves; leaf++) {
        branches[leaf] = (Branch){(float)scatter->sizes[leaf], (float)scatter->cluster_ss[leaf]};
        TRY(ALLOC(arena, branches[leaf].holders, terms->columns));
    }
    for (size_t row = 0; row < terms->rows; row++)
        for (size_t entry = terms->starts[row]; entry < terms->starts[row + 1]; entry++) {
            branches[labels[row]].holders[terms->indices[entry]]++;
            all.holders[terms->indices[entry]]++;
        }
    for (size_t i = 0; i + 1 < tree->leaves; i++) {
        const double *merge = merge_at(tree, i);
        const Branch *left = &branches[(size_t)merge[MERGE_LEFT]],
                     *right = &branches[(size_t)merge[MERGE_RIGHT]];
        branches[tree->leaves + i] =
            (Branch){left->rows + right->rows, left->spread + right->spread, left->holders,
                     (float)(1 - merge[MERGE_HEIGHT]), naming_of(left, right, &all, terms->columns)};
        vector_add_scaled(left->holders, 1, right->holders, terms->columns);
    }
    return STATUS_OK;
}

/* From the root down, so that a theme is the largest branch that can be one. Returns how many there are. */
static size_t number_themes(const Tree *tree, Branch *branches) {
    int32_t count = 0;
    for (size_t i = tree->leaves - 1; i-- > 0;) {
        const Branch *parent = &branches[tree->leaves + i];
        for (size_t side = MERGE_LEFT; side <= MERGE_RIGHT; side++) {
            size_t node = (size_t)merge_at(tree, i)[side];
            Branch *child = &branches[node];
            bool whole = node < tree->leaves ? child->rows > 0 : is_one_theme(child, parent);
            child->theme = parent->theme ? parent->theme : whole ? ++count : 0;
        }
    }
    return (size_t)count;
}

Status phrasings_merge(const Run *run, const Matrix *terms, int32_t *labels, size_t *k) {
    SCOPED(arena_free) Arena scratch = {0};
    Run quiet = run_stage(run, NULL, 0, 0);
    Scatter scatter;
    Tree tree;
    Branch *branches;
    TRY(scatter_measure(&quiet, &scratch, terms, labels, *k, &scatter));
    TRY(matrix_normalize_rows(&quiet, &scatter.means));
    Leaves leaves = {&scatter.means, .linkage = LINKAGE_AVERAGE, .cosine = true};
    TRY(linkage_tree(&quiet, &scratch, &leaves, &(PointIndex){0}, &tree));
    TRY(ALLOC(&scratch, branches, 2 * *k - 1));
    TRY(measure_branches(&scratch, terms, labels, &scatter, &tree, branches));
    *k = number_themes(&tree, branches);
    for (size_t row = 0; row < terms->rows; row++)
        labels[row] = branches[labels[row]].theme - 1;
    return STATUS_OK;
}
