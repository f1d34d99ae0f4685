/* Three things are cached for a cluster: its divider, where its members were placed, which grows as they
 * arrive, and the description, which is made again whenever a document goes. They are kept under the fit, not
 * its bundle, which a deletion replaces. */
#include "subthemes.h"

#include "kindred/base/numbers.h"
#include "kindred/base/random.h"
#include "kindred/view/division.h"
#include "kindred/view/examples.h"
#include "kindred/view/members.h"
#include "kindred/view/reads.h"
#include "kindred/view/sentiments.h"

#include <stdio.h>
#include <stdlib.h>

/* Once some of the sample are deleted, a divider that is made again may give other ids. */
enum { DIVIDER_SECONDS = 24 * 3600, PLACEMENTS_SECONDS = 3600 };

/* Tells apart what was made at different times under one name. */
static _Atomic int64_t last_serial;

typedef struct {
    Divider divider;
    int64_t serial;
} KeptDivider;

typedef struct {
    Placements placements;
    int64_t serial;
} KeptPlacements;

typedef struct {
    View *view;
    size_t cluster;
    Run run;
    MemberLocations members; /* of the cluster */
    const KeptDivider *kept;
    const KeptPlacements *placed;
    SequenceList wanted;
    Members divided; /* all the view's, by sub-theme; those of other clusters have none */
} Dividing;

static bool was_fitted_to(const Dividing *work, int32_t fitted) {
    const View *view = work->view;
    return (fitted == CLUSTER_NONE ? view->cluster_count : (size_t)view->ids[fitted]) == work->cluster;
}

/* From the fit's members, which unlike a monitor's stay the same. */
static Status draw_sample(const Dividing *work, Arena *arena, SequenceList *sample) {
    const Snapshot *at = work->view->at;
    const FitMembers *fitted;
    Str *ids;
    uint32_t *drawn;
    int64_t *times;
    size_t count = 0;
    TRY(VIEW_PART(work->view, FIT_MEMBERS, fitted));
    TRY(ALLOC(arena, ids, fitted->members.count));
    for (size_t member = 0; member < fitted->members.count; member++)
        if (was_fitted_to(work, fitted->members.assignments.labels[member]))
            ids[count++] = fitted->members.ids[member];
    size_t size = min_size(count, divider_sample_size(work->view));
    TRY(ALLOC(arena, drawn, size));
    TRY(ALLOC(arena, times, size));
    TRY(ALLOC(arena, sample->items, size));
    random_sample(&(Random){0}, count, size, drawn);
    for (size_t i = 0; i < size; i++)
        ids[i] = ids[drawn[i]];
    TRY(documents_locate(at->read, &at->corpus, ids, size, sample->items, times));
    qsort(sample->items, size, sizeof *sample->items, compare_int64);
    size_t gone = count_below(sample->items, size, 1);
    *sample = (SequenceList){sample->items + gone, size - gone};
    return STATUS_OK;
}

static Status make_divider(void *context, Arena *arena, void *part) {
    SCOPED(arena_free) Arena scratch = {0};
    const Dividing *work = context;
    KeptDivider *kept = part;
    SequenceList sample;
    kept->serial = ++last_serial;
    TRY(draw_sample(work, &scratch, &sample));
    return divider_fit(work->view, &work->run, arena, sample, 0, &kept->divider);
}

/* It is named by the fit's clusters that it divides, which a merge adds to. */
static Status find_divider(Dividing *work) {
    SCOPED(buffer_free) Buffer name = {0};
    View *view = work->view;
    buffer_append_str(&name, STR("divider"));
    for (int32_t fitted = CLUSTER_NONE; fitted < (int32_t)view->k; fitted++)
        if (was_fitted_to(work, fitted))
            BUFFER_PUSH(&name, int32_t, fitted);
    TRY(buffer_status(&name));
    CacheRequest wanted = {-*view->fit_id,       buffer_str(&name), .size = sizeof *work->kept,
                           .make = make_divider, .context = work,   .lingers = DIVIDER_SECONDS};
    return OBTAIN(work->kept, cache_obtain(view->at->service->cache, &wanted, &view->derived));
}

static const Placements *known_placements(const Dividing *work) {
    return work->placed ? &work->placed->placements : &work->kept->divider.sample;
}

static Status make_placements(void *context, Arena *arena, void *part) {
    const Dividing *work = context;
    KeptPlacements *kept = part;
    kept->serial = ++last_serial;
    return divider_place(work->view, &work->run, arena, &work->kept->divider, known_placements(work),
                         work->wanted, &kept->placements);
}

