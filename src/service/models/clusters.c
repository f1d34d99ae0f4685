/* A model's clusters, their labels and their terms. */
#include "clusters.h"

#include "forgetting.h"
#include "kindred/base/numbers.h"
#include "kindred/service/models.h"
#include "kindred/store/monitors.h"

#include <stdlib.h>
#include <unicode/utf8.h>

enum { EXAMPLES_SHOWN = 3, EXAMPLE_CHARACTERS = 1000, EXAMPLE_TERMS = 30 };

/* Dashboards poll clusters, and a text may be megabytes long. */
static void add_excerpt(cJSON *example, Str text) {
    size_t end = 0;
    for (size_t characters = 0; characters < EXAMPLE_CHARACTERS && end < text.length; characters++)
        U8_FWD_1_UNSAFE(text.data, end);
    json_add_str(example, "text", (Str){text.data, end});
    if (end < text.length)
        json_add_bool(example, "truncated", true);
}

static Status add_commonest_terms(Arena *scratch, cJSON *example, const Document *document) {
    float *counts;
    uint32_t *order;
    TRY(ALLOC(scratch, counts, document->term_count));
    TRY(ALLOC(scratch, order, document->term_count));
    for (size_t i = 0; i < document->term_count; i++)
        counts[i] = document->counts[i].count;
    TRY(sort_descending(counts, document->term_count, order));
    cJSON *shown = json_add_object(example, "counts");
    for (size_t i = 0; i < min_size(document->term_count, EXAMPLE_TERMS); i++)
        json_add_float(shown, json_key(scratch, document->counts[order[i]].term), counts[order[i]]);
    if (document->term_count > EXAMPLE_TERMS)
        json_add_bool(example, "truncated", true);
    return STATUS_OK;
}

static Status add_examples(cJSON *object, const cJSON *stored, DocumentFinder find, void *context) {
    SCOPED(arena_free) Arena scratch = {0};
    cJSON *shown = json_add_array(object, "examples");
    size_t count = 0;
    for (const cJSON *example = stored->child; example && count < EXAMPLES_SHOWN; example = example->next) {
        Str id;
        Document found;
        TRY(json_unpack(&scratch, json_get(example, "id")->valuestring, &id));
        TRY(find(context, id, &scratch, &found));
        if (!found.id.data)
            continue;
        cJSON *item = json_add_object(shown, NULL);
        json_add_str(item, "id", id);
        add_excerpt(item, found.text);
        if (found.counts && !found.text.data)
            TRY(add_commonest_terms(&scratch, item, &found));
        json_add_copy(item, "score", json_get(example, "score"));
        count++;
    }
    return STATUS_OK;
}

Status cluster_render(const SummaryPart *summary, size_t cluster, Str label, DocumentFinder find,
                      void *context, cJSON **reply) {
    SCOPED(json_free) cJSON *stored = NULL;
    TRY(json_parse(summary->clusters[cluster], &stored));
    SCOPED(json_free) cJSON *object = json_object();
    json_add_integer(object, "id", (int64_t)cluster);
    json_add_str(object, "label", label);
    for (const cJSON *member = stored->child; member; member = member->next) {
        if (strcmp(member->string, "examples") == 0)
            TRY(add_examples(object, member, find, context));
        else
            json_add_copy(object, member->string, member);
    }
    *reply = json_take(&object);
    return STATUS_OK;
}

static Status find_in_corpus(void *context, Str id, Arena *arena, Document *found) {
    Model *model = context;
    StoredDocument stored;
    TRY(documents_fetch(model->read, &model->corpus, &id, 1, arena, &stored));
    *found = stored.document;
    return STATUS_OK;
}

static Status drop_forgotten(Model *model, cJSON *terms) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(forgetting_end) Forgetting forgetting = {model->survivors};
    for (cJSON *term = terms ? terms->child : NULL, *next; term; term = next) {
        Str stem;
        bool forgotten;
        next = term->next;
        TRY(json_unpack(&scratch, json_get(term, "stem")->valuestring, &stem));
        TRY(term_is_forgotten(&forgetting, stem, &forgotten));
        if (forgotten)
            cJSON_Delete(cJSON_DetachItemViaPointer(terms, term));
    }
    return STATUS_OK;
}

Status model_list_clusters(Model *model, Listing *listing) {
    const SummaryPart *summary;
    Str *labels;
    TRY(MODEL_PART(model, PART_SUMMARY, summary));
    TRY(model_labels(model, &labels));
    for (size_t cluster = listing_start(listing); cluster < model->k && listing_row(listing, cluster);
         cluster++) {
        cJSON *object;
        TRY(model_describe_cluster(model, cluster, labels[cluster], &object));
        row_members(listing, object);
    }
    SCOPED(json_free) cJSON *metrics = NULL;
    TRY(json_parse(*summary->metrics, &metrics));
    json_add_copy(listing_extras(listing), "unassigned", json_get(metrics, "unassigned"));
    return STATUS_OK;
}

Status model_describe_cluster(Model *model, size_t fitted, Str label, cJSON **reply) {
    const SummaryPart *summary;
    TRY(MODEL_PART(model, PART_SUMMARY, summary));
    SCOPED(json_free) cJSON *object = NULL;
    TRY(cluster_render(summary, fitted, label, find_in_corpus, model, &object));
    TRY(drop_forgotten(model, cJSON_GetObjectItemCaseSensitive(object, "terms")));
    *reply = json_take(&object);
    return STATUS_OK;
}

Status model_get_cluster(Model *model, size_t cluster, cJSON **reply) {
    Str *labels;
    TRY(model_labels(model, &labels));
    return model_describe_cluster(model, cluster, labels[cluster], reply);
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
    cache_note_edit(model->service->models);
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
    SCOPED(forgetting_end) Forgetting forgetting = {model->survivors};
    for (size_t i = listing_start(listing); i < count; i++) {
        bool forgotten;
        TRY(term_is_forgotten(&forgetting, terms[i].stem, &forgotten));
        if (forgotten)
            continue;
        if (!listing_row(listing, i))
            break;
        row_str(listing, "term", terms[i].term);
        row_str(listing, "stem", terms[i].stem);
        row_float(listing, "weight", (float)terms[i].weight);
    }
    return STATUS_OK;
}
