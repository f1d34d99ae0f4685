#include "social_media_layouts.h"

static const FeedRepost BLUESKY_REPOST = {.by = "reason.by.did|reason.by.handle",
                                          .id = "reason.uri",
                                          .time = "reason.indexedAt",
                                          .fields = {{"author", "reason.by.handle"},
                                                     {"author_id", "reason.by.did"},
                                                     {"language", "post.record.langs"},
                                                     {"repost_of", "post.uri"}}};

#define X_V1_POST                                                                                            \
    .roles = {"id_str|id", "extended_tweet.full_text|full_text|text", "created_at|timestamp_ms"},            \
    .original = "retweeted_status", .markup = MARKUP_ENTITIES,                                               \
    .fields = {{"author", "user.screen_name"},                                                               \
               {"author_id", "user.id_str|user.id"},                                                         \
               {"language", "lang"},                                                                         \
               {"followers", "user.followers_count", true},                                                  \
               {"likes", "favorite_count", true},                                                            \
               {"reposts", "retweet_count", true},                                                           \
               {"replies", "reply_count", true},                                                             \
               {"quotes", "quote_count", true},                                                              \
               {"repost_of", "retweeted_status.id_str|retweeted_status.id"}},                                \
    .dropped = "user|entities|extended_entities|extended_tweet|retweeted_status|quoted_status|truncated|"    \
               "quoted_status_permalink|display_text_range|metadata|edit_info|place|geo|contributors|"       \
               "in_reply_to_status_id|in_reply_to_user_id|quoted_status_id|matching_rules|filter_level|"     \
               "edit_history|edit_controls"

#define EACH_LAYOUT(ROW)                                                                                     \
    ROW("x_archive", .wrapper = "tweet", .signs = {"tweet.id_str", "tweet.full_text"},                       \
        .edits = "edit_info.initial.editTweetIds|edit_info.edit.editControlInitial.editTweetIds", X_V1_POST) \
    ROW("x_v1",                                                                                              \
        .signs = {"id_str|user.screen_name",                                                                 \
                  "truncated|full_text|entities|retweeted_status|user.screen_name"},                         \
        .edits = "edit_history.edit_tweet_ids", X_V1_POST)                                                   \
    ROW("x_v2",                                                                                              \
        .signs = {"edit_history_tweet_ids|public_metrics|edit_history_post_ids|referenced_tweets|"           \
                  "referenced_posts|note_tweet|note_post",                                                   \
                  "text"},                                                                                   \
        .page_signs = "meta.result_count|includes|matching_rules|data.text",                                 \
        .roles = {"id", "note_post.text|note_tweet.text|text", "created_at"},                                \
        .references = "referenced_posts|referenced_tweets",                                                  \
        .edits = "edit_history_tweet_ids|edit_history_post_ids", .markup = MARKUP_ENTITIES,                  \
        .fields = {{"author", "author.username|username"},                                                   \
                   {"language", "lang"},                                                                     \
                   {"followers", "author.public_metrics.followers_count", true},                             \
                   {"likes", "public_metrics.like_count", true},                                             \
                   {"reposts", "public_metrics.retweet_count|public_metrics.repost_count", true},            \
                   {"replies", "public_metrics.reply_count", true},                                          \
                   {"quotes", "public_metrics.quote_count", true},                                           \
                   {"impressions", "public_metrics.impression_count", true}},                                \
        .dropped =                                                                                           \
            "edit_history_tweet_ids|edit_controls|public_metrics|referenced_tweets|note_tweet|author|"       \
            "entities|attachments|context_annotations|geo|in_reply_to_user|display_text_range|__twarc|"      \
            "edit_history_post_ids|referenced_posts|note_post|media_metadata|matched_media_notes|"           \
            "note_request_suggestions|suggested_source_links|suggested_source_links_with_counts")            \
    ROW("mastodon", .wrapper = "status", .signs = {"account.acct|reblogs_count", "content|status.content"},  \
        .event_signs = "type|account.acct|created_at", .roles = {"id", "content", "created_at"},             \
        .original = "reblog", .markup = MARKUP_HTML,                                                         \
        .fields = {{"author", "account.acct"},                                                               \
                   {"author_id", "account.id"},                                                              \
                   {"language", "language|reblog.language"},                                                 \
                   {"followers", "account.followers_count", true},                                           \
                   {"likes", "favourites_count", true},                                                      \
                   {"reposts", "reblogs_count", true},                                                       \
                   {"replies", "replies_count", true},                                                       \
                   {"quotes", "quotes_count", true},                                                         \
                   {"repost_of", "reblog.id"}},                                                              \
        .dropped =                                                                                           \
            "account|reblog|application|media_attachments|mentions|tags|emojis|card|poll|filtered|text|"     \
            "quote|quote_approval")                                                                          \
    ROW("bluesky", .wrapper = "post",                                                                        \
        .signs = {"uri|post.uri", "record.createdAt|post.record.createdAt|record.text"},                     \
        .roles = {"uri", "record.text", "record.createdAt|indexedAt"}, .seen_at = "indexedAt",               \
        .repost = &BLUESKY_REPOST,                                                                           \
        .fields = {{"author", "author.handle"},                                                              \
                   {"author_id", "author.did"},                                                              \
                   {"language", "record.langs"},                                                             \
                   {"likes", "likeCount", true},                                                             \
                   {"reposts", "repostCount", true},                                                         \
                   {"replies", "replyCount", true},                                                          \
                   {"quotes", "quoteCount", true}},                                                          \
        .dropped =                                                                                           \
            "author|record|cid|embed|labels|viewer|threadgate|$type|reply|reason|debug|feedContext|reqId")   \
    ROW("bluesky_jetstream", .signs = {"did", "commit.record.text"}, .event_signs = "did|time_us|kind",      \
        .roles = {NULL, "commit.record.text", "commit.record.createdAt|time_us"},                            \
        .address = "did|commit.collection|commit.rkey", .seen_at = "time_us",                                \
        .fields = {{"author_id", "did"}, {"language", "commit.record.langs"}},                               \
        .dropped = "commit|kind|time_us")                                                                    \
    ROW("activitypub", .signs = {"object.attributedTo|published", "object.content"},                         \
        .event_signs = "type|actor|object|published",                                                        \
        .roles = {"object.id|id", "object.content", "object.published|published"}, .markup = MARKUP_HTML,    \
        .fields = {{"author", "object.attributedTo|actor"}, {"in_reply_to", "object.inReplyTo"}},            \
        .dropped = "object|type|to|cc|signature|@context")

