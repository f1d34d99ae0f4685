/* Counts a report's mentions, and ranks its themes. */
#include "contents.h"

static void count_in(Comparison *counts, bool current, Polarity polarity) {
    (current ? &counts->current : &counts->previous)->of[polarity]++;
}

static void count_clusters(const Mentions *mentions, Report *report) {
    for (const uint32_t *member = mentions->members; member < mentions->members + mentions->count; member++) {
        bool current = span_holds(report->current, mentions->times[*member]);
        int32_t cluster = mentions->clusters[*member];
        Polarity polarity = mentions->sentiments[*member].polarity;
        count_in(&report->total, current, polarity);
        count_in(cluster == CLUSTER_NONE ? &report->unassigned : &report->clusters[cluster], current,
                 polarity);
    }
}

/* By complaints, then by mentions. A theme that has gone quiet is among the others. Sets places[id]. */
static Status rank_themes(View *view, Report *report, int32_t *places) {
    Arena *arena = &view->at->arena;
    uint64_t *keys;
    uint32_t *order;
    TRY(ALLOC(arena, keys, view->cluster_count));
    TRY(ALLOC(arena, order, view->cluster_count));
    TRY(ALLOC(arena, report->themes, (size_t)report->request->themes));
    for (size_t id = 0; id < view->cluster_count; id++) {
        const SentimentCounts *counts = &report->clusters[id].current;
        keys[id] = ~((uint64_t)counts_negative(counts) << 32 | counts_total(counts));
    }
    TRY(sort_by_key(keys, view->cluster_count, order));
    for (const uint32_t *id = order; id < order + view->cluster_count; id++) {
        const Comparison *counts = &report->clusters[*id];
        if (counts_total(&counts->current) && report->theme_count < (size_t)report->request->themes) {
            places[*id] = (int32_t)report->theme_count++;
            report->themes[places[*id]] = (Theme){(int32_t)*id, *counts};
            TRY(ALLOC(arena, report->themes[places[*id]].timeline, report->bucket_count));
            continue;
        }
        places[*id] = CLUSTER_NONE;
        report->other_theme_count += counts_total(&counts->current) > 0;
        for (Polarity polarity = 0; polarity < POLARITY_COUNT; polarity++) {
            report->other_themes.current.of[polarity] += counts->current.of[polarity];
            report->other_themes.previous.of[polarity] += counts->previous.of[polarity];
        }
    }
    return STATUS_OK;
}

/* Sets by_member to the place of the theme that each mention of the period is in. */
static void count_details(const Mentions *mentions, const int32_t *places, Report *report,
                          int32_t *by_member) {
    for (const uint32_t *member = mentions->members; member < mentions->members + mentions->count; member++) {
        bool current = span_holds(report->current, mentions->times[*member]);
        if (!current && !report->compared)
            continue;
        int32_t cluster = mentions->clusters[*member], place = cluster < 0 ? CLUSTER_NONE : places[cluster];
        Polarity polarity = mentions->sentiments[*member].polarity;
        size_t bucket = report_find_bucket(report, mentions->times[*member]);
        size_t group = current && mentions->groups ? mentions->groups[*member] : MOST_GROUPS;
        report->buckets[bucket].counts.of[polarity]++;
        if (group < MOST_GROUPS)
            report->groups[group].counts.of[polarity]++;
        if (place == CLUSTER_NONE)
            continue;
        report->themes[place].timeline[bucket]++;
        if (group < MOST_GROUPS)
            report->themes[place].groups[group].of[polarity]++;
        if (current)
            by_member[*member] = place;
    }
}

static Status describe_themes(View *view, const Mentions *mentions, Report *report) {
    SCOPED(arena_free) Arena scratch = {0};
    int32_t *places, *by_member;
    Grouping members;
    TRY(ALLOC(&scratch, places, view->cluster_count));
    TRY(ALLOC(&scratch, by_member, view->members->count));
    memset(by_member, CLUSTER_NONE, view->members->count * sizeof *by_member);
    TRY(rank_themes(view, report, places));
    count_details(mentions, places, report, by_member);
    TRY(group_by_label(&scratch, by_member, view->members->count, report->theme_count, &members));
    for (size_t place = 0; view->at->corpus.with_text && place < report->theme_count; place++) {
        Theme *theme = &report->themes[place];
        TRY(theme_choose_quotes(view, mentions, members.members + members.starts[place],
                                group_size(&members, place), report->labels[theme->cluster], theme));
        report->has_quotes |= theme->quote_count > 0;
    }
    return STATUS_OK;
}

Status view_write_report(View *view, const ReportRequest *request, const cJSON *filter, Buffer *text) {
    static Status (*const writers[])(const Report *, Buffer *) = {[REPORT_JSON] = report_write_json,
                                                                  [REPORT_HTML] = report_write_html,
                                                                  [REPORT_MARKDOWN] = report_write_markdown};
    SCOPED(calendar_close) Zone *zone = NULL;
    Mentions mentions;
    Str *labels;
    TRY(calendar_open(request->tz, &zone));
    Report report = {request, zone, view->at->corpus.name, .waiting = view->waiting};
    TRY(report_choose_periods(view, filter, &report));
    TRY(report_gather_mentions(view, &report, &mentions));
    TRY(view->functions->labels(view, &labels));
    report.labels = labels;
    TRY(report_lay_out_buckets(&view->at->arena, &report));
    TRY(ALLOC(&view->at->arena, report.clusters, view->cluster_count));
    count_clusters(&mentions, &report);
    TRY(describe_themes(view, &mentions, &report));
    TRY(report_find_highlights(view, &mentions, &report));
    return writers[request->format](&report, text);
}
