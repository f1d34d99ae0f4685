/* Lists of a model's members: assignments, documents and silhouettes. Deleted documents drop out. */
#include "member_lists.h"

#include "kindred/base/numbers.h"
#include "kindred/corpus/documents.h"
#include "kindred/model/parts.h"
#include "member_order.h"

enum { FETCH_BATCH = 2048, FETCH_BYTES = 8 << 20 };

typedef struct Walk {
    Model *model;
    const Members *members;
    const MembersPart *part; /* that they are from, or NULL for a monitor's */
    bool is_fixed;           /* so that a place in it serves as a cursor */
    Selection selection;
    bool shows_documents;
    /* `document` may be NULL unless they are shown or have no ids. */
    void (*add_row)(const struct Walk *walk, Listing *listing, size_t place, size_t member,
                    const Document *document);
} Walk;

static Status walk_batch(const Walk *walk, Listing *listing, size_t begin, size_t count, bool *full) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *members;
    StoredDocument *found = NULL;
    TRY(ALLOC(&scratch, members, count));
    for (size_t i = 0; i < count; i++)
        members[i] = (uint32_t)selection_at(walk->selection, begin + i);
    if (walk->shows_documents || !walk->part ||
        corpus_removal_count(&walk->model->corpus) != walk->part->churn)
        TRY(model_fetch(walk->model, walk->members, members, count, &scratch, &found));
    for (size_t i = 0; i < count; i++) {
        if (found && !found[i].document.id.data)
            continue;
        *full = walk->is_fixed ? !listing_row(listing, begin + i)
                               : !selection_row(walk->selection, begin + i, listing);
        if (*full)
            break;
        walk->add_row(walk, listing, begin + i, members[i], found ? &found[i].document : NULL);
    }
    return STATUS_OK;
}

static Status walk_members(const Walk *walk, Listing *listing) {
    size_t most = min_size(FETCH_BATCH, corpus_documents_within(&walk->model->corpus, FETCH_BYTES));
    size_t batch = min_size(listing_limit(listing), most) + 1;
    bool full = false;
    size_t begin = listing_start(listing);
    if (!walk->is_fixed)
        TRY(selection_resume(walk->selection, listing, &begin));
    for (; begin < walk->selection.count && !full; begin += batch, batch = most)
        TRY(walk_batch(walk, listing, begin, min_size(batch, walk->selection.count - begin), &full));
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

static void add_assignment(const Walk *walk, Listing *listing, size_t place, size_t member,
                           const Document *document) {
    (void)place;
    if (walk->shows_documents)
        document_add_to_row(listing, document);
    else
        row_str(listing, "id", document ? document->id : walk->members->ids[member]);
    assignment_add_to_row(listing, walk->members, member, NULL);
}

static Status list_selected(SelectionRequest request, const cJSON *filter, Listing *listing) {
    Model *model = request.model;
    Walk walk = {model, .shows_documents = request.order != SORT_ARRIVAL, .add_row = add_assignment};
    TRY(model_members(model, &walk.members));
    if (!model->monitor)
        TRY(MODEL_PART(model, PART_MEMBERS, walk.part));
    TRY(model_read_filter(model, filter, &request.filter));
    TRY(selection_make(&request, &walk.selection));
    return walk_members(&walk, listing);
}

Status model_list_assignments(Model *model, const cJSON *filter, Listing *listing) {
    listing_columns(listing, CHOICES("id", "cluster", "score", "reason"));
    return list_selected((SelectionRequest){model, .order = SORT_ARRIVAL}, filter, listing);
}

Status model_list_documents(Model *model, size_t cluster, DocumentOrder order, const cJSON *filter,
                            Listing *listing) {
    listing_columns(listing, CHOICES("id", "text", "timestamp", "cluster", "score"));
    return list_selected((SelectionRequest){model, cluster, order}, filter, listing);
}

static void add_silhouette(const Walk *walk, Listing *listing, size_t place, size_t member,
                           const Document *document) {
    (void)document;
    row_str(listing, "id", walk->part->members.ids[member]);
    row_integer(listing, "cluster", model_cluster_id(walk->model, walk->members->assignments.labels[member]));
    row_float(listing, "silhouette", walk->part->silhouettes.values[place]);
}

Status model_list_silhouettes(Model *model, Listing *listing) {
    Walk walk = {model, .is_fixed = true, .add_row = add_silhouette};
    TRY(MODEL_PART(model, PART_MEMBERS, walk.part));
    walk.members = &walk.part->members;
    walk.selection = (Selection){walk.part->silhouettes.rows, walk.part->silhouettes.count};
    listing_columns(listing, CHOICES("id", "cluster", "silhouette"));
    return walk_members(&walk, listing);
}