#define AS_ROW(...) {__VA_ARGS__},
#define AS_NAME(name, ...) name,

const Layout LAYOUTS[] = {EACH_LAYOUT(AS_ROW)};
const char *const LAYOUT_NAMES[] = {"documents", EACH_LAYOUT(AS_NAME) NULL};
_Static_assert(COUNT_OF(LAYOUT_NAMES) == LAYOUT_COUNT + 2, "LAYOUT_COUNT must be the number of rows");

/* A post has something nested, or X's `id_str`. Any other record is a plain document. */
static bool could_be_a_post(const Node *record) {
    EACH_CHILD(member, record) {
        if (member->kind >= NODE_ARRAY || str_equal(member->key, STR("id_str")))
            return true;
    }
    return false;
}

const Layout *layout_of_page(const Node *page) {
    for (size_t i = 0; i < LAYOUT_COUNT; i++)
        if (node_first(page, LAYOUTS[i].page_signs, NULL))
            return &LAYOUTS[i];
    return NULL;
}

static const Layout *layout_of_record(const Node *record) {
    if (!could_be_a_post(record))
        return NULL;
    for (size_t i = 0; i < LAYOUT_COUNT; i++)
        if (node_first(record, LAYOUTS[i].signs[0], NULL) && node_first(record, LAYOUTS[i].signs[1], NULL))
            return &LAYOUTS[i];
    return NULL;
}

bool is_event_without_post(const Node *record) {
    for (size_t i = could_be_a_post(record) ? 0 : LAYOUT_COUNT; i < LAYOUT_COUNT; i++) {
        const char *signs = LAYOUTS[i].event_signs;
        bool has_all = signs;
        for (Str sign; has_all && word_list_next(&signs, &sign);)
            has_all = node_at(record, sign);
        if (has_all)
            return true;
    }
    return false;
}

const Layout *layout_find(int choice, const Layout *of_page, const Node **post) {
    if (choice == LAYOUT_DOCUMENTS)
        return NULL;
    const Layout *layout = choice > 0 ? &LAYOUTS[choice - 1] : layout_of_record(*post);
    if (!layout && of_page && node_first(*post, of_page->roles[ROLE_TEXT], NULL))
        layout = of_page;
    const Node *inner = layout ? node_first(*post, layout->wrapper, NULL) : NULL;
    if (node_is(inner, NODE_OBJECT))
        *post = inner;
    return layout;
}
