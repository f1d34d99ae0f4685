#include "kindred/view/sentiments.h"

#include "kindred/view/members.h"

static Status make_sentiments(void *context, Arena *arena, void *part) {
    View *view = context;
    const MemberLocations *locations;
    Sentiment **by_member = part;
    TRY(ALLOC(arena, *by_member, view->members->count));
    if (!view->at->corpus.with_text)
        return STATUS_OK;
    TRY(view->functions->locations(view, &locations));
    return locations_sentiments(view->at, locations, *by_member);
}

Status view_sentiments(View *view, const Sentiment **sentiments) {
    Sentiment *const *kept;
    CacheRequest wanted = {
        .name = STR("sentiments"), .size = sizeof *kept, .make = make_sentiments, .context = view};
    TRY(OBTAIN(kept, view_derive(view, wanted, &FILTER_ALL)));
    *sentiments = *kept;
    return STATUS_OK;
}

Status view_count_sentiments(View *view, const Passing *passing, TimeSpan span, SentimentCounts **counts) {
    const Sentiment *sentiments;
    TRY(ALLOC(&view->at->arena, *counts, view->cluster_count + 1));
    TRY(view_sentiments(view, &sentiments));
    for (const uint32_t *member = passing->members; member < passing->members + passing->count; member++) {
        int32_t cluster = view->members->assignments.labels[*member];
        if (span_holds(span, passing->locations->times[*member]))
            (*counts)[cluster == CLUSTER_NONE ? view->cluster_count : (size_t)cluster]
                .of[sentiments[*member].polarity]++;
    }
    return STATUS_OK;
}

void json_add_sentiment_counts(cJSON *object, const char *key, const SentimentCounts *counts) {
    cJSON *added = json_add_object(object, key);
    for (Polarity polarity = POLARITY_NEGATIVE; polarity < POLARITY_COUNT; polarity++)
        json_add_integer(added, polarity_name(polarity), (int64_t)counts->of[polarity]);
}
