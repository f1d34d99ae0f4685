/* A model's stored figures, and its agreement with known labels or with another model. */
#include "../model/summary.h"
#include "kindred/metrics/agreement.h"
#include "kindred/model/models.h"
#include "kindred/model/parts.h"
#include "kindred/view/members.h"

enum { MOST_CELLS = 250000 };

/* Another partition of the model's members. */
typedef struct {
    int32_t *labels; /* by member; negative where there is none */
    const Str *names;
    size_t count;
} Partition;

static Status partition_by_field(Model *model, const char *name, Partition *partition) {
    const CorpusField *field;
    TRY(corpus_require_field(&model->corpus, name, "label_field", &field));
    const MemberColumn *joined;
    TRY(model_column(model, (ColumnRequest){name, true}, NULL, &joined));
    for (size_t i = 0; i < joined->count; i++)
        partition->labels[joined->members[i]] = joined->column.codes[i];
    partition->names = joined->column.levels;
    partition->count = joined->column.level_count;
    return STATUS_OK;
}

static Status partition_by_model(Model *model, const char *id, Model *other, Partition *partition) {
    Status status = model_open(model->service, str_from(id), other);
    if (status == STATUS_NOT_FOUND)
        return FAIL_FIELD(STATUS_INVALID, "model_not_found", "against", "%s", error_last()->detail);
    TRY(status);
    const Interner *index;
    const Members *ours, *theirs;
    Str *names;
    TRY(MODEL_PART(other, PART_INDEX, index));
    TRY(model_members(model, &ours));
    TRY(model_members(other, &theirs));
    TRY(model_labels(other, &names));
    Run run = service_run(model->service);
    Dataset dataset = {ours->count, ours->ids};
    uint32_t *joined = NULL;
    if (!ours->ids || corpus_removal_count(&model->corpus))
        TRY(model_join(model, &run, NULL, &(DatasetParts){0}, &model->arena, &dataset, &joined));
    for (size_t i = 0; i < dataset.count; i++) {
        uint32_t member = interner_find(index, dataset.ids[i]);
        if (member != INTERNER_ABSENT)
            partition->labels[joined ? joined[i] : i] = theirs->assignments.labels[member];
    }
    partition->names = names;
    partition->count = other->k;
    return STATUS_OK;
}

static void add_contingency(cJSON *reply, const Agreement *agreement, const Model *model,
                            const Partition *partition) {
    size_t k = model_cluster_count(model);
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
        if (!model_cluster_is_live(model, cluster) && (cell == end || cell->cluster != cluster))
            continue;
        json_add_integer(clusters, NULL, (int64_t)cluster);
        cJSON *row = json_add_array(counts, NULL);
        for (size_t label = 0; label < partition->count; label++) {
            bool filled = cell < end && cell->cluster == cluster && cell->label == label;
            json_add_integer(row, NULL, filled ? cell++->count : 0);
        }
    }
}

static Status add_agreement(Model *model, const char *label_field, const char *against, cJSON *reply) {
    SCOPED(model_close) Model other = {0};
    const Members *members;
    Partition partition = {0};
    Agreement agreement;
    TRY(model_members(model, &members));
    TRY(ALLOC(&model->arena, partition.labels, members->count));
    memset(partition.labels, -1, members->count * sizeof *partition.labels);
    TRY(label_field ? partition_by_field(model, label_field, &partition)
                    : partition_by_model(model, against, &other, &partition));
    TRY(agreement_measure(&model->arena, members->assignments.labels, members->k, partition.labels,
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
    add_contingency(reply, &agreement, model, &partition);
    return STATUS_OK;
}

/* A monitor's figures are its last refit's, but its counts are those of the window now. */
static Status recount(Model *model, cJSON *metrics) {
    const Members *members;
    size_t unassigned = 0;
    TRY(model_members(model, &members));
    for (size_t i = 0; i < members->count; i++)
        unassigned += members->assignments.labels[i] == CLUSTER_NONE;
    cJSON_DeleteItemFromObjectCaseSensitive(metrics, "documents");
    cJSON_DeleteItemFromObjectCaseSensitive(metrics, "unassigned");
    json_add_integer(metrics, "documents", (int64_t)members->count);
    json_add_integer(metrics, "unassigned", (int64_t)unassigned);
    return STATUS_OK;
}

Status model_get_metrics(Model *model, const char *label_field, const char *against, cJSON **reply) {
    if (label_field && against)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "against",
                          "Give `label_field` or `against`, not both.");
    const SummaryPart *summary;
    SCOPED(json_free) cJSON *metrics = NULL;
    TRY(MODEL_PART(model, PART_SUMMARY, summary));
    if (summary->metrics)
        TRY(json_parse(*summary->metrics, &metrics));
    else
        metrics = summary_blank_metrics();
    if (model->monitor)
        TRY(recount(model, metrics));
    if ((label_field || against) && !model_is_waiting(model))
        TRY(add_agreement(model, label_field, against, metrics));
    *reply = json_take(&metrics);
    return STATUS_OK;
}

Status model_list_selection(Model *model, Listing *listing) {
    const SummaryPart *summary;
    TRY(MODEL_PART(model, PART_SUMMARY, summary));
    for (size_t i = listing_start(listing); i < summary->trial_count && listing_row(listing, i); i++) {
        cJSON *trial;
        TRY(json_parse(summary->selection[i], &trial));
        row_members(listing, trial);
    }
    SCOPED(json_free) cJSON *resource = NULL;
    TRY(json_parse(str_from(model->result.summary), &resource));
    json_add_copy(listing_extras(listing), "criterion", json_get(resource, "criterion"));
    return STATUS_OK;
}
