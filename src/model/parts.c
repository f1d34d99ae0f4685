#include "kindred/model/parts.h"
#include "kindred/cluster/tree.h"
#include "kindred/model/spec.h"

Status strings_unpack(const Bundle *bundle, const char *name, Arena *arena, Str **strings, size_t *count) {
    Bundle arrays = {.arena = arena};
    TRY(bundle_part(bundle, name, &arrays));
    const NamedArray *lengths = bundle_find(&arrays, ".lengths");
    *count = lengths ? lengths->count : 0;
    return bundle_get_strings(bundle, name, arena, *count, strings);
}

static Status unpack_summary(UNUSED const Result *result, Bundle *bundle, void *value) {
    FitSummary *part = value;
    TRY(bundle_get_size(bundle, "summary.k", &part->k));
    TRY(bundle_get_size(bundle, "summary.trials", &part->trial_count));
    TRY(bundle_get_strings(bundle, "summary.labels", bundle->arena, part->k, &part->labels));
    TRY(bundle_get_strings(bundle, "summary.clusters", bundle->arena, part->k, &part->clusters));
    TRY(bundle_get_strings(bundle, "summary.metrics", bundle->arena, 1, &part->metrics));
    return bundle_get_strings(bundle, "summary.selection", bundle->arena, part->trial_count,
                              &part->selection);
}

Status members_save(const TrainingSet *training, const Clustering *clustering, Bundle *bundle) {
    const Silhouettes *silhouettes = &clustering->silhouettes;
    Members members;
    TRY(members_from_rows(bundle->arena, &training->features, &clustering->fit.assignments, clustering->fit.k,
                          &members));
    uint32_t *sampled;
    TRY(ALLOC(bundle->arena, sampled, silhouettes->count));
    for (size_t i = 0; i < silhouettes->count; i++)
        sampled[i] = training->features.row_documents[silhouettes->rows[i]];

    const int64_t shape[] = {(int64_t)members.count, (int64_t)members.k, (int64_t)silhouettes->count,
                             training->removal_count};
    TRY(bundle_put_copy(bundle, "members.shape", ARRAY_I64, shape, COUNT_OF(shape)));
    TRY(bundle_put_strings(bundle, "members.ids", training->ids, members.count));
    TRY(BUNDLE_PUT(bundle, "members.clusters", members.assignments.labels, members.count));
    TRY(BUNDLE_PUT(bundle, "members.reasons", members.assignments.reasons, members.count));
    TRY(BUNDLE_PUT(bundle, "members.scores", members.assignments.scores, members.count));
    if (members.assignments.weights)
        TRY(BUNDLE_PUT(bundle, "members.weights", members.assignments.weights, members.count * members.k));
    TRY(BUNDLE_PUT(bundle, "members.sampled", sampled, silhouettes->count));
    return BUNDLE_PUT(bundle, "members.silhouettes", silhouettes->values, silhouettes->count);
}

static Status unpack_members(UNUSED const Result *result, Bundle *bundle, void *value) {
    FitMembers *part = value;
    Members *members = &part->members;
    const int64_t *shape;
    TRY(BUNDLE_GET(bundle, "members.shape", shape, 4));
    members->count = (size_t)shape[0];
    members->k = (size_t)shape[1];
    part->silhouettes.count = (size_t)shape[2];
    part->removal_count = shape[3];
    TRY(bundle_get_strings(bundle, "members.ids", bundle->arena, members->count, &members->ids));
    TRY(BUNDLE_GET(bundle, "members.clusters", members->assignments.labels, members->count));
    TRY(BUNDLE_GET(bundle, "members.reasons", members->assignments.reasons, members->count));
    TRY(BUNDLE_GET(bundle, "members.scores", members->assignments.scores, members->count));
    if (bundle_find(bundle, "members.weights"))
        TRY(BUNDLE_GET(bundle, "members.weights", members->assignments.weights, members->count * members->k));
    TRY(BUNDLE_GET(bundle, "members.sampled", part->silhouettes.rows, part->silhouettes.count));
    return BUNDLE_GET(bundle, "members.silhouettes", part->silhouettes.values, part->silhouettes.count);
}

static Status unpack_index(const Result *result, Bundle *bundle, void *value) {
    Interner *index = value;
    Str *ids;
    size_t count;
    SCOPED(arena_free) Arena scratch = {0};
    TRY(strings_unpack(bundle, result_is_vectorization(result) ? "ids" : "members.ids", &scratch, &ids,
                       &count));
    TRY(index_strings(ids, count, index));
    /* The cache goes by the arena's size. */
    bundle->arena->size +=
        index->bytes.size + index->strings.capacity + index->slot_count * sizeof *index->slots;
    return STATUS_OK;
}

static void release_index(void *part) {
    interner_free(part);
}

static Status unpack_description(UNUSED const Result *result, Bundle *bundle, void *value) {
    return description_load(bundle->arena, bundle, value);
}

Status predictor_save(const Bundle *vectorizer, const Bundle *state, const int32_t *folds, size_t fitted_k,
                      Bundle *bundle) {
    TRY(bundle_put_all(bundle, "predictor.vectorizer.", vectorizer));
    TRY(bundle_put_all(bundle, "predictor.state.", state));
    TRY(bundle_put_size(bundle, "predictor.fitted_k", fitted_k));
    return folds ? BUNDLE_PUT(bundle, "predictor.folds", folds, fitted_k) : STATUS_OK;
}

