/* A fit's stored figures, and its agreement with known labels or with another model. */
#include "kindred/metrics/agreement.h"
#include "kindred/view/members.h"
#include "kindred/view/reads.h"

/* Of a contingency table, which is sent with all its zeros. */
enum { MOST_CELLS = 250000 };

/* Another partition of the view's members. */
typedef struct {
    int32_t *labels; /* by member; negative where there is none */
    const Str *names;
    size_t count;
} Partition;

static Status partition_by_field(View *view, const char *name, Partition *partition) {
    const CorpusField *field;
    TRY(corpus_require_field(&view->at->corpus, name, "label_field", &field));
    const MemberColumn *joined;
    TRY(view_column(view, (ColumnRequest){name, true}, &FILTER_ALL, &joined));
    for (size_t i = 0; i < joined->count; i++)
        partition->labels[joined->members[i]] = joined->column.codes[i];
    partition->names = joined->column.levels;
    partition->count = joined->column.level_count;
    return STATUS_OK;
}

static Status partition_by_model(View *view, View *other, Partition *partition) {
    Run run = service_run(view->at->service);
    const Interner *index;
    const FitMembers *theirs;
    const MemberLocations *locations;
    Str *names;
    Loaded ours = {{view->members->count, view->members->ids}};
    TRY(VIEW_PART(other, FIT_MEMBER_IDS, index));
    TRY(VIEW_PART(other, FIT_MEMBERS, theirs));
    TRY(other->functions->labels(other, &names));
    if (view->follows_corpus || corpus_removal_count(&view->at->corpus)) {
        TRY(view->functions->locations(view, &locations));
        TRY(locations_load(&run, &view->at->arena, view->at, locations, NULL, &(DatasetParts){0}, &ours));
    }
    for (size_t i = 0; i < ours.dataset.count; i++) {
        uint32_t member = interner_find(index, ours.dataset.ids[i]);
        if (member != INTERNER_ABSENT)
            partition->labels[ours.places ? ours.places[i] : i] = theirs->members.assignments.labels[member];
    }
    *partition = (Partition){partition->labels, names, other->k};
    return STATUS_OK;
}

static void add_contingency(cJSON *reply, const Agreement *agreement, const View *view,
                            const Partition *partition) {
    size_t k = view->cluster_count;
    if (k * partition->count > MOST_CELLS) {
        json_add_null(reply, "contingency");
        json_add_text(cJSON_GetObjectItemCaseSensitive(reply, "warnings"), NULL,
                      "There are too many different labels for a contingency table.");
        return;
    }
    cJSON *table = json_add_object(reply, "contingency");
    cJSON *clusters = json_add_array(table, "clusters"), *labels = json_add_array(table, "labels");
    cJSON *counts = json_add_array(table, "counts");
    for (size_t label = 0; label < partition->count; label++)
        json_add_str(labels, NULL, partition->names[label]);
    const ContingencyCell *cell = agreement->cells, *end = cell + agreement->cell_count;
    for (size_t cluster = 0; cluster < k; cluster++) {
        if (!view->clusters[cluster].live && (cell == end || cell->cluster != cluster))
            continue;
        json_add_integer(clusters, NULL, (int64_t)cluster);
        cJSON *row = json_add_array(counts, NULL);
        for (size_t label = 0; label < partition->count; label++) {
            bool filled = cell < end && cell->cluster == cluster && cell->label == label;
            json_add_integer(row, NULL, filled ? cell++->count : 0);
        }
    }
}

