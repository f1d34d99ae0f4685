#include "kindred/view/reads.h"

#include "kindred/corpus/filters.h"

#include <stdlib.h>

void view_close(View **view) {
    if (!*view)
        return;
    cache_give_back(&(*view)->derived);
    (*view)->functions->close(*view);
    *view = NULL;
}

Status view_read_filter(View *view, const cJSON *json, Filter *filter) {
    return filter_from_json(&view->at->arena, json, view->waiting ? NULL : &view->at->corpus, filter);
}

/* Whether a bound is a date, with or without a time of day, that names no offset. */
static bool is_local(const char *bound) {
    const size_t date = strlen("2000-01-01");
    return strlen(bound) >= date && bound[4] == '-' && (!bound[date] || !strpbrk(bound + date + 1, "Zz+- "));
}

static Status read_bound(Arena *arena, const Zone *zone, const cJSON *filter, const char *key,
                         int64_t *time) {
    Str text;
    TRY(json_scalar_text(arena, json_get(filter, key), &text));
    TRY(str_copy(arena, text, &text));
    if (text.data && is_local(text.data))
        *time = zone_to_utc(zone, *time);
    return STATUS_OK;
}

Status view_read_local_filter(View *view, const cJSON *json, const Zone *zone, Filter *filter) {
    TRY(view_read_filter(view, json, filter));
    TRY(read_bound(&view->at->arena, zone, json, "from", &filter->from));
    TRY(read_bound(&view->at->arena, zone, json, "to", &filter->to));
    return filter_check(filter);
}

Status view_take_members(View *view, const cJSON *json, Filter *filter) {
    TRY(view_read_filter(view, json, filter));
    return view->functions->take_members(view,
                                         view->waiting ? (TimeSpan){0} : view->functions->span(view, filter));
}

Status cluster_parse_id(Str text, size_t count, size_t *cluster) {
    if (text.length && strspn(text.data, "0123456789") == text.length &&
        (*cluster = strtoul(text.data, NULL, 10)) < count)
        return STATUS_OK;
    return FAIL(STATUS_NOT_FOUND, "cluster_not_found",
                "There is no cluster `%.*s`. There are %zu, from 0 up.", STR_ARG(text), count);
}

Status cluster_parse_id_or_unassigned(Str text, size_t count, size_t *cluster) {
    *cluster = count;
    return str_equal(text, STR("unassigned")) ? STATUS_OK : cluster_parse_id(text, count, cluster);
}

void cluster_add_terms(cJSON *cluster, const ClusterDescription *described) {
    cJSON *terms = json_add_array(cluster, "terms");
    for (size_t i = 0; i < described->term_count; i++) {
        cJSON *term = json_add_object(terms, NULL);
        json_add_str(term, "term", described->terms[i].term);
        json_add_str(term, "stem", described->terms[i].stem);
        json_add_float(term, "weight", (float)described->terms[i].weight);
    }
}
