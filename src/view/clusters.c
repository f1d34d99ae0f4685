/* Clusters as clients see them: what the fit said of each, with the view's own counts. */
#include "kindred/store/monitors.h"
#include "kindred/view/examples.h"
#include "kindred/view/reads.h"

Status cluster_add_summary(cJSON *object, const FitSummary *summary, size_t fitted, cJSON **examples) {
    SCOPED(json_free) cJSON *stored = NULL;
    TRY(json_parse(fitted < summary->k
                       ? summary->clusters[fitted]
                       : STR("{\"terms\":[],\"examples\":[],\"within_ss\":null,\"silhouette\":null}"),
                   &stored));
    for (const cJSON *member = stored->child; member; member = member->next)
        if (strcmp(member->string, "examples") == 0)
            json_add_array(object, "examples");
        else if (!json_get(object, member->string))
            json_add_copy(object, member->string, member);
    if (!json_get(object, "cohesion"))
        json_add_null(object, "cohesion");
    if (!json_get(object, "origin"))
        json_add_text(object, "origin", "found");
    *examples = cJSON_DetachItemFromObjectCaseSensitive(stored, "examples");
    return json_lost_a_child(object) ? FAIL_NO_MEMORY() : STATUS_OK;
}

static Status count(View *view, const ClusterQuery *query, const cJSON *filter_json, cJSON *extras,
                    ClusterCounts *counts, Str **labels) {
    Filter filter;
    *counts = (ClusterCounts){0};
    TRY(view_read_filter(view, filter_json, &filter));
    TRY(view->functions->count_clusters(view, query, &filter, counts, extras));
    view_release(view);
    return view->functions->labels(view, labels);
}

static Status render(View *view, const ClusterCounts *counts, size_t id, Str label, cJSON **reply) {
    const FitSummary *summary;
    SCOPED(json_free) cJSON *object = json_object();
    SCOPED(json_free) cJSON *stored = NULL;
    TRY(VIEW_PART(view, FIT_SUMMARY, summary));
    json_add_integer(object, "id", (int64_t)id);
    json_add_str(object, "label", label);
    view->functions->add_counts(view, counts, id, object);
    TRY(cluster_add_summary(object, summary, view->clusters[id].fitted, &stored));
    TRY(examples_add(object, view, id, stored, counts));
    *reply = json_take(&object);
    return STATUS_OK;
}

Status view_list_clusters(View *view, const ClusterQuery *query, const cJSON *filter, Listing *listing) {
    ClusterCounts counts;
    Str *labels;
    TRY(count(view, query, filter, listing_extras(listing), &counts, &labels));
    if (view->follows_corpus)
        listing_columns(listing, CHOICES("id", "label", "state"));
    for (size_t i = listing_start(listing); i < view->cluster_count; i++) {
        size_t id = counts.order ? counts.order[i] : i;
        cJSON *object;
        if (id == UINT32_MAX)
            continue;
        if (!listing_row(listing, i))
            break;
        TRY(render(view, &counts, id, labels[id], &object));
        row_members(listing, object);
    }
    return STATUS_OK;
}

Status view_get_cluster(View *view, Str cluster, const ClusterQuery *query, const cJSON *filter,
                        cJSON **reply) {
    ClusterCounts counts;
    Str *labels;
    size_t id;
    TRY(cluster_parse_id(cluster, view->cluster_count, &id));
    TRY(count(view, &(ClusterQuery){query->state, query->period, &id}, filter, NULL, &counts, &labels));
    return render(view, &counts, id, labels[id], reply);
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

Status view_list_terms(View *view, Str cluster, TermRank rank, Listing *listing) {
    const Description *description;
    RankedTerm *terms;
    size_t id, count = 0;
    view_release(view);
    TRY(cluster_parse_id(cluster, view->cluster_count, &id));
    TRY(VIEW_PART(view, FIT_DESCRIPTION, description));
    if (view->clusters[id].fitted < view->k)
        TRY(description_terms(&view->at->arena, description, view->clusters[id].fitted, rank, &terms,
                              &count));
    listing_columns(listing, CHOICES("term", "stem", "weight"));
    for (size_t i = listing_start(listing); i < count && listing_row(listing, i); i++) {
        row_str(listing, "term", terms[i].term);
        row_str(listing, "stem", terms[i].stem);
        row_float(listing, "weight", (float)terms[i].weight);
    }
    return STATUS_OK;
}