static Status add_agreement(View *view, const char *label_field, View *against, cJSON *reply) {
    const Members *members = view->members;
    Partition partition = {0};
    Agreement agreement;
    TRY(ALLOC(&view->at->arena, partition.labels, members->count));
    memset(partition.labels, -1, members->count * sizeof *partition.labels);
    TRY(label_field ? partition_by_field(view, label_field, &partition)
                    : partition_by_model(view, against, &partition));
    TRY(agreement_measure(&view->at->arena, members->assignments.labels, members->k, partition.labels,
                          partition.count, members->count, &agreement));
    if (!agreement.rows)
        json_add_text(cJSON_GetObjectItemCaseSensitive(reply, "warnings"), NULL,
                      "No document has both a cluster and something to compare it with.");
    json_add_integer(reply, "compared", (int64_t)agreement.rows);
    json_add_number(reply, "nmi", agreement.nmi);
    json_add_number(reply, "mutual_information", agreement.mutual_information);
    json_add_number(reply, "ari", agreement.ari);
    json_add_number(reply, "purity", agreement.purity);
    json_add_number(reply, "label_entropy", agreement.label_entropy);
    json_add_number(reply, "cluster_entropy", agreement.cluster_entropy);
    add_contingency(reply, &agreement, view, &partition);
    return STATUS_OK;
}

/* The figures are the fit's, but the counts are those of the members now. */
static void recount(const View *view, cJSON *metrics) {
    const Members *members = view->members;
    size_t unassigned = 0;
    for (size_t i = 0; i < members->count; i++)
        unassigned += members->assignments.labels[i] == CLUSTER_NONE;
    cJSON_DeleteItemFromObjectCaseSensitive(metrics, "documents");
    cJSON_DeleteItemFromObjectCaseSensitive(metrics, "unassigned");
    json_add_integer(metrics, "documents", (int64_t)members->count);
    json_add_integer(metrics, "unassigned", (int64_t)unassigned);
}

void json_add_figures(cJSON *object, const Figures *figures) {
    json_add_number(object, "within_ss", figures->within_ss);
    json_add_number(object, "between_ss_ratio", figures->between_ss_ratio);
    json_add_number(object, "silhouette", figures->silhouette);
    json_add_number(object, "aicc", figures->aicc);
    json_add_number(object, "bic", figures->bic);
    json_add_number(object, "log_likelihood", figures->log_likelihood);
    json_add_number(object, "log_bayes_factor", figures->log_bayes_factor);
    json_add_number(object, "dispersion", figures->dispersion);
    json_add_number(object, "cost", figures->cost);
}

static cJSON *blank_metrics(void) {
    Fit blank = fit_blank(NULL);
    cJSON *object = json_object();
    json_add_integer(object, "k", 0);
    json_add_figures(object, &blank.figures);
    json_add_integer(object, "silhouette_sample", 0);
    json_add_null(object, "coherence");
    json_add_warnings(object, &(Warnings){1, {"There are no clusters to measure."}});
    return object;
}

Status view_get_metrics(View *view, const char *label_field, View *against, cJSON **reply) {
    TRY(view_take_members(view, NULL, &(Filter){0}));
    const FitSummary *summary;
    SCOPED(json_free) cJSON *metrics = NULL;
    TRY(VIEW_PART(view, FIT_SUMMARY, summary));
    if (summary->metrics)
        TRY(json_parse(*summary->metrics, &metrics));
    else
        metrics = blank_metrics();
    if (view->follows_corpus)
        recount(view, metrics);
    if ((label_field || against) && !view->waiting)
        TRY(add_agreement(view, label_field, against, metrics));
    *reply = json_take(&metrics);
    return STATUS_OK;
}

Status view_list_selection(View *view, Listing *listing) {
    const FitSummary *summary;
    view_release(view);
    TRY(VIEW_PART(view, FIT_SUMMARY, summary));
    for (size_t i = listing_start(listing); i < summary->trial_count && listing_row(listing, i); i++) {
        cJSON *trial;
        TRY(json_parse(summary->selection[i], &trial));
        row_members(listing, trial);
    }
    SCOPED(json_free) cJSON *resource = NULL;
    TRY(json_parse(str_from(view->resource), &resource));
    json_add_copy(listing_extras(listing), "criterion", json_get(resource, "criterion"));
    return STATUS_OK;
}
