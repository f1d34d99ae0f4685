/* Makes a model by cutting another's hierarchy, without refitting. A cut of a tree over documents is what
 * its algorithm would have given at that k. A cut over clusters folds them together, and predicts by folding
 * what the first model says. The job's spec is {"model", "cut": the request as it was posted}. */
#include "../redaction/redaction.h"
#include "../remaining_features.h"
#include "kindred/cluster/tree.h"
#include "kindred/model/build.h"
#include "kindred/model/models.h"

#include <float.h>
#include <math.h>

typedef struct {
    int64_t k;
    double height;
    int over;
    Tree tree;
} Cut;

static const Option cut_options[] = {
    {"k", OPTION_INTEGER, offsetof(Cut, k), .min = 1, .max = INT32_MAX},
    {"height", OPTION_NUMBER, offsetof(Cut, height), .max = DBL_MAX},
    {"over", OPTION_CHOICE, offsetof(Cut, over), .choices = tree_choice_names},
    {0},
};

/* Leaves `cut->k` set, whichever was given. */
static Status read_cut(OpenResult *model, const cJSON *body, Cut *cut) {
    TRY(json_read_options(&model->at.arena, cut_options, NULL, body, cut));
    bool by_height = !isnan(cut->height);
    if (by_height == (cut->k != OPTION_UNSET))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "k", "Give either `k` or `height`.");
    const FitTrees *trees;
    TRY(OBTAIN(trees, result_part(model, &fit_part_kinds[FIT_TREES])));
    TRY(trees_choose(trees, &cut->over, &cut->tree));
    if (by_height)
        cut->k = (int64_t)tree_clusters_at(&cut->tree, cut->height);
    if ((size_t)cut->k > cut->tree.leaves)
        return FAIL_FIELD(STATUS_INVALID, "k_too_large", "k",
                          "`k` is %lld, but the tree has only %zu leaves.", (long long)cut->k,
                          cut->tree.leaves);
    if (cut->k > model->at.service->settings->max_k)
        return FAIL_FIELD(STATUS_INVALID, "k_too_large", by_height ? "height" : "k",
                          "That cut gives %lld clusters, and max-k is %lld. Cut higher.", (long long)cut->k,
                          (long long)model->at.service->settings->max_k);
    return STATUS_OK;
}

/* The parent's remaining documents, and for each row, its number among the parent's members. */
static Status gather(const Run *run, Arena *arena, OpenResult *parent, TrainingSet *training,
                     uint32_t **row_members) {
    Run loading = run_stage(run, "loading", 0, 0.5);
    const Predictor *predictor;
    Loaded loaded;
    TRY(OBTAIN(predictor, redacted_part(parent, &predictor_kind)));
    TRY(model_load_features(&loading, arena, parent, predictor, NULL, &loaded));
    training->features = loaded.features;
    if (!training->features.rows)
        return FAIL(STATUS_INVALID, "no_documents", "All of the model's documents have been deleted.");
    training->ids = loaded.dataset.ids;
    training->texts = loaded.dataset.texts;
    training->vectorizer = predictor->vectorizer_state;
    training->removal_count = corpus_removal_count(&parent->at.corpus);
    training->sequence = parent->at.corpus.sequence;
    TRY(ALLOC(arena, *row_members, training->features.rows));
    for (size_t row = 0; row < training->features.rows; row++)
        (*row_members)[row] = loaded.places[training->features.row_documents[row]];
    return STATUS_OK;
}

static Status finish(const Run *run, const Fit *fit, Build *build) {
    const ClusteringSpec *spec = &build->spec.clustering;
    return clustering_finish(run, build->bundle.arena, &build->training.features, fit,
                             spec->algorithm->angular, spec->silhouette_sample, &build->clustering);
}

static Status cut_documents(const Run *run, const Cut *cut, const uint32_t *row_members, Build *build) {
    Arena *arena = build->bundle.arena;
    const Features *features = &build->training.features;
    ClusteringSpec *spec = &build->spec.clustering;
    Tree tree = cut->tree;
    int32_t *labels;
    size_t *k;
    TRY(ALLOC(arena, tree.row_leaves, features->rows));
    TRY(ALLOC(arena, labels, features->rows));
    TRY(ALLOC(arena, k, 1));
    for (size_t row = 0; row < features->rows; row++)
        tree.row_leaves[row] = cut->tree.row_leaves[row_members[row]];
    TRY(tree_cut(&tree, features->rows, (size_t)cut->k, labels, k));

    Fit fit = fit_blank(arena);
    TRY(tree_fit_cut(run, arena, spec->algorithm, spec->params, features, labels, *k, &fit));
    fit.tree = tree;
    spec->ks = k;
    spec->k_count = 1;
    spec->criterion = OPTION_UNSET;
    TRY(finish(run, &fit, build));
    const Fit *finished = &build->clustering.fit;
    return predictor_save(&build->training.vectorizer, &finished->state, NULL, finished->k, &build->bundle);
}

