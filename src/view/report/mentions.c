/* The members that a report counts, each with its sentiment and its group. */
#include "contents.h"
#include "kindred/base/numbers.h"
#include "kindred/view/members.h"

#include <strings.h>

/* A field that is only partly filled in would hide complaints. */
static const double LEAST_JUDGED = 0.9;

typedef struct {
    View *view;
    Report *report;
    Mentions *mentions;
    const MemberLocations *locations;
    bool *counted; /* by member */
} Gathering;

static Status find_members(Gathering *gathering) {
    View *view = gathering->view;
    Passing passing;
    TRY(view_find_passing(view, &gathering->report->filter, &passing));
    Mentions *mentions = gathering->mentions;
    *mentions = (Mentions){.times = passing.locations->times, .clusters = view->members->assignments.labels};
    gathering->locations = passing.locations;
    TRY(ALLOC(&view->at->arena, mentions->members, passing.count));
    TRY(ALLOC(&view->at->arena, mentions->sentiments, view->members->count));
    TRY(ALLOC(&view->at->arena, gathering->counted, view->members->count));
    for (const uint32_t *member = passing.members; member < passing.members + passing.count; member++) {
        int32_t cluster = mentions->clusters[*member];
        if ((gathering->counted[*member] = cluster == CLUSTER_NONE || !view->clusters[cluster].muted))
            mentions->members[mentions->count++] = *member;
    }
    return STATUS_OK;
}

/* Only those that count, so that a week of a large model does not wait for the rest. */
static Status judge_texts(const Gathering *gathering) {
    SCOPED(arena_free) Arena scratch = {0};
    const MemberLocations *all = gathering->locations;
    MemberLocations some = {0};
    TRY(ALLOC(&scratch, some.sequences.items, gathering->mentions->count));
    TRY(ALLOC(&scratch, some.members, gathering->mentions->count));
    for (size_t i = 0; i < all->sequences.count; i++)
        if (gathering->counted[all->members[i]]) {
            some.members[some.sequences.count] = all->members[i];
            some.sequences.items[some.sequences.count++] = all->sequences.items[i];
        }
    gathering->report->sentiment_field = "derived.sentiment";
    gathering->report->sentiment_is_derived = true;
    return locations_sentiments(gathering->view->at, &some, gathering->mentions->sentiments);
}

static Polarity polarity_named(Str name) {
    for (Polarity polarity = POLARITY_NEGATIVE; polarity < POLARITY_COUNT; polarity++)
        if (name.length == strlen(polarity_name(polarity)) &&
            strncasecmp(name.data, polarity_name(polarity), name.length) == 0)
            return polarity;
    return POLARITY_NONE;
}

static Status read_polarities(const Gathering *gathering, const char *field, size_t *judged) {
    SCOPED(arena_free) Arena scratch = {0};
    const MemberColumn *joined;
    uint8_t *by_level;
    TRY(view_column(gathering->view, (ColumnRequest){field, true}, &gathering->report->filter, &joined));
    TRY(ALLOC(&scratch, by_level, joined->column.level_count));
    for (size_t level = 0; level < joined->column.level_count; level++)
        by_level[level] = (uint8_t)polarity_named(joined->column.levels[level]);
    for (size_t i = 0; i < joined->count; i++) {
        int32_t code = joined->column.codes[i];
        if (code < 0 || !by_level[code] || !gathering->counted[joined->members[i]])
            continue;
        gathering->mentions->sentiments[joined->members[i]].polarity = by_level[code];
        ++*judged;
    }
    gathering->report->sentiment_field = field;
    return STATUS_OK;
}

static Status find_sentiments(const Gathering *gathering) {
    const Corpus *corpus = &gathering->view->at->corpus;
    const char *asked = gathering->report->request->sentiment;
    const char *field = asked ? asked : derived_name(DERIVED_SENTIMENT);
    size_t judged = 0, count = gathering->mentions->count;
    if (asked && corpus->documents)
        TRY(corpus_require_field(corpus, asked, "sentiment", &(const CorpusField *){0}));
    if (derived_find(str_from(field), corpus->shadowed) == DERIVED_SENTIMENT)
        return judge_texts(gathering);
    TRY(read_polarities(gathering, field, &judged));
    if (asked && count && !judged)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "sentiment",
                          "In this period `%.80s` is never negative, neutral or positive.", asked);
    return !asked && corpus->with_text && (double)judged < LEAST_JUDGED * (double)count
               ? judge_texts(gathering)
               : STATUS_OK;
}

/* The commonest values in the period. Those without one come after the column's levels. */
static Status find_groups(const Gathering *gathering) {
    SCOPED(arena_free) Arena scratch = {0};
    View *view = gathering->view;
    Report *report = gathering->report;
    Mentions *mentions = gathering->mentions;
    const MemberColumn *joined;
    float *sizes;
    uint32_t *order;
    uint8_t *places;
    TRY(corpus_require_field(&view->at->corpus, report->request->by, "by", &(const CorpusField *){0}));
    TRY(view_column(view, (ColumnRequest){report->request->by, true}, &report->filter, &joined));
    const Column *column = &joined->column;
    size_t missing = column->level_count;
    TRY(ALLOC(&scratch, sizes, missing + 1));
    TRY(ALLOC(&scratch, order, missing + 1));
    TRY(ALLOC(&scratch, places, missing + 1));
    TRY(ALLOC(&view->at->arena, mentions->groups, view->members->count));
    for (size_t i = 0; i < joined->count; i++)
        if (gathering->counted[joined->members[i]] &&
            span_holds(report->current, mentions->times[joined->members[i]]))
            sizes[column->codes[i] < 0 ? missing : (size_t)column->codes[i]]++;
    TRY(sort_descending(sizes, missing + 1, order));
    for (size_t rank = 0; rank <= missing; rank++) {
        uint32_t level = order[rank];
        places[level] = (uint8_t)min_size(rank, MOST_GROUPS);
        if (sizes[level] && rank < MOST_GROUPS)
            report->groups[report->group_count++].value = level < missing ? column->levels[level] : (Str){0};
        else
            report->other_groups += sizes[level] > 0;
    }
    for (size_t i = 0; i < joined->count; i++)
        mentions->groups[joined->members[i]] =
            places[column->codes[i] < 0 ? missing : (size_t)column->codes[i]];
    return STATUS_OK;
}

Status report_gather_mentions(View *view, Report *report, Mentions *mentions) {
    Gathering gathering = {view, report, mentions};
    TRY(view->functions->take_members(view, (TimeSpan){report->filter.from, report->filter.to}));
    TRY(find_members(&gathering));
    TRY(find_sentiments(&gathering));
    return report->request->by && view->at->corpus.documents ? find_groups(&gathering) : STATUS_OK;
}
