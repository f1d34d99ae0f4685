/* Lists of a model's members: assignments, documents and silhouettes. Deleted documents drop out. */
#include "members.h"

#include "../monitors/view.h"
#include "kindred/base/numbers.h"
#include "kindred/base/sort.h"
#include "kindred/service/documents.h"
#include "kindred/service/models.h"
#include "parts.h"

enum { FETCH_BATCH = 2048, FETCH_BYTES = 8 << 20 };

typedef struct Walk {
    Model *model;
    const Members *members;
    const MembersPart *part; /* that they are from, or NULL for a monitor's */
    const uint32_t *order;   /* [count] members; NULL for all of them in turn */
    size_t count;
    bool shows_documents;
    /* `document` may be NULL unless they are shown or have no ids. */
    void (*add_row)(const struct Walk *walk, Listing *listing, size_t position, size_t member,
                    const Document *document);
} Walk;

static size_t member_at(const Walk *walk, size_t place) {
    return walk->order ? walk->order[place] : place;
}

/* A monitor's lists shift between pages, so their cursors name a document. */
static size_t position_of(const Walk *walk, size_t place) {
    return walk->part ? place : (size_t)walk->members->sequences[member_at(walk, place)];
}

static Status find_start(const Walk *walk, size_t position, size_t *place) {
    *place = walk->part ? position : 0;
    if (walk->part || !position)
        return STATUS_OK;
    while (*place < walk->count && (walk->shows_documents ? position_of(walk, *place) != position
                                                          : position_of(walk, *place) < position))
        ++*place;
    if (*place < walk->count || !walk->shows_documents)
        return STATUS_OK;
    return FAIL_FIELD(STATUS_CONFLICT, "list_changed", "cursor",
                      "The document at this cursor has left the list. Start again, or take the whole list at "
                      "once with format=ndjson.");
}

static Status walk_batch(const Walk *walk, Listing *listing, size_t begin, size_t count, bool *full) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *members;
    StoredDocument *found = NULL;
    TRY(ALLOC(&scratch, members, count));
    for (size_t i = 0; i < count; i++)
        members[i] = (uint32_t)member_at(walk, begin + i);
    if (walk->shows_documents || !walk->part || corpus_churn(&walk->model->corpus) != walk->part->churn)
        TRY(model_fetch(walk->model, walk->members, members, count, &scratch, &found));
    for (size_t i = 0; i < count; i++) {
        if (found && !found[i].document.id.data)
            continue;
        if ((*full = !listing_row(listing, position_of(walk, begin + i))))
            break;
        walk->add_row(walk, listing, begin + i, members[i], found ? &found[i].document : NULL);
    }
    return STATUS_OK;
}

static Status walk_members(const Walk *walk, Listing *listing) {
    const Corpus *corpus = &walk->model->corpus;
    size_t bytes = (corpus->text_bytes + sizeof(TermCount) * corpus->term_entries) / (corpus->documents + 1) +
                   sizeof(float) * corpus->dimensions;
    size_t most = min_size(FETCH_BATCH, FETCH_BYTES / (bytes + 1) + 1),
           batch = min_size(listing_limit(listing), most) + 1;
    bool full = false;
    size_t begin;
    TRY(find_start(walk, listing_start(listing), &begin));
    for (; begin < walk->count && !full; begin += batch, batch = most)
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
        row_str(listing, "id", document ? document->id : walk->members->ids[member]);
    assignment_add_to_row(listing, walk->members, member, NULL);
}

static Status walk_all(Model *model, Walk *walk) {
    walk->model = model;
    TRY(model_members(model, &walk->members));
    walk->count = walk->members->count;
    return model->monitor ? STATUS_OK : MODEL_PART(model, PART_MEMBERS, walk->part);
}

