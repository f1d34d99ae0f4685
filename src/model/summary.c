#include "summary.h"
#include "kindred/metrics/coherence.h"
#include "kindred/metrics/cohesion.h"
#include "kindred/view/reads.h"

#include <math.h>

/* By cluster; NULL where they do not apply. */
typedef struct {
    double *cohesions, *coherences, *usages;
    double mean_coherence;
    int32_t *modes; /* [k][category_count] */
} Extras;

/* A topic is judged by its likeliest terms, as is usual; other clusters by the terms that they show. */
static Status top_term_ids(Arena *arena, const FitResults *results, size_t cluster, TermIds *list) {
    SCOPED(arena_free) Arena scratch = {0};
    RankedTerm *terms = results->description->clusters[cluster].terms;
    size_t count = results->description->clusters[cluster].term_count;
    if (results->clustering->fit.term_probabilities)
        TRY(description_terms(&scratch, results->description, cluster, RANK_PROBABILITY, &terms, &count));
    uint32_t *ids;
    TRY(ALLOC(arena, ids, COHERENCE_TERMS));
    *list = (TermIds){.terms = ids};
    for (size_t i = 0; i < count && list->count < COHERENCE_TERMS; i++)
        ids[list->count++] = (uint32_t)terms[i].column;
    return STATUS_OK;
}

static Status measure_coherence(const Run *run, Arena *arena, const FitResults *results, Extras *extras) {
    size_t k = results->clustering->fit.k;
    TermIds *lists;
    TRY(ALLOC(arena, lists, k));
    TRY(ALLOC(arena, extras->coherences, k));
    for (size_t cluster = 0; cluster < k; cluster++)
        TRY(top_term_ids(arena, results, cluster, &lists[cluster]));
    return coherence_npmi(run, &results->training->features.term_counts, lists, k, extras->coherences,
                          &extras->mean_coherence);
}

/* Fields and coordinates are not compared by angle, and have their silhouettes. */
static Status measure_cohesion(const Run *run, Arena *arena, const Features *features, const Fit *fit,
                               Extras *extras) {
    bool by_vectors = features->encoded || features->source == SOURCE_VECTOR;
    if (!source_is_terms(features->source) && !(by_vectors && features->matrix.columns >= LEAST_EMBEDDING))
        return STATUS_OK;
    TRY(ALLOC(arena, extras->cohesions, fit->k));
    return cohesion_measure(run, by_vectors ? &features->matrix : &features->term_counts,
                            features->vocabulary.idf, fit->assignments.labels, fit->k, extras->cohesions);
}

static Status measure_usage(Arena *arena, const Fit *fit, size_t rows, Extras *extras) {
    TRY(ALLOC(arena, extras->usages, fit->k));
    for (size_t row = 0; row < rows; row++)
        for (size_t cluster = 0; cluster < fit->k; cluster++)
            extras->usages[cluster] += fit->assignments.weights[row * fit->k + cluster] / (double)rows;
    return STATUS_OK;
}

/* `tally` is all zero before and after. */
static int32_t commonest(const int32_t *codes, const uint32_t *rows, size_t count, uint32_t *tally) {
    int32_t best = -1;
    for (size_t i = 0; i < count; i++) {
        int32_t code = codes[rows[i]];
        if (code >= 0 && ++tally[code] && (best < 0 || tally[code] + (code < best) > tally[best]))
            best = code;
    }
    for (size_t i = 0; i < count; i++)
        if (codes[rows[i]] >= 0)
            tally[codes[rows[i]]] = 0;
    return best;
}

static Status find_modes(Arena *arena, const Features *features, const Fit *fit, Extras *extras) {
    Grouping groups;
    TRY(group_by_label(arena, fit->assignments.labels, features->rows, fit->k, &groups));
    TRY(ALLOC(arena, extras->modes, fit->k * features->category_count));
    for (size_t i = 0; i < features->category_count; i++) {
        uint32_t *tally;
        TRY(ALLOC(arena, tally, features->categories[i].level_count));
        for (size_t cluster = 0; cluster < fit->k; cluster++)
            extras->modes[cluster * features->category_count + i] =
                commonest(features->categories[i].codes, groups.members + groups.starts[cluster],
                          group_size(&groups, cluster), tally);
    }
    return STATUS_OK;
}

static void add_words(cJSON *object, const FitResults *results, size_t cluster) {
    const ClusterDescription *described = &results->description->clusters[cluster];
    cluster_add_terms(object, described);
    cJSON *examples = json_add_array(object, "examples");
    for (size_t i = 0; i < described->example_count; i++) {
        uint32_t row = described->examples[i];
        cJSON *example = json_add_object(examples, NULL);
        json_add_str(example, "id", results->training->ids[results->training->features.row_documents[row]]);
        json_add_float(example, "score", results->clustering->fit.assignments.scores[row]);
    }
}

static void add_center(Arena *arena, cJSON *object, const FitResults *results, size_t cluster) {
    const Features *features = &results->training->features;
    cJSON *center = json_add_object(object, "center");
    cJSON *deviations = results->standardized ? json_add_object(object, "center_sd") : NULL;
    for (size_t column = 0; column < features->matrix.columns; column++) {
        const char *name = json_key(arena, features->column_names[column]);
        double value = results->clustering->field_centers[cluster * features->matrix.columns + column];
        double scale = features->column_scales[column];
        json_add_number(center, name, value);
        if (deviations)
            json_add_float(deviations, name,
                           scale > 0 ? (float)((value - features->column_origins[column]) / scale) : 0);
    }
}

