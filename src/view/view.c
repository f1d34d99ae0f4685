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
