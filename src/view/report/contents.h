/* What a report says, and the steps that work it out and write it. */
#pragma once

#include "kindred/document/calendar.h"

#include "kindred/base/clock.h"
#include "kindred/sentiment/sentiment.h"
#include "kindred/view/report.h"
#include "kindred/view/surprise.h"

#include <math.h>

enum { QUOTES = 3, MOST_GROUPS = 12, MOST_HIGHLIGHTS = 8 };

typedef struct {
    SentimentCounts current, previous;
} Comparison;

typedef struct {
    Str id, text;
    int64_t time;
    Polarity polarity;
} Quote;

typedef struct {
    int32_t cluster;
    Comparison counts;
    size_t *timeline; /* by bucket */
    SentimentCounts groups[MOST_GROUPS];
    Quote quotes[QUOTES];
    size_t quote_count;
} Theme;

typedef enum { HIGHLIGHT_NEW, HIGHLIGHT_SPIKE, HIGHLIGHT_NEGATIVE } HighlightType;

typedef struct {
    HighlightType type;
    int32_t cluster;
    TimeSpan span;
    SpikeTest test;
} Highlight;

typedef struct {
    Str value; /* absent for those without the field */
    SentimentCounts counts;
} Group;

typedef struct {
    TimeSpan span;
    SentimentCounts counts;
} Bucket;

typedef struct {
    const ReportRequest *request;
    const Zone *zone;
    const char *corpus, *sentiment_field;
    const Str *labels;
    Filter filter; /* its times cover both periods */
    bool waiting, sentiment_is_derived, has_quotes;

    TimeSpan current, previous; /* both are empty without documents or bounds */
    bool compared;              /* the documents go back through `previous` */
    int64_t newest;             /* of all documents, or TIME_NONE */

    Comparison total, unassigned, other_themes;
    Comparison *clusters; /* by id */
    Theme *themes;
    Bucket *buckets;
    size_t theme_count, other_theme_count, bucket_count, previous_buckets;
    int64_t bucket_length;
    Group groups[MOST_GROUPS];
    size_t group_count, other_groups;
    Highlight highlights[MOST_HIGHLIGHTS];
    size_t highlight_count;
} Report;

/* The members that a report counts: in either period, passing the filter, and not muted. */
typedef struct {
    uint32_t *members;
    size_t count;
    const int64_t *times; /* by member, as are the rest */
    const int32_t *clusters;
    Sentiment *sentiments; /* with a score only if they are derived */
    uint8_t *groups;       /* MOST_GROUPS for one that is in none; NULL without `by` */
} Mentions;

static inline size_t counts_judged(const SentimentCounts *counts) {
    return counts->of[POLARITY_NEGATIVE] + counts->of[POLARITY_NEUTRAL] + counts->of[POLARITY_POSITIVE];
}

static inline size_t counts_total(const SentimentCounts *counts) {
    return counts_judged(counts) + counts->of[POLARITY_NONE];
}

static inline size_t counts_negative(const SentimentCounts *counts) {
    return counts->of[POLARITY_NEGATIVE];
}

static inline double ratio_of(size_t part, size_t whole) {
    return whole ? (double)part / (double)whole : NAN;
}

static inline double negative_share(const SentimentCounts *counts) {
    return ratio_of(counts_negative(counts), counts_judged(counts));
}

/* The share of a group's mentions that are in the theme. */
static inline double theme_rate(const Report *report, const Theme *theme, size_t group) {
    return ratio_of(counts_total(&theme->groups[group]), counts_total(&report->groups[group].counts));
}

static inline int64_t span_length(TimeSpan span) {
    return span.to - span.from;
}

/* period.c. The first needs the view to be held, and reads the filter. */
Status report_choose_periods(View *view, const cJSON *filter, Report *report);
Status report_lay_out_buckets(Arena *arena, Report *report);
size_t report_find_bucket(const Report *report, int64_t time);

/* The next round length of time above this one. */
int64_t next_round_length(int64_t length);

/* mentions.c. It releases the view, and names the groups and the field of sentiment. */
Status report_gather_mentions(View *view, Report *report, Mentions *mentions);

Status report_find_highlights(const View *view, const Mentions *mentions, Report *report);

/* From the theme's `members` in the period. */
Status theme_choose_quotes(View *view, const Mentions *mentions, const uint32_t *members, size_t count,
                           Str label, Theme *theme);

Status report_write_json(const Report *report, Buffer *text);
Status report_write_markdown(const Report *report, Buffer *text);
Status report_write_html(const Report *report, Buffer *text);