static Status unpack_predictor(const Result *result, Bundle *bundle, void *value) {
    Predictor *predictor = value;
    SCOPED(json_free) cJSON *summary = NULL;
    ModelSpec spec;
    TRY(json_parse(str_from(result->summary), &summary));
    TRY(model_spec_read_stored(bundle->arena, summary, &spec));
    predictor->algorithm = spec.clustering.algorithm;
    predictor->params = spec.clustering.params;
    predictor->options = spec.features.options;

    predictor->vectorizer_state.arena = predictor->state.arena = bundle->arena;
    TRY(bundle_part(bundle, "predictor.vectorizer.", &predictor->vectorizer_state));
    TRY(bundle_part(bundle, "predictor.state.", &predictor->state));
    TRY(bundle_get_size(bundle, "predictor.fitted_k", &predictor->fitted_k));
    if (bundle_find(bundle, "predictor.folds"))
        TRY(BUNDLE_GET(bundle, "predictor.folds", predictor->folds, predictor->fitted_k));
    return vectorizer_load(&predictor->options, &predictor->vectorizer_state, &predictor->vectorizer);
}

static void release_predictor(void *part) {
    vectorizer_free(&((Predictor *)part)->vectorizer);
}

Status assignments_fold(Arena *arena, const int32_t *folds, size_t from, size_t to, size_t rows,
                        Assignments *assignments) {
    for (size_t row = 0; row < rows; row++)
        if (assignments->labels[row] != CLUSTER_NONE)
            assignments->labels[row] = folds[assignments->labels[row]];
    if (!assignments->weights)
        return STATUS_OK;
    const float *weights = assignments->weights;
    TRY(ALLOC(arena, assignments->weights, rows * to));
    for (size_t row = 0; row < rows; row++)
        for (size_t cluster = 0; cluster < from; cluster++)
            if (folds[cluster] != CLUSTER_NONE)
                assignments->weights[row * to + (size_t)folds[cluster]] += weights[row * from + cluster];
    return STATUS_OK;
}

static Status save_tree(const Tree *tree, size_t rows, const char *prefix, Bundle *bundle) {
    Bundle arrays = {.arena = bundle->arena};
    TRY(tree_save(tree, rows, &arrays));
    TRY(bundle_put_size(&arrays, "rows", rows));
    return bundle_put_all(bundle, prefix, &arrays);
}

static Status load_tree(const Bundle *bundle, const char *prefix, Tree *tree) {
    Bundle arrays = {.arena = bundle->arena};
    size_t rows = 0;
    TRY(bundle_part(bundle, prefix, &arrays));
    if (arrays.arrays)
        TRY(bundle_get_size(&arrays, "rows", &rows));
    return tree_load(&arrays, rows, tree);
}

Status trees_save(const Run *run, const Features *features, const Clustering *clustering, Bundle *bundle) {
    const Fit *fit = &clustering->fit;
    Tree tree = fit->tree;
    if (tree.leaves) {
        TRY(ALLOC(bundle->arena, tree.row_leaves, features->documents));
        memset(tree.row_leaves, 0xff, features->documents * sizeof *tree.row_leaves);
        for (size_t row = 0; row < features->rows; row++)
            tree.row_leaves[features->row_documents[row]] = fit->tree.row_leaves[row];
        TRY(save_tree(&tree, features->documents, "trees.documents.", bundle));
    }
    if (!fit->k || !clustering->centers.columns)
        return STATUS_OK;
    /* A given theme may be empty, and a leaf must weigh something. */
    uint32_t *sizes;
    TRY(ALLOC(bundle->arena, sizes, fit->k));
    for (size_t cluster = 0; cluster < fit->k; cluster++)
        sizes[cluster] = clustering->sizes[cluster] ? clustering->sizes[cluster] : 1;
    TRY(tree_over_clusters(run, bundle->arena, &clustering->centers, sizes, &tree));
    return save_tree(&tree, fit->k, "trees.clusters.", bundle);
}

static Status unpack_trees(UNUSED const Result *result, Bundle *bundle, void *value) {
    FitTrees *part = value;
    TRY(load_tree(bundle, "trees.documents.", &part->documents));
    return load_tree(bundle, "trees.clusters.", &part->clusters);
}

const PartKind vectorization_ids_kind = {"ids", sizeof(Interner), unpack_index, release_index};
const PartKind predictor_kind = {"predictor.", sizeof(Predictor), unpack_predictor, release_predictor};

const PartKind fit_part_kinds[] = {
    [FIT_SUMMARY] = {"summary.", sizeof(FitSummary), unpack_summary},
    [FIT_MEMBERS] = {"members.", sizeof(FitMembers), unpack_members},
    [FIT_MEMBER_IDS] = {"members.ids", sizeof(Interner), unpack_index, release_index},
    [FIT_DESCRIPTION] = {"description.", sizeof(Description), unpack_description},
    [FIT_TREES] = {"trees.", sizeof(FitTrees), unpack_trees},
};
