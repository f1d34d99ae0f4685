/* Lists of a view's members: assignments, documents and silhouettes. Deleted documents drop out. */
#include "kindred/base/numbers.h"
#include "kindred/corpus/documents.h"
#include "kindred/view/joined.h"
#include "kindred/view/members.h"
#include "member_order.h"
#include "subthemes.h"

enum { FETCH_BATCH = 2048, FETCH_BYTES = 8 << 20 };

typedef struct Walk {
    View *view;
    const Members *members;
    const FitMembers *part;   /* that they are from, or NULL if they are not the fit's */
    const int64_t *sequences; /* by member; may be NULL */
    bool is_fixed;            /* so that a place in it serves as a cursor */
    Selection selection;
    bool shows_documents;
    /* `document` may be NULL unless they are shown or have no ids. */
    void (*add_row)(const struct Walk *walk, Listing *listing, size_t place, size_t member,
                    const Document *document);
    Joined joined;
} Walk;

static bool needs_documents(const Walk *walk) {
    return walk->shows_documents || joined_needs_documents(&walk->joined) || !walk->part ||
           corpus_removal_count(&walk->view->at->corpus) != walk->part->removal_count;
}

static Status fetch(const Walk *walk, const uint32_t *members, size_t count, Arena *arena,
                    StoredDocument **found) {
    const Snapshot *at = walk->view->at;
    int64_t *sequences;
    if (!walk->sequences)
        return members_fetch(at, walk->members, members, count, arena, found);
    TRY(ALLOC(arena, *found, count));
    TRY(ALLOC(arena, sequences, count));
    for (size_t i = 0; i < count; i++)
        sequences[i] = walk->sequences[members[i]];
    return documents_fetch_numbered(at->read, &at->corpus, sequences, count, arena, *found);
}

static Status walk_batch(const Walk *walk, Listing *listing, size_t begin, size_t count, bool *full) {
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *members;
    StoredDocument *found = NULL;
    TRY(ALLOC(&scratch, members, count));
    for (size_t i = 0; i < count; i++)
        members[i] = (uint32_t)selection_at(walk->selection, begin + i);
    if (needs_documents(walk))
        TRY(fetch(walk, members, count, &scratch, &found));
    Sentiment *sentiments;
    TRY(ALLOC(&scratch, sentiments, count));
    if (walk->shows_documents)
        TRY(sentiments_of_fetched(walk->view->at, found, count, sentiments));
    for (size_t i = 0; i < count; i++) {
        if (found && !found[i].document.id.data)
            continue;
        *full = walk->is_fixed ? !listing_row(listing, begin + i)
                               : !selection_row(walk->selection, begin + i, listing);
        if (*full)
            break;
        if (found && walk->shows_documents)
            document_add_judged_to_row(listing, &found[i].document, sentiments[i]);
        walk->add_row(walk, listing, begin + i, members[i], found ? &found[i].document : NULL);
    }
    return STATUS_OK;
}

static Status walk_members(const Walk *walk, Listing *listing) {
    size_t most = min_size(FETCH_BATCH, corpus_documents_within(&walk->view->at->corpus, FETCH_BYTES));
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

static void add_assignment(const Walk *walk, Listing *listing, UNUSED size_t place, size_t member,
                           const Document *document) {
    if (!walk->shows_documents)
        row_str(listing, "id", document ? document->id : walk->members->ids[member]);
    assignment_add_to_row(listing, walk->members, member, NULL);
    joined_add_to_row(listing, &walk->joined, walk->members->assignments.labels[member], document);
}

static Status list_selected(SelectionRequest request, Joined joined, Str subtheme, const cJSON *filter,
                            Listing *listing) {
    View *view = request.view;
    TRY(view_take_members(view, filter, &request.filter));
    Walk walk = {view, .shows_documents = request.order != SORT_ARRIVAL, .add_row = add_assignment,
                 .joined = joined};
    if (!view->follows_corpus)
        TRY(VIEW_PART(view, FIT_MEMBERS, walk.part));
    /* Before any narrowing, so that all lists share them. */
    if (walk.part && needs_documents(&walk))
        TRY(view_find_sequences(view, &walk.sequences));
    if (subtheme.data)
        TRY(view_narrow_to_subtheme(view, request.cluster, subtheme));
    walk.members = view->members;
    if (joined.label)
        TRY(view->functions->labels(view, &walk.joined.labels));
    TRY(selection_make(&request, &walk.selection));
    return walk_members(&walk, listing);
}

Status view_list_assignments(View *view, const TextList *include, const cJSON *filter, Listing *listing) {
    Joined joined;
    TRY(joined_read(include, listing, &joined));
    return list_selected((SelectionRequest){view, .order = SORT_ARRIVAL}, joined, (Str){0}, filter, listing);
}

Status view_list_subtheme_documents(View *view, Str cluster, Str subtheme, DocumentOrder order,
                                    const cJSON *filter, Listing *listing) {
    size_t id;
    TRY(cluster_parse_id_or_unassigned(cluster, view->cluster_count, &id));
    listing_columns(listing, CHOICES("id", "text", "timestamp", "cluster", "score"));
    return list_selected((SelectionRequest){view, id, order}, (Joined){0}, subtheme, filter, listing);
}

Status view_list_documents(View *view, Str cluster, DocumentOrder order, const cJSON *filter,
                           Listing *listing) {
    return view_list_subtheme_documents(view, cluster, (Str){0}, order, filter, listing);
}

static void add_silhouette(const Walk *walk, Listing *listing, size_t place, size_t member,
                           UNUSED const Document *document) {
    row_str(listing, "id", walk->part->members.ids[member]);
    row_integer(listing, "cluster", walk->view->ids[walk->members->assignments.labels[member]]);
    row_float(listing, "silhouette", walk->part->silhouettes.values[place]);
}

Status view_list_silhouettes(View *view, Listing *listing) {
    Walk walk = {view, .is_fixed = true, .add_row = add_silhouette};
    view_release(view);
    TRY(VIEW_PART(view, FIT_MEMBERS, walk.part));
    walk.members = &walk.part->members;
    walk.selection = (Selection){walk.part->silhouettes.rows, walk.part->silhouettes.count};
    listing_columns(listing, CHOICES("id", "cluster", "silhouette"));
    return walk_members(&walk, listing);
}
