#include "kindred/view/examples.h"
#include "kindred/view/sentiments.h"
#include "wording.h"

static cJSON *add_counts(cJSON *object, const SentimentCounts *counts) {
    json_add_integer(object, "documents", (int64_t)counts_total(counts));
    json_add_sentiment_counts(object, "sentiment", counts);
    json_add_number(object, "negative_share", negative_share(counts));
    return object;
}

static void add_comparison(cJSON *object, const Report *report, const Comparison *counts) {
    const SentimentCounts *now = &counts->current;
    const SentimentCounts *before = report->compared ? &counts->previous : &(SentimentCounts){0};
    add_counts(object, now);
    if (report->compared)
        add_counts(json_add_object(object, "previous"), before);
    else
        json_add_null(object, "previous");
    json_add_number(object, "change", ratio_of(counts_total(now), counts_total(before)) - 1);
    json_add_number(object, "negative_change", ratio_of(counts_negative(now), counts_negative(before)) - 1);
}

static cJSON *add_about_cluster(cJSON *array, const Report *report, int32_t cluster) {
    cJSON *object = json_add_object(array, NULL);
    json_add_integer(object, "cluster", cluster);
    json_add_str(object, "label", report->labels[cluster]);
    return object;
}

static cJSON *add_group(cJSON *array, Str value, const SentimentCounts *counts) {
    cJSON *object = json_add_object(array, NULL);
    json_add_str(object, "value", value);
    return add_counts(object, counts);
}

static void add_theme(cJSON *themes, const Report *report, const Theme *theme) {
    cJSON *object = add_about_cluster(themes, report, theme->cluster);
    add_comparison(object, report, &theme->counts);
    json_add_number(object, "share",
                    ratio_of(counts_total(&theme->counts.current), counts_total(&report->total.current)));
    cJSON *quotes = json_add_array(object, "quotes");
    for (const Quote *quote = theme->quotes; quote < theme->quotes + theme->quote_count; quote++) {
        cJSON *item = json_add_object(quotes, NULL);
        json_add_str(item, "id", quote->id);
        example_add_excerpt(item, quote->text);
        json_add_time(item, "timestamp", quote->time);
        json_add_text(item, "sentiment", polarity_name(quote->polarity));
    }
    cJSON *groups = json_add_array(object, "groups");
    for (size_t i = 0; i < report->group_count; i++)
        json_add_number(add_group(groups, report->groups[i].value, &theme->groups[i]), "rate",
                        theme_rate(report, theme, i));
    cJSON *timeline = json_add_array(object, "timeline");
    for (size_t i = 0; i < report->bucket_count; i++)
        json_add_integer(timeline, NULL, (int64_t)theme->timeline[i]);
}

static void add_highlight(cJSON *highlights, const Report *report, const Highlight *highlight) {
    cJSON *object = add_about_cluster(highlights, report, highlight->cluster);
    json_add_text(object, "type", CHOICES("new", "spike", "negative")[highlight->type]);
    json_add_time(object, "from", highlight->span.from);
    json_add_time(object, "to", highlight->span.to);
    json_add_integer(object, "count", (int64_t)highlight->test.count);
    json_add_number(object, "expected", round(100 * highlight->test.expected) / 100);
}

static void add_lists(cJSON *object, const Report *report) {
    cJSON *highlights = json_add_array(object, "highlights");
    for (size_t i = 0; i < report->highlight_count; i++)
        add_highlight(highlights, report, &report->highlights[i]);
    cJSON *themes = json_add_array(object, "themes");
    for (size_t i = 0; i < report->theme_count; i++)
        add_theme(themes, report, &report->themes[i]);
    cJSON *groups = json_add_array(object, "groups");
    for (size_t i = 0; i < report->group_count; i++)
        add_group(groups, report->groups[i].value, &report->groups[i].counts);
    cJSON *timeline = json_add_array(object, "timeline");
    for (const Bucket *bucket = report->buckets; bucket < report->buckets + report->bucket_count; bucket++) {
        cJSON *item = json_add_object(timeline, NULL);
        json_add_time(item, "time", bucket->span.from);
        json_add_time(item, "end", bucket->span.to);
        add_counts(item, &bucket->counts);
    }
}

Status report_write_json(const Report *report, Buffer *text) {
    SCOPED(json_free) cJSON *object = json_object();
    SCOPED(buffer_free) Buffer summary = {0};
    say_summary(&(Writer){report, &summary, buffer_append_str});
    TRY(buffer_status(&summary));
    json_add_text(object, "corpus", report->corpus);
    json_add_time(object, "from", report->bucket_count ? report->current.from : TIME_NONE);
    json_add_time(object, "to", report->bucket_count ? report->current.to : TIME_NONE);
    json_add_time(object, "previous_from", report->compared ? report->previous.from : TIME_NONE);
    json_add_text(object, "tz", report->request->tz);
    json_add_text(object, "sentiment_field", report->sentiment_field);
    json_add_text(object, "by", report->request->by);
    json_add_str(object, "summary", buffer_str(&summary));
    add_comparison(object, report, &report->total);
    add_lists(object, report);
    add_comparison(json_add_object(object, "other_themes"), report, &report->other_themes);
    add_comparison(json_add_object(object, "unassigned"), report, &report->unassigned);
    json_add_integer(object, "other_groups", (int64_t)report->other_groups);
    TRY(json_write(text, object));
    buffer_append_str(text, STR("\n"));
    return buffer_status(text);
}