/* A monitor's members are in the filter's time range already, and have their times with them. */
static Status find_passing(Walk *walk, const Filter *filter, bool **passes, int64_t **times) {
    Model *model = walk->model;
    Run run = service_run(model->service);
    Dataset dataset;
    uint32_t *members;
    TRY(ALLOC(&model->arena, *passes, walk->members->count));
    TRY(ALLOC(&model->arena, *times, walk->members->count));
    if (model->monitor && !filter->where_count && !filter->word_count) {
        for (size_t i = 0; i < walk->members->count; i++) {
            (*passes)[i] = true;
            (*times)[i] = model->monitor->entries.items[i].time;
        }
        return STATUS_OK;
    }
    TRY(model_join(model, &run, filter, &(DatasetParts){.timestamps = true}, &model->arena, &dataset,
                   &members));
    for (size_t i = 0; i < dataset.count; i++) {
        (*passes)[members[i]] = true;
        (*times)[members[i]] = dataset.timestamps[i];
    }
    return STATUS_OK;
}

/* Narrows the walk to the members that pass the filter, and reorders them if asked. */
static Status select_members(Walk *walk, const cJSON *filter_json, DocumentOrder order) {
    Arena *arena = &walk->model->arena;
    Filter filter;
    TRY(model_read_filter(walk->model, filter_json, &filter));
    if (order != SORT_TIME && filter_is_empty(&filter))
        return STATUS_OK;
    bool *passes;
    int64_t *times;
    uint32_t *kept, *sorted;
    uint64_t *keys;
    size_t count = 0;
    TRY(find_passing(walk, &filter, &passes, &times));
    TRY(ALLOC(arena, kept, walk->count));
    TRY(ALLOC(arena, keys, walk->count));
    for (size_t i = 0; i < walk->count; i++) {
        size_t member = member_at(walk, i);
        if (!passes[member])
            continue;
        keys[count] = order == SORT_TIME ? (uint64_t)INT64_MAX - (uint64_t)times[member] : 0;
        kept[count++] = (uint32_t)member;
    }
    TRY(ALLOC(arena, sorted, count));
    TRY(sort_by_key(keys, count, sorted));
    for (size_t i = 0; i < count; i++)
        sorted[i] = kept[sorted[i]];
    walk->order = sorted;
    walk->count = count;
    return STATUS_OK;
}

Status model_list_assignments(Model *model, const cJSON *filter, Listing *listing) {
    Walk walk = {.add_row = add_assignment};
    TRY(walk_all(model, &walk));
    TRY(select_members(&walk, filter, SORT_TYPICAL));
    listing_columns(listing, CHOICES("id", "cluster", "score", "reason"));
    return walk_members(&walk, listing);
}

Status model_list_documents(Model *model, size_t cluster, DocumentOrder order, const cJSON *filter,
                            Listing *listing) {
    Walk walk = {.shows_documents = true, .add_row = add_assignment};
    Grouping ranked;
    const Grouping *ranking = &ranked;
    TRY(walk_all(model, &walk));
    TRY(model->monitor ? members_rank(&model->arena, walk.members, &ranked)
                       : MODEL_PART(model, PART_RANKING, ranking));
    walk.order = ranking->members + ranking->starts[cluster];
    walk.count = group_size(ranking, cluster);
    TRY(select_members(&walk, filter, order));
    listing_columns(listing, CHOICES("id", "text", "timestamp", "cluster", "score"));
    return walk_members(&walk, listing);
}

static void add_silhouette(const Walk *walk, Listing *listing, size_t position, size_t member,
                           const Document *document) {
    (void)document;
    row_str(listing, "id", walk->part->members.ids[member]);
    row_integer(listing, "cluster", model_cluster_id(walk->model, walk->members->assignments.labels[member]));
    row_float(listing, "silhouette", walk->part->silhouettes.values[position]);
}

Status model_list_silhouettes(Model *model, Listing *listing) {
    Walk walk = {model, .add_row = add_silhouette};
    TRY(MODEL_PART(model, PART_MEMBERS, walk.part));
    walk.members = &walk.part->members;
    walk.order = walk.part->silhouettes.rows;
    walk.count = walk.part->silhouettes.count;
    listing_columns(listing, CHOICES("id", "cluster", "silhouette"));
    return walk_members(&walk, listing);
}
