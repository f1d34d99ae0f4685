/* A model's keys, from the text of a query or a command line to the JSON of a request. */
#include "kindred/cluster/algorithm.h"
#include "kindred/features/features.h"
#include "kindred/model/one_call.h"

#define KEY(number) OPTION_TEXT, offsetof(ClusterOptions, keys[number]), NULL

/* Followed by `ingest_options`, which are copied in at start-up. */
Option cluster_options[48] = {
    {"k", KEY(0), "How many clusters: a number, several with commas to choose from, or auto (the default)."},
    {"algorithm", KEY(1), "How to cluster; by default auto."},
    {"criterion", KEY(2), "What chooses k: silhouette, bic, aicc or bayes_factor."},
    {"seed", KEY(3), "The same seed and documents give the same clusters; by default 0."},
    {"silhouette_sample", KEY(4), "On how many documents silhouettes are measured, or all."},
    {"params", KEY(5), "The algorithm's parameters, as JSON. params.NAME gives one of them."},
    {"features", KEY(6), "What is clustered, as JSON. features.NAME gives one of its options."},
    {"filter", KEY(7), "Which documents to cluster, as JSON; or filter.q, .from, .to and .where.FIELD."},
    {"format", OPTION_CHOICE, offsetof(ClusterOptions, format), "json", .choices = CHOICES("json", "csv")},
};

__attribute__((constructor)) static void add_ingest_options(void) {
    options_append(cluster_options, COUNT_OF(cluster_options), ingest_options);
}

static const char *after(const char *path, const char *start) {
    return strncmp(path, start, strlen(start)) == 0 ? path + strlen(start) : NULL;
}

Status cluster_options_add_inner(Arena *arena, const char *path, const char *text, void *options) {
    if (!after(path, "params.") && !after(path, "features.") && !after(path, "filter."))
        return options_find(cluster_options, path, &(const Option *){0});
    InnerKey **last = &((ClusterOptions *)options)->inner_keys;
    while (*last)
        last = &(*last)->next;
    TRY(ALLOC(arena, *last, 1));
    TRY(COPY(arena, (*last)->path, path, strlen(path) + 1));
    return COPY(arena, (*last)->text, text, strlen(text) + 1);
}

static Status refuse_repeat(const char *name) {
    return FAIL_FIELD(STATUS_INVALID, "duplicate_option", name, "`%.80s` is there twice. Give it once.",
                      name);
}

/* For a key that no option describes: JSON, or values with commas between them, or else a word. */
static Status add_untyped(cJSON *object, const char *name, const char *text) {
    SCOPED(buffer_free) Buffer list = {0};
    SCOPED(json_free) cJSON *values = NULL;
    bool is_json = *text == '[' || *text == '{';
    buffer_printf(&list, is_json ? "%s" : "[%s]", text);
    TRY(buffer_status(&list));
    Status status = json_parse(buffer_str(&list), &values);
    if (status == STATUS_NO_MEMORY)
        return status;
    if (status == STATUS_OK)
        json_add_copy(object, name, !is_json && cJSON_GetArraySize(values) == 1 ? values->child : values);
    else if (is_json)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", name, "`%.80s` must be valid JSON, not `%.80s`.",
                          name, text);
    else
        json_add_text(object, name, text);
    return STATUS_OK;
}

static Status add_value(cJSON *object, const Option *table, const char *name, const char *text) {
    if (cJSON_GetObjectItemCaseSensitive(object, name))
        return refuse_repeat(name);
    while (table && table->name && strcmp(table->name, name) != 0)
        table++;
    if (!table || !table->name || (*text == '[' && table->type != OPTION_TEXT))
        return add_untyped(object, name, text);
    SCOPED(arena_free) Arena scratch = {0};
    Option alone[2] = {*table};
    TextList value; /* the largest that an option may have */
    alone->offset = 0;
    TRY(option_parse(&scratch, alone, text, &value));
    json_echo_options(object, alone, &value);
    return STATUS_OK;
}

/* Finds the member, or makes it of that type. */
static Status enter(cJSON **node, const char *name, int type) {
    cJSON *member = cJSON_GetObjectItemCaseSensitive(*node, name);
    if (member && member->type != type)
        return refuse_repeat(name);
    *node = member ? member : json_add(*node, name, type == cJSON_Array ? json_array() : json_object());
    return *node ? STATUS_OK : FAIL_NO_MEMORY();
}

static Status add_inner(cJSON *body, const InnerKey *key) {
    static const Option filter_options[] = {
        {"q", OPTION_TEXT}, {"from", OPTION_TEXT}, {"to", OPTION_TEXT}, {0}};
    const char *name = strchr(key->path, '.') + 1, *field = after(key->path, "filter.where.");
    if (after(key->path, "features.")) {
        TRY(enter(&body, "features", cJSON_Object));
        return error_within(add_value(body, feature_options, name, key->text), "features");
    }
    if (after(key->path, "params.")) {
        const char *named = cJSON_GetStringValue(json_get(body, "algorithm"));
        const Algorithm *algorithm;
        TRY(algorithm_find(named ? named : "auto", &algorithm));
        TRY(enter(&body, "params", cJSON_Object));
        return error_within(add_value(body, algorithm->params, name, key->text), "params");
    }
    TRY(enter(&body, "filter", cJSON_Object));
    if (!field)
        return error_within(add_value(body, filter_options, name, key->text), "filter");
    TRY(enter(&body, "where", cJSON_Object));
    TRY(enter(&body, field, cJSON_Array));
    json_add_text(body, NULL, key->text);
    return STATUS_OK;
}

/* Where the options show that the body is a file, what else it has is left out, as by an upload. */
static void drop_other_keys(const Run *run, const ClusterOptions *options, cJSON *body) {
    bool is_file = options->inner_keys || options->ingest.records_field;
    for (size_t key = 0; key < MODEL_KEY_COUNT; key++)
        is_file |= options->keys[key] != NULL;
    for (cJSON *member = body->child, *next; is_file && member; member = next) {
        size_t key = 0;
        next = member->next;
        while (key < MODEL_KEY_COUNT && strcmp(cluster_options[key].name, member->string) != 0)
            key++;
        if (key < MODEL_KEY_COUNT)
            continue;
        run_warn(run, "`%.80s` beside `documents` was left out.", member->string);
        cJSON_Delete(cJSON_DetachItemViaPointer(body, member));
    }
}

Status cluster_options_add_keys(const Run *run, const ClusterOptions *options, cJSON *body) {
    SCOPED(buffer_free) Buffer whole = {0};
    drop_other_keys(run, options, body);
    for (size_t key = 0; key < MODEL_KEY_COUNT; key++)
        if (options->keys[key])
            TRY(add_value(body, NULL, cluster_options[key].name, options->keys[key]));
    for (const InnerKey *key = options->inner_keys; key; key = key->next)
        TRY(add_inner(body, key));
    return json_write(&whole, body); /* which fails if some part could not be added */
}
