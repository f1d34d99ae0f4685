/* A model's hierarchy, over its documents or over its clusters, as a linkage matrix or as Newick text. */
#include "kindred/cluster/tree.h"
#include "kindred/document/erased.h"
#include "kindred/view/reads.h"

#include <math.h>

typedef struct {
    size_t size;     /* documents */
    size_t items;    /* documents or clusters, whichever the tree is over */
    size_t first;    /* the first of those */
    int32_t cluster; /* that of them all, or CLUSTER_NONE if they differ */
} Leaf;

typedef struct {
    int over;
    Tree tree;
    Leaf *leaves;
    Str *names;
} Dendrogram;

const char *const tree_choice_names[] = {"documents", "clusters", NULL};

Status trees_choose(const FitTrees *trees, int *over, Tree *tree) {
    if (*over == OPTION_UNSET)
        *over = trees->documents.leaves ? OVER_DOCUMENTS : OVER_CLUSTERS;
    *tree = *over == OVER_DOCUMENTS ? trees->documents : trees->clusters;
    if (tree->leaves)
        return STATUS_OK;
    return FAIL_FIELD(
        STATUS_INVALID, "no_hierarchy", "over", "%s",
        *over == OVER_DOCUMENTS
            ? "Only agglomerative and divisive make a tree over documents. Ask for over=clusters."
            : "This model has no clusters with numeric centres to make a tree over.");
}

static void count_into(Leaf *leaf, size_t item, size_t documents, int32_t cluster) {
    if (!leaf->items++)
        *leaf = (Leaf){.items = 1, .first = item, .cluster = cluster};
    if (leaf->cluster != cluster)
        leaf->cluster = CLUSTER_NONE;
    leaf->size += documents;
}

static Status fill_leaves(View *view, const Members *members, Dendrogram *dendrogram) {
    const uint32_t *item_leaves = dendrogram->tree.row_leaves;
    const int32_t *clusters = members->assignments.labels;
    TRY(ALLOC(&view->at->arena, dendrogram->leaves, dendrogram->tree.leaves));
    if (dendrogram->over == OVER_DOCUMENTS) {
        for (size_t member = 0; member < members->count; member++)
            if (item_leaves[member] != TREE_NO_LEAF)
                count_into(&dendrogram->leaves[item_leaves[member]], member, 1, clusters[member]);
        return STATUS_OK;
    }
    size_t *sizes;
    TRY(ALLOC(&view->at->arena, sizes, view->k));
    for (size_t member = 0; member < members->count; member++)
        if (clusters[member] != CLUSTER_NONE)
            sizes[clusters[member]]++;
    for (size_t cluster = 0; cluster < view->k; cluster++)
        count_into(&dendrogram->leaves[item_leaves[cluster]], cluster, sizes[cluster], view->ids[cluster]);
    return STATUS_OK;
}

/* A leaf of many is named after its first, as in "lost luggage +3". */
static Status name_leaves(Arena *arena, const Str *item_names, Dendrogram *dendrogram) {
    SCOPED(buffer_free) Buffer name = {0};
    TRY(ALLOC(arena, dendrogram->names, dendrogram->tree.leaves));
    for (size_t i = 0; i < dendrogram->tree.leaves; i++) {
        const Leaf *leaf = &dendrogram->leaves[i];
        name.length = 0;
        buffer_append_str(&name, leaf->items ? item_names[leaf->first] : STR(""));
        if (leaf->items > 1)
            buffer_printf(&name, " +%zu", leaf->items - 1);
        TRY(buffer_status(&name));
        TRY(str_copy(arena, buffer_str(&name), &dendrogram->names[i]));
    }
    return STATUS_OK;
}

static Status name_members(View *view, const Members *members, Str **names) {
    const MemberLocations *locations;
    TRY(view->functions->fit_locations(view, &locations));
    TRY(COPY(&view->at->arena, *names, members->ids, members->count));
    for (size_t member = 0; locations && member < members->count; member++)
        if (locations->times[member] == TIME_NONE)
            (*names)[member] = STR(ERASED_TEXT);
    return STATUS_OK;
}

static Status make_dendrogram(View *view, int over, int64_t top, Dendrogram *dendrogram) {
    *dendrogram = (Dendrogram){OVER_CLUSTERS};
    view_release(view);
    if (view->follows_corpus && !view->k)
        return STATUS_OK;
    const FitMembers *part;
    Str *by_id, *labels;
    Tree whole;
    const FitTrees *trees;
    TRY(VIEW_PART(view, FIT_TREES, trees));
    TRY(trees_choose(trees, &over, &whole));
    TRY(VIEW_PART(view, FIT_MEMBERS, part));
    const Members *members = &part->members;
    TRY(view->functions->labels(view, &by_id));
    TRY(ALLOC(&view->at->arena, labels, view->k));
    for (size_t fitted = 0; fitted < view->k; fitted++)
        labels[fitted] = by_id[view->ids[fitted]];
    *dendrogram = (Dendrogram){over, whole};
    if (top != OPTION_UNSET)
        TRY(tree_top(&view->at->arena, &whole, over == OVER_DOCUMENTS ? members->count : view->k, (size_t)top,
                     &dendrogram->tree));
    TRY(fill_leaves(view, members, dendrogram));
    if (over == OVER_DOCUMENTS)
        TRY(name_members(view, members, &labels));
    return name_leaves(&view->at->arena, labels, dendrogram);
}

/* As text, since a node for each number would take a hundred times the room. */
static Status add_merges(cJSON *reply, const Tree *tree) {
    SCOPED(buffer_free) Buffer text = {0};
    buffer_append_str(&text, STR("["));
    for (size_t i = 0; i + MERGE_WIDTH < tree->leaves * MERGE_WIDTH; i++) {
        buffer_append_str(&text, !i ? STR("[") : i % MERGE_WIDTH ? STR(",") : STR("],["));
        json_write_number(&text, tree->merges[i]);
    }
    buffer_append_str(&text, tree->leaves > 1 ? STR("]]") : STR("]"));
    json_add_raw(reply, "merges", buffer_str(&text));
    return buffer_status(&text);
}

Status view_get_dendrogram(View *view, int over, int64_t top, cJSON **reply) {
    Dendrogram dendrogram;
    TRY(make_dendrogram(view, over, top, &dendrogram));
    SCOPED(json_free) cJSON *object = json_object();
    json_add_text(object, "over", tree_choice_names[dendrogram.over]);
    TRY(add_merges(object, &dendrogram.tree));
    cJSON *names = json_add_array(object, "leaves"), *sizes = json_add_array(object, "sizes");
    cJSON *clusters = json_add_array(object, "clusters");
    for (size_t i = 0; i < dendrogram.tree.leaves; i++) {
        const Leaf *leaf = &dendrogram.leaves[i];
        json_add_str(names, NULL, dendrogram.names[i]);
        json_add_integer(sizes, NULL, (int64_t)leaf->size);
        json_add_number(clusters, NULL,
                        leaf->items && leaf->cluster != CLUSTER_NONE ? (double)leaf->cluster : NAN);
    }
    *reply = json_take(&object);
    return STATUS_OK;
}

Status view_write_newick(View *view, int over, int64_t top, Buffer *text) {
    Dendrogram dendrogram;
    TRY(make_dendrogram(view, over, top, &dendrogram));
    if (!dendrogram.tree.leaves)
        return STATUS_OK;
    return tree_newick(&dendrogram.tree, dendrogram.names, text);
}