static cJSON *cluster_json(Arena *arena, const FitResults *results, const Extras *extras, size_t cluster) {
    const Clustering *clustering = results->clustering;
    const Features *features = &results->training->features;
    cJSON *object = json_object();
    if (clustering->fit.given && clustering->fit.given[cluster])
        json_add_text(object, "origin", "given");
    json_add_integer(object, "size", clustering->sizes[cluster]);
    json_add_number(object, "share", clustering->sizes[cluster] / (double)features->documents);
    add_words(object, results, cluster);
    json_add_number(object, "within_ss", clustering->cluster_within_ss[cluster]);
    json_add_float(object, "silhouette", (float)clustering->cluster_silhouettes[cluster]);
    if (extras->coherences)
        json_add_float(object, "coherence", (float)extras->coherences[cluster]);
    if (extras->usages)
        json_add_float(object, "usage", (float)extras->usages[cluster]);
    if (clustering->field_centers && features->column_names && features->matrix.columns)
        add_center(arena, object, results, cluster);
    cJSON *modes = extras->modes ? json_add_object(object, "modes") : NULL;
    for (size_t i = 0; modes && i < features->category_count; i++) {
        const Column *column = &features->categories[i];
        int32_t code = extras->modes[cluster * features->category_count + i];
        json_add_str(modes, column->name, code < 0 ? (Str){0} : column->levels[code]);
    }
    if (extras->cohesions)
        json_add_number(object, "cohesion", round(100 * extras->cohesions[cluster]) / 100);
    return object;
}

void summary_add_counts(cJSON *object, const TrainingSet *training, const Clustering *clustering) {
    size_t unassigned = training->features.documents;
    for (size_t cluster = 0; cluster < clustering->fit.k; cluster++)
        unassigned -= clustering->sizes[cluster];
    json_add_integer(object, "documents", (int64_t)training->features.documents);
    json_add_integer(object, "unassigned", (int64_t)unassigned);
}

static cJSON *metrics_json(const Run *run, const FitResults *results, const Extras *extras) {
    const Clustering *clustering = results->clustering;
    cJSON *object = json_object();
    json_add_integer(object, "k", (int64_t)clustering->fit.k);
    summary_add_counts(object, results->training, clustering);
    json_add_figures(object, &clustering->fit.figures);
    json_add_integer(object, "silhouette_sample", (int64_t)clustering->silhouettes.count);
    json_add_number(object, "coherence", extras->mean_coherence);
    json_add_warnings(object, run->warnings);
    return object;
}

static cJSON *trial_json(const Trial *trial, bool chosen) {
    static const char *const profile[SILHOUETTE_PROFILE_SIZE] = {"mean", "min", "q1", "median", "q3", "max"};
    cJSON *object = json_object();
    json_add_integer(object, "k", (int64_t)trial->k);
    json_add_bool(object, "chosen", chosen);
    json_add_figures(object, &trial->figures);
    json_add_number(object, "merit", trial->figures.merit);
    cJSON *clusters = json_add_array(object, "clusters");
    for (size_t cluster = 0; trial->sizes && cluster < trial->cluster_count; cluster++) {
        cJSON *item = json_add_object(clusters, NULL);
        json_add_integer(item, "size", trial->sizes[cluster]);
        cJSON *silhouette = trial->silhouettes ? json_add_object(item, "silhouette") : NULL;
        for (size_t i = 0; silhouette && i < SILHOUETTE_PROFILE_SIZE; i++)
            json_add_float(silhouette, profile[i], trial->silhouettes[cluster * SILHOUETTE_PROFILE_SIZE + i]);
    }
    return object;
}

static Status print_and_free(Arena *arena, cJSON *tree, Str *text) {
    SCOPED(json_free) cJSON *owned = tree;
    return json_print(arena, owned, text);
}

static Status save_selection(Arena *scratch, const Clustering *clustering, Bundle *bundle) {
    const Fit *fit = &clustering->fit;
    Str *trials;
    TRY(ALLOC(scratch, trials, fit->trial_count));
    for (size_t i = 0; i < fit->trial_count; i++)
        TRY(print_and_free(scratch, trial_json(&fit->trials[i], i == clustering->chosen_trial), &trials[i]));
    TRY(bundle_put_size(bundle, "summary.trials", fit->trial_count));
    return bundle_put_strings(bundle, "summary.selection", trials, fit->trial_count);
}

Status summary_save(const Run *run, const FitResults *results, Bundle *bundle) {
    const Features *features = &results->training->features;
    const Fit *fit = &results->clustering->fit;
    SCOPED(arena_free) Arena scratch = {0};
    Extras extras = {.mean_coherence = NAN};
    if (features->vocabulary.count && fit->k)
        TRY(measure_coherence(run, &scratch, results, &extras));
    TRY(measure_cohesion(run, &scratch, features, fit, &extras));
    if (fit->assignments.weights)
        TRY(measure_usage(&scratch, fit, features->rows, &extras));
    if (features->category_count)
        TRY(find_modes(&scratch, features, fit, &extras));

    Str *clusters, *labels, metrics;
    TRY(ALLOC(&scratch, clusters, fit->k));
    TRY(ALLOC(&scratch, labels, fit->k));
    for (size_t cluster = 0; cluster < fit->k; cluster++) {
        labels[cluster] = results->description->clusters[cluster].label;
        TRY(print_and_free(&scratch, cluster_json(&scratch, results, &extras, cluster), &clusters[cluster]));
    }
    TRY(print_and_free(&scratch, metrics_json(run, results, &extras), &metrics));
    TRY(bundle_put_size(bundle, "summary.k", fit->k));
    TRY(bundle_put_strings(bundle, "summary.labels", labels, fit->k));
    TRY(bundle_put_strings(bundle, "summary.clusters", clusters, fit->k));
    TRY(bundle_put_strings(bundle, "summary.metrics", &metrics, 1));
    return save_selection(&scratch, results->clustering, bundle);
}
