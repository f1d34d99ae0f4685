/* Slack acts on whatever is in angle brackets and, in mrkdwn that is not verbatim, on a bare @channel. So
 * users' words are escaped, and go only in plain text. */
#include "message.h"

#include <unicode/utf8.h>

/* A message holds 50 blocks, and a block 3,000 characters, of which an escaped one takes up to five. */
enum { EVENTS_SHOWN = 15, QUOTE_CHARACTERS = 500 };

static const char *text_of(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(json_get(object, key));
    return text ? text : "";
}

static double number_of(const cJSON *object, const char *key) {
    return cJSON_GetNumberValue(json_get(object, key));
}

/* Empties `text`. With `parts_mentions`, a zero-width space follows each @. */
static void add_escaped(cJSON *object, Buffer *text, bool parts_mentions) {
    SCOPED(buffer_free) Buffer escaped = {0};
    for (size_t i = 0; i < text->length; i++) {
        const char *at = text->data + i;
        bool is_nul = *at == PACKED_NUL[0];
        buffer_append_str(&escaped, *at == '&'                     ? STR("&amp;")
                                    : *at == '<'                   ? STR("&lt;")
                                    : *at == '>'                   ? STR("&gt;")
                                    : *at == '@' && parts_mentions ? STR("@\u200b")
                                    : is_nul                       ? STR(" ")
                                                                   : (Str){at, 1});
        i += is_nul;
    }
    if (text->failed || escaped.failed)
        json_add(object, "text", NULL);
    else
        json_add_str(object, "text", buffer_str(&escaped));
    text->length = 0;
}

static void fill_plain(cJSON *object, Buffer *text) {
    json_add_text(object, "type", "plain_text");
    add_escaped(object, text, false);
    json_add_bool(object, "emoji", false);
}

static cJSON *add_block(cJSON *blocks, const char *type) {
    cJSON *block = json_add_object(blocks, NULL);
    json_add_text(block, "type", type);
    return block;
}

static void add_section(cJSON *blocks, Buffer *text) {
    fill_plain(json_add_object(add_block(blocks, "section"), "text"), text);
}

static void write_headline(Buffer *text, const cJSON *event) {
    static const char *const titles[][2] = {
        {"emerged", "New theme"},         {"spike", "Spike"}, {"merged", "Merged"},
        {"split", "Split off"},           {"faded", "Faded"}, {"watch", "Watch"},
        {"negative", "Turning negative"},
    };
    const char *title = text_of(event, "type");
    for (size_t i = 0; i < COUNT_OF(titles); i++)
        if (strcmp(title, titles[i][0]) == 0)
            title = titles[i][1];
    bool negative = strcmp(text_of(event, "type"), "negative") == 0;
    double count = number_of(event, "count");
    buffer_printf(text, "%s in %s: “%s”. %.0f %smention%s", title, text_of(event, "monitor"),
                  text_of(event, json_get(event, "watch") ? "watch" : "label"), count,
                  negative ? "negative " : "", count == 1 ? "" : "s");
    if (json_get(event, "period"))
        buffer_printf(text, " within %s", text_of(event, "period"));
    if (json_get(event, "expected"))
        buffer_printf(text, "; about %.0f expected", number_of(event, "expected"));
    buffer_printf(text, ".");
}

static void write_sentiment(Buffer *text, const cJSON *theme) {
    const cJSON *counts = json_get(theme, "sentiment");
    double negative = number_of(counts, "negative"), positive = number_of(counts, "positive");
    double judged = negative + number_of(counts, "neutral") + positive;
    if (judged > 0)
        buffer_printf(text, " The theme is %.0f%% negative and %.0f%% positive.", 100 * negative / judged,
                      100 * positive / judged);
}

static void write_quote(Buffer *text, const char *quote) {
    int end = 0;
    for (size_t characters = 0; characters < QUOTE_CHARACTERS && quote[end]; characters++)
        do
            end++;
        while (U8_IS_TRAIL(quote[end]));
    buffer_printf(text, "“%.*s%s”", end, quote, quote[end] ? "…" : "");
}

static void add_event(cJSON *blocks, const cJSON *event) {
    SCOPED(buffer_free) Buffer text = {0};
    const cJSON *example;
    write_headline(&text, event);
    write_sentiment(&text, json_get(event, "theme"));
    add_section(blocks, &text);
    cJSON_ArrayForEach(example, json_get(event, "examples")) {
        if (!*text_of(example, "text"))
            continue;
        write_quote(&text, text_of(example, "text"));
        fill_plain(json_add_object(json_add_array(add_block(blocks, "context"), "elements"), NULL), &text);
    }
}

static Status add_link(cJSON *blocks, const char *link) {
    SCOPED(buffer_free) Buffer text = {0};
    buffer_printf(&text, "<");
    for (; *link; link++)
        buffer_append_str(&text, *link == '&' ? STR("&amp;") : (Str){link, 1});
    buffer_printf(&text, "|Open in Kindred>");
    cJSON *object = json_add_object(add_block(blocks, "section"), "text");
    json_add_text(object, "type", "mrkdwn");
    json_add_str(object, "text", buffer_str(&text));
    json_add_bool(object, "verbatim", true);
    return buffer_status(&text);
}

static void write_summary(Buffer *text, const cJSON *data) {
    int count = cJSON_GetArraySize(json_get(data, "events"));
    if (json_get(data, "type"))
        write_headline(text, data);
    else if (count)
        buffer_printf(text, "%d events in %s.", count, text_of(data, "monitor"));
    else
        buffer_printf(text, "This is a test. Events in %s will appear here.", text_of(data, "monitor"));
    if (count > EVENTS_SHOWN)
        buffer_printf(text, " These are the first %d.", EVENTS_SHOWN);
}

Status slack_write(const cJSON *message, Buffer *body) {
    SCOPED(buffer_free) Buffer text = {0};
    SCOPED(json_free) cJSON *slack = json_object();
    const cJSON *data = json_get(message, "data"), *events = json_get(data, "events");
    /* For notifications. Other chat services show this in place of the blocks, and would act on an @. */
    write_summary(&text, data);
    add_escaped(slack, &text, true);
    json_add_bool(slack, "mrkdwn", false);
    json_add_bool(slack, "unfurl_links", false);
    json_add_bool(slack, "unfurl_media", false);
    cJSON *blocks = json_add_array(slack, "blocks");
    if (json_get(data, "type")) {
        add_event(blocks, data);
    } else {
        write_summary(&text, data);
        add_section(blocks, &text);
    }
    for (int i = 0; i < cJSON_GetArraySize(events) && i < EVENTS_SHOWN; i++)
        add_event(blocks, cJSON_GetArrayItem(events, i));
    TRY(add_link(blocks, text_of(data, "link")));
    return json_write(body, slack);
}