static Status unite(Arena *arena, SequenceList first, SequenceList second, SequenceList *both) {
    *both = (SequenceList){0};
    TRY(ALLOC(arena, both->items, first.count + second.count));
    for (size_t i = 0, j = 0; i < first.count || j < second.count;) {
        int64_t left = i < first.count ? first.items[i] : INT64_MAX,
                right = j < second.count ? second.items[j] : INT64_MAX;
        both->items[both->count++] = left < right ? left : right;
        i += left <= right;
        j += right <= left;
    }
    return STATUS_OK;
}

static Status find_placements(Dividing *work) {
    SCOPED(arena_free) Arena scratch = {0};
    View *view = work->view;
    Cache *cache = view->at->service->cache;
    char name[48];
    snprintf(name, sizeof name, "placements %lld", (long long)work->kept->serial);
    CacheRequest wanted = {-*view->fit_id,
                           str_from(name),
                           ++last_serial,
                           sizeof *work->placed,
                           make_placements,
                           .context = work,
                           .lingers = PLACEMENTS_SECONDS};
    work->placed = cache_find_any_edition(cache, &wanted, &view->derived);
    TRY(unite(&scratch, known_placements(work)->sequences, work->members.sequences, &work->wanted));
    if (work->placed && work->wanted.count == work->placed->placements.sequences.count)
        return STATUS_OK;
    return OBTAIN(work->placed, cache_obtain(cache, &wanted, &view->derived));
}

static Status divide(View *view, size_t cluster, Dividing *work) {
    Arena *arena = &view->at->arena;
    *work = (Dividing){view, cluster, service_run(view->at->service), .divided = *view->members};
    TRY(view_locate_cluster(view, arena, cluster, &work->members));
    TRY(find_divider(work));
    TRY(find_placements(work));
    Members *divided = &work->divided;
    Assignments *own = &divided->assignments;
    const Placements *placed = &work->placed->placements;
    divided->k = work->kept->divider.subthemes.k;
    TRY(COPY(arena, own->scores, view->members->assignments.scores, divided->count));
    TRY(ALLOC(arena, own->labels, divided->count));
    memset(own->labels, CLUSTER_NONE, divided->count * sizeof *own->labels);
    for (size_t i = 0, at = 0; i < work->members.sequences.count; i++) {
        while (placed->sequences.items[at] < work->members.sequences.items[i])
            at++;
        own->labels[work->members.members[i]] = placed->parts[at];
        if (divided->k > 1)
            own->scores[work->members.members[i]] = placed->scores[at];
    }
    return STATUS_OK;
}

Status view_divide_as_listed(View *view, const Run *run, Arena *arena, size_t cluster, Division *division) {
    Dividing work;
    TRY(divide(view, cluster, &work));
    const Divider *divider = &work.kept->divider;
    division->k = divider->subthemes.k;
    TRY(divider_place(view, run, arena, divider, &work.placed->placements, work.members.sequences,
                      &division->members));
    return division->k > 1 ? divider_describe(view, run, arena, divider, &division->description) : STATUS_OK;
}

Status view_narrow_to_subtheme(View *view, size_t cluster, Str subtheme) {
    Dividing work;
    Members *narrowed;
    size_t id;
    TRY(divide(view, cluster, &work));
    if (cluster_parse_id_or_unassigned(subtheme, work.divided.k, &id) != STATUS_OK)
        return FAIL_FIELD(STATUS_NOT_FOUND, "subtheme_not_found", "subtheme",
                          "This cluster has no sub-theme `%.*s`. It has %zu, from 0 up.", STR_ARG(subtheme),
                          work.divided.k);
    TRY(COPY(&view->at->arena, narrowed, view->members, 1));
    int32_t *labels, part = id == work.divided.k ? CLUSTER_NONE : (int32_t)id;
    TRY(ALLOC(&view->at->arena, labels, narrowed->count));
    for (size_t member = 0; member < narrowed->count; member++)
        labels[member] = INT32_MAX; /* in no list */
    for (const uint32_t *member = work.members.members;
         member < work.members.members + work.members.sequences.count; member++)
        if (work.divided.assignments.labels[*member] == part)
            labels[*member] = narrowed->assignments.labels[*member];
    narrowed->assignments.labels = labels;
    narrowed->assignments.scores = work.divided.assignments.scores;
    view->members = narrowed;
    view->narrowing = (Narrowing){work.placed->serial, id};
    return STATUS_OK;
}

static Status make_description(void *context, Arena *arena, void *part) {
    const Dividing *work = context;
    return divider_describe(work->view, &work->run, arena, &work->kept->divider, part);
}

static Status find_description(Dividing *work, const Description **description) {
    View *view = work->view;
    char name[48];
    snprintf(name, sizeof name, "description %lld", (long long)work->kept->serial);
    CacheRequest wanted = {-*view->fit_id,       str_from(name),   corpus_removal_count(&view->at->corpus),
                           sizeof **description, make_description, .context = work};
    return OBTAIN(*description, cache_obtain(view->at->service->cache, &wanted, &view->derived));
}

