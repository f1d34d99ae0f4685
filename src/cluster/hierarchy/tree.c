#include "kindred/cluster/tree.h"

#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "linkage.h"

static void set_merge(Tree *tree, size_t index, size_t a, size_t b, double height) {
    double *merge = merge_at(tree, index);
    merge[MERGE_LEFT] = (double)min_size(a, b);
    merge[MERGE_RIGHT] = (double)max_size(a, b);
    merge[MERGE_HEIGHT] = height;
    merge[MERGE_COUNT] = leaves_under(tree, a) + leaves_under(tree, b);
}

Status tree_from_edges(Arena *arena, const Edge *edges, size_t leaves, Tree *tree) {
    SCOPED(arena_free) Arena scratch = {0};
    uint64_t *keys;
    uint32_t *order, *parents;
    *tree = (Tree){.leaves = leaves};
    TRY(ALLOC(arena, tree->merges, (leaves - 1) * MERGE_WIDTH));
    TRY(ALLOC(arena, tree->row_leaves, leaves));
    TRY(ALLOC(&scratch, keys, leaves));
    TRY(ALLOC(&scratch, order, leaves));
    TRY(ALLOC(&scratch, parents, 2 * leaves));
    /* Doubles that are not negative order as their bits do. */
    for (size_t i = 0; i + 1 < leaves; i++)
        memcpy(&keys[i], &edges[i].length, sizeof *keys);
    TRY(sort_by_key(keys, leaves - 1, order));
    for (uint32_t leaf = 0; leaf < leaves; leaf++)
        parents[leaf] = tree->row_leaves[leaf] = leaf;
    for (size_t i = 0; i + 1 < leaves; i++) {
        Edge edge = edges[order[i]];
        uint32_t a = find_root(parents, edge.from), b = find_root(parents, edge.to);
        parents[a] = parents[b] = parents[leaves + i] = (uint32_t)(leaves + i);
        set_merge(tree, i, a, b, edge.length);
    }
    return STATUS_OK;
}

Status tree_save(const Tree *tree, size_t rows, Bundle *bundle) {
    if (tree->leaves == 0)
        return STATUS_OK;
    TRY(BUNDLE_PUT(bundle, "tree.merges", tree->merges, (tree->leaves - 1) * MERGE_WIDTH));
    return BUNDLE_PUT(bundle, "tree.row_leaves", tree->row_leaves, rows);
}

static bool indices_hold(const Tree *tree, size_t rows) {
    for (size_t i = 0; i + 1 < tree->leaves; i++) {
        const double *merge = merge_at(tree, i);
        if (!(merge[MERGE_LEFT] >= 0 && merge[MERGE_LEFT] < merge[MERGE_RIGHT] &&
              merge[MERGE_RIGHT] < (double)(tree->leaves + i)))
            return false;
    }
    for (size_t row = 0; row < rows; row++)
        if (tree->row_leaves[row] >= tree->leaves && tree->row_leaves[row] != TREE_NO_LEAF)
            return false;
    return true;
}

Status tree_load(const Bundle *bundle, size_t rows, Tree *tree) {
    *tree = (Tree){0};
    const NamedArray *merges = bundle_find(bundle, "tree.merges");
    if (!merges)
        return STATUS_OK;
    tree->leaves = merges->count / MERGE_WIDTH + 1;
    TRY(BUNDLE_GET(bundle, "tree.merges", tree->merges, (tree->leaves - 1) * MERGE_WIDTH));
    TRY(BUNDLE_GET(bundle, "tree.row_leaves", tree->row_leaves, rows));
    if (!indices_hold(tree, rows))
        return FAIL(STATUS_DAMAGED, "damaged", "The stored hierarchy names a node that it does not have.");
    return STATUS_OK;
}

size_t tree_clusters_at(const Tree *tree, double height) {
    size_t clusters = min_size(tree->leaves, 1);
    while (clusters < tree->leaves && merge_at(tree, tree->leaves - 1 - clusters)[MERGE_HEIGHT] > height)
        clusters++;
    return clusters;
}

/* Undoes all but the first leaves - k merges. Returns, for every node, its node in the tree of the undone
 * merges: a cluster below k, in the order of their roots, or from k up one of those merges. */
static Status fold(Arena *arena, const Tree *tree, size_t k, uint32_t **folded) {
    size_t nodes = 2 * tree->leaves - 1, made = 2 * tree->leaves - k;
    uint32_t *targets, clusters = 0;
    bool *absorbed;
    TRY(ALLOC(arena, targets, nodes));
    TRY(ALLOC(arena, absorbed, nodes));
    for (size_t node = tree->leaves; node < made; node++)
        for (int side = MERGE_LEFT; side <= MERGE_RIGHT; side++)
            absorbed[(size_t)merge_at(tree, node - tree->leaves)[side]] = true;
    for (size_t node = 0; node < nodes; node++)
        if (!absorbed[node])
            targets[node] = clusters++;
    for (size_t node = made; node-- > tree->leaves;)
        for (int side = MERGE_LEFT; side <= MERGE_RIGHT; side++)
            targets[(size_t)merge_at(tree, node - tree->leaves)[side]] = targets[node];
    *folded = targets;
    return STATUS_OK;
}

Status tree_cut(const Tree *tree, size_t rows, size_t k, int32_t *labels, size_t *found) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *folded;
    *found = min_size(max_size(k, 1), tree_clusters_at(tree, 0));
    TRY(fold(&scratch, tree, *found, &folded));
    for (size_t row = 0; row < rows; row++) {
        uint32_t leaf = tree->row_leaves[row];
        labels[row] = leaf == TREE_NO_LEAF ? CLUSTER_NONE : (int32_t)folded[leaf];
    }
    return STATUS_OK;
}

Status tree_top(Arena *arena, const Tree *tree, size_t rows, size_t leaves, Tree *top) {
    SCOPED(arena_free) Arena scratch = {0};
    Tree pruned = {.leaves = min_size(max_size(leaves, 1), tree->leaves)};
    uint32_t *folded;
    TRY(fold(&scratch, tree, pruned.leaves, &folded));
    TRY(ALLOC(arena, pruned.merges, (pruned.leaves - 1) * MERGE_WIDTH));
    TRY(ALLOC(arena, pruned.row_leaves, rows));
    for (size_t i = 0; i + 1 < pruned.leaves; i++) {
        const double *merge = merge_at(tree, tree->leaves - pruned.leaves + i);
        set_merge(&pruned, i, folded[(size_t)merge[MERGE_LEFT]], folded[(size_t)merge[MERGE_RIGHT]],
                  merge[MERGE_HEIGHT]);
    }
    for (size_t row = 0; row < rows; row++) {
        uint32_t leaf = tree->row_leaves[row];
        pruned.row_leaves[row] = leaf == TREE_NO_LEAF ? leaf : folded[leaf];
    }
    *top = pruned;
    return STATUS_OK;
}