static Status select_assignments(Arena *arena, const Members *members, const uint32_t *row_members,
                                 size_t rows, Assignments *selected) {
    const Assignments *all = &members->assignments;
    TRY(ALLOC(arena, selected->labels, rows));
    TRY(ALLOC(arena, selected->reasons, rows));
    TRY(ALLOC(arena, selected->scores, rows));
    if (all->weights)
        TRY(ALLOC(arena, selected->weights, rows * members->k));
    for (size_t row = 0; row < rows; row++) {
        size_t member = row_members[row];
        selected->labels[row] = all->labels[member];
        selected->reasons[row] = all->reasons[member];
        selected->scores[row] = all->scores[member];
        if (all->weights)
            memcpy(selected->weights + row * members->k, all->weights + member * members->k,
                   members->k * sizeof(float));
    }
    return STATUS_OK;
}

static Status fold_clusters(const Run *run, OpenResult *parent, const Cut *cut, const uint32_t *row_members,
                            Build *build) {
    Arena *arena = build->bundle.arena;
    size_t rows = build->training.features.rows;
    const FitMembers *fitted;
    const Predictor *predictor;
    int32_t *folds, *fitted_folds;
    const int32_t *numbers;
    Fit fit = fit_blank(arena);
    TRY(OBTAIN(fitted, result_part(parent, &fit_part_kinds[FIT_MEMBERS])));
    TRY(OBTAIN(predictor, redacted_part(parent, &predictor_kind)));
    const Members *members = &fitted->members;
    TRY(ALLOC(arena, folds, members->k));
    TRY(tree_cut(&cut->tree, members->k, (size_t)cut->k, folds, &fit.k));
    TRY(select_assignments(arena, members, row_members, rows, &fit.assignments));
    TRY(assignments_fold(arena, folds, members->k, fit.k, rows, &fit.assignments));
    TRY(finish(run, &fit, build));

    TRY(BUNDLE_GET(&build->clustering.fit.state, "clustering.numbers", numbers, fit.k));
    TRY(ALLOC(arena, fitted_folds, predictor->fitted_k));
    for (size_t cluster = 0; cluster < predictor->fitted_k; cluster++) {
        int32_t shown = predictor->folds ? predictor->folds[cluster] : (int32_t)cluster;
        fitted_folds[cluster] = shown == CLUSTER_NONE ? CLUSTER_NONE : numbers[folds[shown]];
    }
    return predictor_save(&predictor->vectorizer_state, &predictor->state, fitted_folds, predictor->fitted_k,
                          &build->bundle);
}

static Status run_cut(Job *job) {
    SCOPED(json_free) cJSON *request = NULL;
    SCOPED(json_free) cJSON *summary = NULL;
    SCOPED(result_close) OpenResult parent = {0};
    Build build = {.bundle = {.arena = job->arena}};
    Cut cut;
    uint32_t *row_members;
    TRY(json_parse(str_from(job->record.spec), &request));
    TRY(result_open(job->host, "model", str_from(json_get(request, "model")->valuestring), &parent));
    TRY(read_cut(&parent, json_get(request, "cut"), &cut));
    TRY(json_parse(str_from(parent.result.summary), &summary));
    TRY(gather(&job->run, job->arena, &parent, &build.training, &row_members));
    TRY(given_themes_redact(&parent.at, summary));
    TRY(model_spec_read_stored(job->arena, summary, &build.spec));

    Run cutting = run_stage(&job->run, "cutting", 0.5, 0.88);
    cutting.seed = (uint64_t)build.spec.seed;
    TRY(cut.over == OVER_DOCUMENTS ? cut_documents(&cutting, &cut, row_members, &build)
                                   : fold_clusters(&cutting, &parent, &cut, row_members, &build));
    transaction_end(&parent.at.read);
    TRY(build_describe(&job->run, &build));
    TRY(build_pack(&job->run, &build));
    SCOPED(json_free) cJSON *resource = build_resource(&job->run, &build);
    cJSON *origin = json_add_object(resource, "cut");
    json_add_id(origin, "model", parent.result.id);
    json_echo_options(origin, cut_options, &cut);
    return result_save(job, (Result){.kind = "model", .redacted = build.training.sequence}, resource,
                       &build.bundle);
}

const JobKind job_kind_cut = {"cut", "model", run_cut};

Status service_submit_cut(Service *service, Str id, const cJSON *body, int64_t *job) {
    SCOPED(result_close) OpenResult parent = {0};
    const Predictor *predictor;
    Cut cut;
    Shape shape;
    size_t memory;
    TRY(result_open(service, "model", id, &parent));
    TRY(read_cut(&parent, body, &cut));
    TRY(OBTAIN(predictor, result_part(&parent, &predictor_kind)));
    TRY(feature_spec_estimate(NULL, &(FeatureSpec){predictor->options}, &parent.at.corpus, &shape, &memory));
    transaction_end(&parent.at.read);
    SCOPED(json_free) cJSON *request = json_object();
    json_add_str(request, "model", id);
    json_add_copy(request, "cut", body);
    return service_submit_job(service, &job_kind_cut, &parent.at.corpus, request, memory, job);
}