/* The only sub-theme is the cluster itself. */
static Status add_label(cJSON *object, const Dividing *work, const ClusterDescription *described) {
    Str label = described->label, *labels;
    if (work->divided.k == 1 && work->cluster < work->view->cluster_count) {
        TRY(work->view->functions->labels(work->view, &labels));
        label = labels[work->cluster];
    }
    json_add_str(object, "label", label);
    return STATUS_OK;
}

/* In the form of a fit's stored examples. */
static Status list_candidates(const Dividing *work, const ClusterDescription *described, cJSON *candidates) {
    SCOPED(arena_free) Arena scratch = {0};
    const Snapshot *at = work->view->at;
    const Placements *sample = &work->kept->divider.sample;
    for (const uint32_t *place = described->examples; place < described->examples + described->example_count;
         place++) {
        StoredDocument found;
        TRY(documents_fetch_numbered(at->read, &at->corpus, &sample->sequences.items[*place], 1, &scratch,
                                     &found));
        uint32_t member = locations_find(&work->members, found.sequence);
        if (member == INTERNER_ABSENT)
            continue;
        cJSON *candidate = json_add_object(candidates, NULL);
        json_add_str(candidate, "id", found.document.id);
        json_add_float(candidate, "score", work->divided.assignments.scores[member]);
        if (json_lost_a_child(candidate))
            return FAIL_NO_MEMORY();
    }
    return STATUS_OK;
}

static Status add_row(Listing *listing, const Dividing *work, const ClusterDescription *described, size_t id,
                      const ClusterCounts *counts, const SentimentCounts *sentiment) {
    SCOPED(json_free) cJSON *object = json_object();
    SCOPED(json_free) cJSON *candidates = json_array();
    size_t size = group_size(&counts->groups, id);
    json_add_integer(object, "id", (int64_t)id);
    TRY(add_label(object, work, described));
    json_add_integer(object, "size", (int64_t)size);
    json_add_number(object, "share", size ? (double)size / (double)counts->passing.count : 0);
    json_add_sentiment_counts(object, "sentiment", sentiment);
    cluster_add_terms(object, described);
    json_add_array(object, "examples");
    TRY(list_candidates(work, described, candidates));
    TRY(examples_add(object, work->view, id, candidates, counts));
    row_members(listing, json_take(&object));
    return STATUS_OK;
}

static Status count_sentiments(const Dividing *work, const Passing *passing, SentimentCounts **counts) {
    Snapshot *at = work->view->at;
    const int32_t *labels = work->divided.assignments.labels;
    Sentiment *by_member;
    TRY(ALLOC(&at->arena, by_member, work->divided.count));
    TRY(ALLOC(&at->arena, *counts, work->divided.k));
    if (at->corpus.with_text)
        TRY(locations_sentiments(at, &work->members, by_member));
    for (const uint32_t *member = passing->members; member < passing->members + passing->count; member++)
        if (labels[*member] != CLUSTER_NONE)
            (*counts)[labels[*member]].of[by_member[*member].polarity]++;
    return STATUS_OK;
}

Status view_list_subthemes(View *view, Str cluster, const cJSON *filter_json, Listing *listing) {
    size_t id;
    Filter filter;
    Dividing work;
    ClusterCounts counts = {0};
    Passing passing;
    SentimentCounts *sentiments;
    const Description *description = &(Description){1, &(ClusterDescription){.label = STR("Unassigned")}};
    TRY(cluster_parse_id_or_unassigned(cluster, view->cluster_count, &id));
    TRY(view_take_members(view, filter_json, &filter));
    TRY(divide(view, id, &work));
    if (work.kept->divider.sample.sequences.count)
        TRY(find_description(&work, &description));
    TRY(locations_filter(view, &work.members, &filter, &view->at->arena, &passing));
    TRY(count_sentiments(&work, &passing, &sentiments));
    TRY(COPY(&view->at->arena, view->members, &work.divided, 1));
    TRY(view_group_passing(view, &passing, ALL_TIME, &counts));
    json_add_integer(listing_extras(listing), "documents", (int64_t)passing.count);
    json_add_integer(listing_extras(listing), "unassigned",
                     (int64_t)(passing.count - counts.groups.starts[description->k]));
    listing_columns(listing, CHOICES("id", "label", "size", "share"));
    for (size_t i = listing_start(listing); i < description->k && listing_row(listing, i); i++)
        TRY(add_row(listing, &work, &description->clusters[i], i, &counts, sentiments + i));
    return STATUS_OK;
}
