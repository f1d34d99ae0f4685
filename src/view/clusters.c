/* A model's clusters, their labels and their terms. */
#include "clusters.h"

#include "kindred/model/models.h"
#include "kindred/store/monitors.h"
#include "kindred/view/members.h"
#include "member_order.h"

#include <stdlib.h>

Status cluster_render(const SummaryPart *summary, size_t fitted, size_t id, Str label, cJSON **object,
                      cJSON **examples) {
    SCOPED(json_free) cJSON *stored = NULL;
    TRY(json_parse(fitted < summary->k
                       ? summary->clusters[fitted]
                       : STR("{\"terms\":[],\"examples\":[],\"within_ss\":null,\"silhouette\":null}"),
                   &stored));
    *object = json_object();
    json_add_integer(*object, "id", (int64_t)id);
    json_add_str(*object, "label", label);
    for (const cJSON *member = stored->child; member; member = member->next)
        if (strcmp(member->string, "examples") == 0)
            json_add_array(*object, "examples");
        else
            json_add_copy(*object, member->string, member);
    *examples = cJSON_DetachItemFromObjectCaseSensitive(stored, "examples");
    return json_lost_a_child(*object) ? FAIL_NO_MEMORY() : STATUS_OK;
}

Status model_describe_cluster(Model *model, size_t id, Str label, const Passing *passing, cJSON **reply) {
    const SummaryPart *summary;
    SCOPED(json_free) cJSON *object = NULL;
    SCOPED(json_free) cJSON *stored = NULL;
    TRY(MODEL_PART(model, PART_SUMMARY, summary));
    TRY(cluster_render(summary, model_fitted_cluster(model, id), id, label, &object, &stored));
    TRY(examples_add(cJSON_GetObjectItemCaseSensitive(object, "examples"), model, id, stored, passing));
    *reply = json_take(&object);
    return STATUS_OK;
}

/* `*passing` is NULL without a filter. */
static Status find_passing(Model *model, const cJSON *filter_json, Passing **passing) {
    SelectionRequest request = {model, .order = SORT_ARRIVAL};
    Selection selection;
    const MemberLocations *locations;
    *passing = NULL;
    TRY(model_read_filter(model, filter_json, &request.filter));
    if (filter_is_empty(&request.filter))
        return STATUS_OK;
    TRY(selection_make(&request, &selection));
    TRY(model_locations(model, &locations));
    TRY(ALLOC(&model->arena, *passing, 1));
    return passing_make(model, locations, selection.members, selection.count, *passing);
}

static Status describe_passing(Model *model, size_t cluster, Str label, const Passing *passing,
                               cJSON **reply) {
    TRY(model_describe_cluster(model, cluster, label, passing, reply));
    if (!passing)
        return STATUS_OK;
    double size = (double)group_size(&passing->groups, cluster);
    cJSON_SetNumberHelper(cJSON_GetObjectItemCaseSensitive(*reply, "size"), size);
    cJSON_SetNumberHelper(cJSON_GetObjectItemCaseSensitive(*reply, "share"),
                          size ? size / (double)passing->count : 0);
    return STATUS_OK;
}

Status model_list_clusters(Model *model, const cJSON *filter, Listing *listing) {
    const SummaryPart *summary;
    Passing *passing;
    Str *labels;
    TRY(MODEL_PART(model, PART_SUMMARY, summary));
    TRY(model_labels(model, &labels));
    TRY(find_passing(model, filter, &passing));
    for (size_t cluster = listing_start(listing); cluster < model->k && listing_row(listing, cluster);
         cluster++) {
        cJSON *object;
        TRY(describe_passing(model, cluster, labels[cluster], passing, &object));
        row_members(listing, object);
    }
    cJSON *extras = listing_extras(listing);
    if (passing) {
        json_add_integer(extras, "documents", (int64_t)passing->count);
        json_add_integer(extras, "unassigned", (int64_t)(passing->count - passing->groups.starts[model->k]));
        return STATUS_OK;
    }
    SCOPED(json_free) cJSON *metrics = NULL;
    TRY(json_parse(*summary->metrics, &metrics));
    json_add_copy(extras, "documents", json_get(metrics, "documents"));
    json_add_copy(extras, "unassigned", json_get(metrics, "unassigned"));
    return STATUS_OK;
}

Status model_get_cluster(Model *model, size_t cluster, const cJSON *filter, cJSON **reply) {
    Passing *passing;
    Str *labels;
    TRY(model_labels(model, &labels));
    TRY(find_passing(model, filter, &passing));
    return describe_passing(model, cluster, labels[cluster], passing, reply);
}

Status cluster_parse_id(Str text, size_t count, size_t *cluster) {
    if (text.length && strspn(text.data, "0123456789") == text.length &&
        (*cluster = strtoul(text.data, NULL, 10)) < count)
        return STATUS_OK;
    return FAIL(STATUS_NOT_FOUND, "cluster_not_found",
                "There is no cluster `%.*s`. There are %zu, from 0 up.", STR_ARG(text), count);
}

Status model_find_cluster(const Model *model, Str id, bool or_unassigned, size_t *cluster) {
    *cluster = model_cluster_count(model);
    return or_unassigned && str_equal(id, STR("unassigned")) ? STATUS_OK
                                                             : cluster_parse_id(id, *cluster, cluster);
}

Status cluster_read_label(Arena *arena, const cJSON *body, Str *label) {
    const cJSON *given = json_get(body, "label");
    *label = (Str){0};
    if (cJSON_IsString(given))
        TRY(json_unpack(arena, given->valuestring, label));
    if (given && (!label->length || label->length > LABEL_BYTES))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "label",
                          "`label` must be a string of 1 to %d bytes, or null for the automatic one.",
                          LABEL_BYTES);
    return STATUS_OK;
}

Status model_set_label(Model *model, size_t cluster, const cJSON *body) {
    TRY(json_only_keys(body, CHOICES("label")));
    if (!body->child)
        return STATUS_OK;
    Str label;
    TRY(cluster_read_label(&model->arena, body, &label));
    transaction_end(&model->read);
    SCOPED(transaction_end) Transaction *write = NULL;
    TRY(transaction_write(model->service->database, &write));
    TRY(results_set_label(write, model->result.id, cluster, label));
    TRY(transaction_commit(&write));
    cache_note_edit(model->service->cache);
    service_changed(model->service);
    TRY(transaction_read(model->service->database, &model->read));
    return corpora_get(model->read, model->result.corpus_id, &model->arena, &model->corpus);
}

Status model_list_terms(Model *model, size_t cluster, TermRank rank, Listing *listing) {
    const Description *description;
    RankedTerm *terms;
    size_t count = 0, fitted = model_fitted_cluster(model, cluster);
    TRY(MODEL_PART(model, PART_DESCRIPTION, description));
    if (fitted < model->k)
        TRY(description_terms(&model->arena, description, fitted, rank, &terms, &count));
    listing_columns(listing, CHOICES("term", "stem", "weight"));
    for (size_t i = listing_start(listing); i < count && listing_row(listing, i); i++) {
        row_str(listing, "term", terms[i].term);
        row_str(listing, "stem", terms[i].stem);
        row_float(listing, "weight", (float)terms[i].weight);
    }
    return STATUS_OK;
}
