#include "kindred/view/examples.h"
#include "kindred/base/numbers.h"
#include "kindred/view/members.h"

#include <stdlib.h>
#include <unicode/utf8.h>

/* Examples come with every list of clusters, so they are few and short. */
enum { EXAMPLES_SHOWN = 3, EXAMPLE_CHARACTERS = 1000, EXAMPLE_TERMS = 30, TYPICAL_TRIED = 12 };

/* Dashboards poll clusters, and a text may be megabytes long. */
Str example_excerpt(Str text) {
    size_t end = 0;
    for (size_t characters = 0; characters < EXAMPLE_CHARACTERS && end < text.length; characters++)
        U8_FWD_1_UNSAFE(text.data, end);
    return (Str){text.data, end};
}

void example_add_excerpt(cJSON *example, Str text) {
    Str excerpt = example_excerpt(text);
    json_add_str(example, "text", excerpt);
    if (excerpt.length < text.length)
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

static Status add_example(Arena *scratch, cJSON *shown, const Document *document, cJSON **example) {
    *example = json_add_object(shown, NULL);
    json_add_str(*example, "id", document->id);
    example_add_excerpt(*example, document->text);
    return document->counts && !document->text.data ? add_commonest_terms(scratch, *example, document)
                                                    : STATUS_OK;
}

static bool has_room(const cJSON *shown) {
    return cJSON_GetArraySize(shown) < EXAMPLES_SHOWN;
}

Status examples_add_stored(cJSON *cluster, const cJSON *stored, DocumentFinder find, void *context) {
    cJSON *shown = cJSON_GetObjectItemCaseSensitive(cluster, "examples");
    SCOPED(arena_free) Arena scratch = {0};
    for (const cJSON *item = stored ? stored->child : NULL; item && has_room(shown); item = item->next) {
        Str id;
        Document found;
        cJSON *example;
        TRY(json_unpack(&scratch, json_get(item, "id")->valuestring, &id));
        TRY(find(context, id, &scratch, &found));
        if (!found.id.data)
            continue;
        TRY(add_example(&scratch, shown, &found, &example));
        json_add_copy(example, "score", json_get(item, "score"));
    }
    return STATUS_OK;
}

typedef struct {
    View *view;
    const MemberLocations *locations; /* NULL without a filter */
    const uint32_t *members;          /* those of the cluster that pass, ascending */
    size_t count;
    Interner seen; /* the texts of the examples so far, or the ids of those without one */
} Choosing;

static void choosing_free(Choosing *choosing) {
    interner_free(&choosing->seen);
}

/* Leaves a copy of an earlier example without an id. */
static Status pass_over_copy(Choosing *choosing, Document *document) {
    size_t before = choosing->seen.count;
    TRY(interner_add(&choosing->seen, document->text.length ? document->text : document->id, &(uint32_t){0}));
    if (choosing->seen.count == before)
        document->id = (Str){0};
    return STATUS_OK;
}

static Status find_in_corpus(void *context, Str id, Arena *arena, Document *found) {
    Choosing *choosing = context;
    const Snapshot *at = choosing->view->at;
    StoredDocument stored;
    TRY(documents_fetch(at->read, &at->corpus, &id, 1, arena, &stored));
    *found = stored.document;
    if (!choosing->locations)
        return STATUS_OK;
    uint32_t member = locations_find(choosing->locations, stored.sequence);
    if (bsearch(&member, choosing->members, choosing->count, sizeof member, compare_uint32))
        return pass_over_copy(choosing, found);
    found->id = (Str){0};
    return STATUS_OK;
}

static Status add_typical(cJSON *shown, Choosing *choosing) {
    SCOPED(arena_free) Arena scratch = {0};
    const uint32_t *group = choosing->members;
    const Members *members = choosing->view->members;
    size_t size = choosing->count;
    float *scores;
    uint32_t *order;
    TRY(ALLOC(&scratch, scores, size));
    TRY(ALLOC(&scratch, order, size));
    for (size_t i = 0; i < size; i++)
        scores[i] = members->assignments.scores[group[i]];
    TRY(sort_descending(scores, size, order));
    for (size_t rank = 0; rank < min_size(size, TYPICAL_TRIED) && has_room(shown); rank++) {
        StoredDocument *found;
        cJSON *example;
        TRY(members_fetch(choosing->view->at, members, &group[order[rank]], 1, &scratch, &found));
        if (found->document.id.data)
            TRY(pass_over_copy(choosing, &found->document));
        if (!found->document.id.data)
            continue;
        TRY(add_example(&scratch, shown, &found->document, &example));
        json_add_float(example, "score", scores[order[rank]]);
    }
    return STATUS_OK;
}

Status examples_add(cJSON *cluster, View *view, size_t id, const cJSON *stored, const ClusterCounts *counts) {
    SCOPED(choosing_free) Choosing choosing = {view, counts->passing.locations};
    cJSON *shown = cJSON_GetObjectItemCaseSensitive(cluster, "examples");
    if (choosing.locations) {
        choosing.members = counts->groups.members + counts->groups.starts[id];
        choosing.count = group_size(&counts->groups, id);
    }
    TRY(examples_add_stored(cluster, stored, find_in_corpus, &choosing));
    return choosing.count && has_room(shown) ? add_typical(shown, &choosing) : STATUS_OK;
}
