/* Lists of a model's members: assignments, documents and silhouettes. Deleted documents drop out. */
#include "members.h"

#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/service/documents.h"
#include "kindred/service/filters.h"
#include "kindred/service/models.h"
#include "parts.h"

enum { FETCH_BATCH = 2048 };

typedef struct Walk {
    Model *model;
    const MembersPart *part;
    const uint32_t *order; /* [count] members; NULL for all of them in turn */
    size_t count;
    bool shows_documents;
    /* `document` is NULL unless they are shown. */
    void (*add_row)(const struct Walk *walk, Listing *listing, size_t position, size_t member,
                    const Document *document);
} Walk;

static Status walk_batch(const Walk *walk, Listing *listing, size_t begin, size_t count, bool *full) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *members;
    StoredDocument *found = NULL;
    TRY(ALLOC(&scratch, members, count));
    for (size_t i = 0; i < count; i++)
        members[i] = walk->order ? walk->order[begin + i] : (uint32_t)(begin + i);
    if (walk->shows_documents || corpus_churn(&walk->model->corpus) != walk->part->churn)
        TRY(model_fetch(walk->model, members, count, &scratch, &found));
    for (size_t i = 0; i < count; i++) {
        if (found && !found[i].document.id.data)
            continue;
        if ((*full = !listing_row(listing, begin + i)))
            break;
        walk->add_row(walk, listing, begin + i, members[i], found ? &found[i].document : NULL);
    }
    return STATUS_OK;
}

static Status walk_members(const Walk *walk, Listing *listing) {
    size_t batch = min_size(listing_limit(listing), FETCH_BATCH) + 1;
    bool full = false;
    for (size_t begin = listing_start(listing); begin < walk->count && !full;
         begin += batch, batch = FETCH_BATCH)
        TRY(walk_batch(walk, listing, begin, min_size(batch, walk->count - begin), &full));
    return STATUS_OK;
}

void assignment_add_to_row(Listing *listing, const Members *members, size_t member, const Str *labels) {
    const Assignments *assignments = &members->assignments;
    int32_t cluster = assignments->labels[member];
    if (cluster == CLUSTER_NONE) {
        row_null(listing, "cluster");
        row_null(listing, "score");
        row_text(listing, "reason", reason_name(assignments->reasons[member]));
        return;
    }
    row_integer(listing, "cluster", cluster);
    if (labels)
        row_str(listing, "label", labels[cluster]);
    row_float(listing, "score", assignments->scores[member]);
    if (assignments->weights)
        row_floats(listing, "weights", assignments->weights + member * members->k, members->k);
}

static void add_assignment(const Walk *walk, Listing *listing, size_t position, size_t member,
                           const Document *document) {
    (void)position;
    if (walk->shows_documents)
        document_add_to_row(listing, document);
    else
        row_str(listing, "id", walk->part->members.ids[member]);
    assignment_add_to_row(listing, &walk->part->members, member, NULL);
}

Status model_list_assignments(Model *model, Listing *listing) {
    Walk walk = {model, .add_row = add_assignment};
    TRY(MODEL_PART(model, PART_MEMBERS, walk.part));
    walk.count = walk.part->members.count;
    listing_columns(listing, CHOICES("id", "cluster", "score", "reason"));
    return walk_members(&walk, listing);
}

/* Narrows the walk to the members that pass the filter, and reorders them if asked. */
static Status select_members(Walk *walk, const Filter *filter, DocumentOrder order) {
    Model *model = walk->model;
    Run run = service_run(model->service);
    Dataset dataset;
    uint32_t *members, *places, *kept, *sorted;
    uint64_t *keys;
    TRY(model_join(model, &run, filter, &(DatasetParts){.timestamps = true}, &model->arena, &dataset,
                   &members));
    TRY(ALLOC(&model->arena, places, walk->part->members.count));
    for (size_t i = 0; i < dataset.count; i++)
        places[members[i]] = (uint32_t)i + 1;

    size_t count = 0;
    TRY(ALLOC(&model->arena, kept, walk->count));
    TRY(ALLOC(&model->arena, keys, walk->count));
    for (size_t i = 0; i < walk->count; i++) {
        uint32_t place = places[walk->order[i]];
        if (!place)
            continue;
        /* Newest first, and those without a time last. */
        keys[count] = order == SORT_TIME ? (uint64_t)INT64_MAX - (uint64_t)dataset.timestamps[place - 1] : 0;
        kept[count++] = walk->order[i];
    }
    TRY(ALLOC(&model->arena, sorted, count));
    TRY(sort_by_key(keys, count, sorted));
    for (size_t i = 0; i < count; i++)
        sorted[i] = kept[sorted[i]];
    walk->order = sorted;
    walk->count = count;
    return STATUS_OK;
}

Status model_list_documents(Model *model, size_t cluster, DocumentOrder order, const cJSON *filter_json,
                            Listing *listing) {
    Walk walk = {model, .shows_documents = true, .add_row = add_assignment};
    const Grouping *ranking;
    Filter filter;
    TRY(filter_from_json(&model->arena, filter_json, &model->corpus, &filter));
    TRY(MODEL_PART(model, PART_MEMBERS, walk.part));
    TRY(MODEL_PART(model, PART_RANKING, ranking));
    walk.order = ranking->members + ranking->starts[cluster];
    walk.count = group_size(ranking, cluster);
    if (order == SORT_TIME || !filter_is_empty(&filter))
        TRY(select_members(&walk, &filter, order));
    listing_columns(listing, CHOICES("id", "text", "timestamp", "cluster", "score"));
    return walk_members(&walk, listing);
}

static void add_silhouette(const Walk *walk, Listing *listing, size_t position, size_t member,
                           const Document *document) {
    (void)document;
    row_str(listing, "id", walk->part->members.ids[member]);
    row_integer(listing, "cluster", walk->part->members.assignments.labels[member]);
    row_float(listing, "silhouette", walk->part->silhouettes.values[position]);
}

Status model_list_silhouettes(Model *model, Listing *listing) {
    Walk walk = {model, .add_row = add_silhouette};
    TRY(MODEL_PART(model, PART_MEMBERS, walk.part));
    walk.order = walk.part->silhouettes.rows;
    walk.count = walk.part->silhouettes.count;
    listing_columns(listing, CHOICES("id", "cluster", "silhouette"));
    return walk_members(&walk, listing);
}
