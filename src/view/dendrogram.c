/* A model's hierarchy, over its documents or over its clusters, as a linkage matrix or as Newick text. */
#include "dendrogram.h"

#include "kindred/cluster/tree.h"
#include "kindred/document/erased.h"
#include "kindred/model/live_members.h"
#include "kindred/model/models.h"
#include "kindred/model/parts.h"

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

Status model_tree(Model *model, int *over, Tree *tree) {
    const TreesPart *trees;
    TRY(MODEL_PART(model, PART_TREES, trees));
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

static Status fill_leaves(Model *model, const Members *members, Dendrogram *dendrogram) {
    const uint32_t *item_leaves = dendrogram->tree.row_leaves;
    const int32_t *clusters = members->assignments.labels;
    TRY(ALLOC(&model->arena, dendrogram->leaves, dendrogram->tree.leaves));
    if (dendrogram->over == OVER_DOCUMENTS) {
        for (size_t member = 0; member < members->count; member++)
            if (item_leaves[member] != TREE_NO_LEAF)
                count_into(&dendrogram->leaves[item_leaves[member]], member, 1, clusters[member]);
        return STATUS_OK;
    }
    size_t *sizes;
    TRY(ALLOC(&model->arena, sizes, model->k));
    for (size_t member = 0; member < members->count; member++)
        if (clusters[member] != CLUSTER_NONE)
            sizes[clusters[member]]++;
    for (size_t cluster = 0; cluster < model->k; cluster++)
        count_into(&dendrogram->leaves[item_leaves[cluster]], cluster, sizes[cluster],
                   model_cluster_id(model, (int32_t)cluster));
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

static Status name_members(Model *model, const Members *members, Str **names) {
    const MemberLocations *locations = NULL;
    bool in_doubt;
    TRY(live_members_in_doubt(model->live, &in_doubt));
    if (in_doubt)
        TRY(live_members_locations(model->live, &locations));
    TRY(COPY(&model->arena, *names, members->ids, members->count));
    for (size_t member = 0; locations && member < members->count; member++)
        if (locations->times[member] == TIME_NONE)
            (*names)[member] = STR(ERASED_TEXT);
    return STATUS_OK;
}

static Status make_dendrogram(Model *model, int over, int64_t top, Dendrogram *dendrogram) {
    *dendrogram = (Dendrogram){OVER_CLUSTERS};
    if (model->monitor && !model->k)
        return STATUS_OK;
    const MembersPart *part;
    Str *by_id, *labels;
    Tree whole;
    TRY(model_tree(model, &over, &whole));
    TRY(MODEL_PART(model, PART_MEMBERS, part));
    const Members *members = &part->members;
    TRY(model_labels(model, &by_id));
    TRY(ALLOC(&model->arena, labels, model->k));
    for (size_t fitted = 0; fitted < model->k; fitted++)
        labels[fitted] = by_id[model_cluster_id(model, (int32_t)fitted)];
    *dendrogram = (Dendrogram){over, whole};
    if (top != OPTION_UNSET)
        TRY(tree_top(&model->arena, &whole, over == OVER_DOCUMENTS ? members->count : model->k, (size_t)top,
                     &dendrogram->tree));
    TRY(fill_leaves(model, members, dendrogram));
    if (over == OVER_DOCUMENTS)
        TRY(name_members(model, members, &labels));
    return name_leaves(&model->arena, labels, dendrogram);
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

Status model_get_dendrogram(Model *model, int over, int64_t top, cJSON **reply) {
    Dendrogram dendrogram;
    TRY(make_dendrogram(model, over, top, &dendrogram));
    SCOPED(json_free) cJSON *object = json_object();
    json_add_text(object, "over", dendrogram.over == OVER_DOCUMENTS ? "documents" : "clusters");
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

Status model_write_newick(Model *model, int over, int64_t top, Buffer *text) {
    Dendrogram dendrogram;
    TRY(make_dendrogram(model, over, top, &dendrogram));
    if (!dendrogram.tree.leaves)
        return STATUS_OK;
    return tree_newick(&dendrogram.tree, dendrogram.names, text);
}
