#include "webhook_list.h"

#include "event_json.h"
#include "kindred/net/destination.h"
#include "kindred/net/signature.h"
#include "kindred/service/service.h"

#include <stdio.h>

typedef struct {
    const char *id, *url, *secret;
    TextList events;
    int format;
} Keys;

static const char *const format_names[] = {"json", "slack", NULL};

static const Option webhook_keys[] = {
    {"id", OPTION_TEXT, offsetof(Keys, id)},
    {"url", OPTION_TEXT, offsetof(Keys, url)},
    {"secret", OPTION_TEXT, offsetof(Keys, secret)},
    {"events", OPTION_LIST, offsetof(Keys, events)},
    {"format", OPTION_CHOICE, offsetof(Keys, format), "json", .choices = format_names},
    {0},
};

void webhook_list_free(WebhookList *list) {
    arena_free(&list->arena);
}

static Status within_item(Status status, size_t position) {
    char parent[32];
    snprintf(parent, sizeof parent, "webhooks[%zu]", position);
    return error_within(status, parent);
}

/* A refusal would quote the value, and a secret may have been pasted into any key. */
static Status unquoted(Status status, const Option *options) {
    for (const Option *option = options; status == STATUS_INVALID && option->name; option++)
        if (strcmp(option->name, error_last()->field) == 0)
            return option_refuse(option, "...");
    return status;
}

static Status read_types(Arena *arena, const TextList *names, uint32_t *types) {
    const Option type_key[] = {{"events", OPTION_CHOICE, .choices = event_type_names}, {0}};
    *types = names->items ? 0 : UINT32_MAX;
    for (size_t i = 0; names->items && i < names->count; i++) {
        int type;
        TRY(unquoted(option_parse(arena, type_key, names->items[i], &type), type_key));
        *types |= 1U << type;
    }
    return STATUS_OK;
}

static Status read_item(const cJSON *given, Arena *arena, Webhook *webhook) {
    Keys keys;
    if (!json_get(cJSON_IsObject(given) ? given : NULL, "url"))
        return FAIL_FIELD(STATUS_INVALID, "missing_option", "url",
                          "Each webhook must be an object with a `url`.");
    TRY(unquoted(
        json_read_options(arena, webhook_keys, CHOICES("pending", "skipped", "failure"), given, &keys),
        webhook_keys));
    if (keys.id && service_parse_id("webhook", str_from(keys.id), &webhook->id) != STATUS_OK)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "id",
                          "`id` must be one that this monitor has shown.");
    webhook->url = keys.url;
    webhook->secret = keys.secret;
    webhook->format = keys.format;
    TRY(read_types(arena, &keys.events, &webhook->types));
    return webhook->secret ? secret_check(webhook->secret) : STATUS_OK;
}

Status webhook_list_read(const cJSON *given, WebhookList *list) {
    if (given && (!cJSON_IsArray(given) || cJSON_GetArraySize(given) > MOST_WEBHOOKS))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "webhooks",
                          "`webhooks` must be a list of up to %d objects, each with a `url`.", MOST_WEBHOOKS);
    for (const cJSON *item = given ? given->child : NULL; item; item = item->next, list->count++)
        TRY(within_item(read_item(item, &list->arena, &list->items[list->count]), list->count));
    return STATUS_OK;
}

/* Ways to tell that a request means a stored webhook, the surest first. */
typedef enum { BY_ID, BY_URL, BY_SHOWN_URL, MATCH_KINDS } Match;

/* Those that are matched lose their id in `stored`, and are copied to `earlier`. */
static Status match(WebhookList *list, Webhook *stored, size_t count, Webhook *earlier) {
    for (Match by = BY_ID; by < MATCH_KINDS; by++)
        for (Webhook *old = stored; old < stored + count; old++) {
            Destination destination;
            TRY(destination_parse(&list->arena, old->url, &destination));
            for (size_t i = 0; i < list->count && old->id; i++) {
                const Webhook *given = &list->items[i];
                bool same = by == BY_ID    ? given->id == old->id
                            : by == BY_URL ? strcmp(given->url, old->url) == 0
                                           : !given->id && strcmp(given->url, destination.shown) == 0;
                if (!same || earlier[i].id)
                    continue;
                earlier[i] = *old;
                old->id = 0;
                if (strcmp(given->url, destination.shown) == 0)
                    list->items[i].url = old->url;
            }
        }
    return STATUS_OK;
}

static Status check_new_url(Arena *arena, const Settings *settings, const char *url) {
    Destination destination;
    TRY(destination_parse(arena, url, &destination));
    if (strcmp(url, destination.shown) == 0)
        return FAIL_FIELD(
            STATUS_INVALID, "invalid_option", "url",
            "This `url` has its path hidden, and is not that of a webhook of this monitor. Give it whole.");
    if (!destination_is_listed(&destination, &settings->webhook_hosts) &&
        destination_is_private_address(&destination))
        return FAIL_FIELD(STATUS_INVALID, "address_not_public", "url",
                          "%s is not a public address. To call it, add it to `webhook-hosts`.",
                          destination.host);
    return STATUS_OK;
}

Status webhook_list_store(Transaction *write, const Settings *settings, int64_t monitor, WebhookList *list) {
    Webhook *stored, earlier[MOST_WEBHOOKS] = {0};
    size_t count;
    TRY(webhooks_list(write, monitor, &list->arena, &stored, &count));
    TRY(match(list, stored, count, earlier));
    for (size_t i = 0; i < count; i++)
        if (stored[i].id)
            TRY(webhooks_delete(write, stored[i].id));
    for (size_t i = 0; i < list->count; i++) {
        Webhook *webhook = &list->items[i];
        if (!earlier[i].id || strcmp(webhook->url, earlier[i].url) != 0)
            TRY(within_item(check_new_url(&list->arena, settings, webhook->url), i));
        webhook->id = earlier[i].id;
        webhook->secret = webhook->secret ? webhook->secret : earlier[i].secret;
        list->secret_made[i] = !webhook->secret;
        if (list->secret_made[i])
            TRY(secret_make(&list->arena, &webhook->secret));
        TRY(webhooks_put(write, monitor, i, webhook));
    }
    return STATUS_OK;
}

static Status echo_item(cJSON *item, Arena *scratch, const Webhook *webhook, const WebhookList *put) {
    Destination destination;
    TRY(destination_parse(scratch, webhook->url, &destination));
    json_add_id(item, "id", webhook->id);
    json_add_text(item, "url", destination.shown);
    cJSON *events = json_add_array(item, "events");
    for (size_t type = 0; event_type_names[type]; type++)
        if (webhook->types >> type & 1)
            json_add_text(events, NULL, event_type_names[type]);
    json_add_text(item, "format", format_names[webhook->format]);
    for (size_t i = 0; put && i < put->count; i++)
        if (put->secret_made[i] && put->items[i].id == webhook->id)
            json_add_text(item, "secret", put->items[i].secret);
    json_add_integer(item, "pending", webhook->pending);
    json_add_integer(item, "skipped", webhook->skipped);
    json_add_text(item, "failure", webhook->error);
    return STATUS_OK;
}

Status webhook_list_echo(cJSON *object, Transaction *read, int64_t monitor, const WebhookList *put) {
    SCOPED(arena_free) Arena scratch = {0};
    Webhook *stored;
    size_t count;
    TRY(webhooks_list(read, monitor, &scratch, &stored, &count));
    cJSON *items = json_add_array(object, "webhooks");
    for (size_t i = 0; i < count; i++)
        TRY(echo_item(json_add_object(items, NULL), &scratch, &stored[i], put));
    return STATUS_OK;
}
