#include "labels_and_top_terms.h"

#include <stdio.h>

/* One cluster's JSON and label, while they are redacted. */
typedef struct {
    RemainingContent *content;
    Arena *arena;
    const Interner *columns; /* numbers the stems */
    size_t number;
    cJSON *object;
    Str label;
    bool label_is_lost;
} ClusterRedaction;

static cJSON *member_of(const cJSON *object, const char *key) {
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static void remove_item(cJSON *parent, cJSON *item) {
    cJSON_Delete(cJSON_DetachItemViaPointer(parent, item));
}

static Status redact_terms(const ClusterRedaction *cluster) {
    RemainingContent *content = cluster->content;
    cJSON *terms = member_of(cluster->object, "terms");
    for (cJSON *item = terms->child, *next; item; item = next) {
        Str stem, term;
        bool held;
        next = item->next;
        TRY(json_unpack(cluster->arena, member_of(item, "stem")->valuestring, &stem));
        uint32_t column = interner_find(cluster->columns, stem);
        if ((held = column != INTERNER_ABSENT))
            TRY(remaining_has_term(content, cluster->number, column, &held));
        if (!held) {
            remove_item(terms, item);
            continue;
        }
        TRY(remaining_spell(content, column, &term));
        const char *packed = json_key(cluster->arena, term);
        if (!packed || !cJSON_SetValuestring(member_of(item, "term"), packed))
            return FAIL_NO_MEMORY();
        /* A label may list a term as other clusters spell it. */
        TRY(label_strike(&content->clusters[cluster->number].sought, &(Document){.text = term}));
    }
    return STATUS_OK;
}

static Status redact_examples(const ClusterRedaction *cluster) {
    cJSON *examples = member_of(cluster->object, "examples");
    for (cJSON *item = examples->child, *next; item; item = next) {
        Str id;
        next = item->next;
        TRY(json_unpack(cluster->arena, member_of(item, "id")->valuestring, &id));
        uint32_t member = interner_find(cluster->content->ids, id);
        if (member == INTERNER_ABSENT || cluster->content->locations->times[member] == TIME_NONE)
            remove_item(examples, item);
    }
    return STATUS_OK;
}

static Status mode_is_held(const ClusterRedaction *cluster, const cJSON *mode, bool *held) {
    const Features *learnt = &cluster->content->learnt;
    Str value;
    *held = false;
    TRY(json_unpack(cluster->arena, mode->valuestring, &value));
    for (size_t i = 0; i < learnt->category_count; i++) {
        const Column *category = &learnt->categories[i];
        for (size_t level = 0; strcmp(category->name, mode->string) == 0 && level < category->level_count;
             level++)
            if (str_equal(category->levels[level], value))
                return remaining_has_level(cluster->content, cluster->number, i, level, held);
    }
    return STATUS_OK;
}

/* `values` is an object by field. A mean quotes no single document, so it stays while any member does. */
static Status redact_values(ClusterRedaction *cluster, cJSON *values) {
    const RemainingContent *content = cluster->content;
    for (cJSON *value = values ? values->child : NULL, *next; value; value = next) {
        bool has_name = corpus_field(&content->open->at.corpus, value->string);
        bool held = has_name && content->clusters[cluster->number].remaining;
        next = value->next;
        if (held && cJSON_IsString(value))
            TRY(mode_is_held(cluster, value, &held));
        if (held)
            continue;
        cluster->label_is_lost |=
            memmem(cluster->label.data, cluster->label.length, value->string, strlen(value->string)) != NULL;
        value->type = cJSON_NULL;
        if (!has_name)
            remove_item(values, value);
    }
    return STATUS_OK;
}

static Status redact_cluster(ClusterRedaction *cluster, Str *json, Str *label) {
    RemainingContent *content = cluster->content;
    SCOPED(json_free) cJSON *object = NULL;
    TRY(json_parse(*json, &object));
    cluster->object = object;
    TRY(redact_terms(cluster));
    TRY(redact_examples(cluster));
    TRY(redact_values(cluster, member_of(object, "modes")));
    /* An SVD's components are no fields. */
    if (content->spec.features.options.svd <= 0) {
        TRY(redact_values(cluster, member_of(object, "center")));
        TRY(redact_values(cluster, member_of(object, "center_sd")));
    }
    TRY(json_print(cluster->arena, object, json));

    if (json_get(object, "origin")) /* its label is the user's */
        return STATUS_OK;
    bool held = content->clusters[cluster->number].remaining && !cluster->label_is_lost;
    if (held && (content->learnt.source != SOURCE_FIELDS || content->spec.group_field))
        TRY(remaining_has_label(content, cluster->number, &held));
    char plain[32];
    snprintf(plain, sizeof plain, "cluster %zu", cluster->number);
    return held ? STATUS_OK : str_copy(cluster->arena, str_from(plain), label);
}

void drop_field_warnings(const Corpus *corpus, cJSON *object) {
    cJSON *warnings = member_of(object, "warnings");
    for (cJSON *item = warnings ? warnings->child : NULL, *next; item; item = next) {
        next = item->next;
        if (corpus->past_field_count && strchr(item->valuestring, '`'))
            remove_item(warnings, item);
    }
}

Status redact_clusters(RemainingContent *content, Bundle *bundle) {
    SCOPED(interner_free) Interner columns = {0};
    SCOPED(json_free) cJSON *metrics = NULL;
    FitSummary summary;
    TRY(fit_part_kinds[FIT_SUMMARY].unpack(NULL, bundle, &summary));
    TRY(index_strings(content->learnt.vocabulary.stems, content->learnt.vocabulary.count, &columns));
    for (size_t i = 0; i < summary.k; i++)
        TRY(redact_cluster(
            &(ClusterRedaction){content, bundle->arena, &columns, i, .label = summary.labels[i]},
            &summary.clusters[i], &summary.labels[i]));
    TRY(json_parse(*summary.metrics, &metrics));
    if (content->learnt.source == SOURCE_FIELDS)
        drop_field_warnings(&content->open->at.corpus, metrics);
    TRY(json_print(bundle->arena, metrics, summary.metrics));
    TRY(bundle_put_strings(bundle, "summary.metrics", summary.metrics, 1));
    TRY(bundle_put_strings(bundle, "summary.clusters", summary.clusters, summary.k));
    TRY(bundle_put_strings(bundle, "description.labels", summary.labels, summary.k));
    return bundle_put_strings(bundle, "summary.labels", summary.labels, summary.k);
}
