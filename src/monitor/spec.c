#include "spec.h"
#include "kindred/corpus/corpora.h"
#include "kindred/document/time.h"

typedef struct {
    const char *corpus, *window, *every;
    int clock;
    int64_t after_documents;
} Keys;

static const char *const clock_names[] = {"data", "wall", NULL};

static const Option monitor_keys[] = {
    {"corpus", OPTION_TEXT, offsetof(Keys, corpus)},
    {"window", OPTION_TEXT, offsetof(Keys, window), "7d"},
    {"clock", OPTION_CHOICE, offsetof(Keys, clock), "data", .choices = clock_names},
    {0},
};

static const Option refit_keys[] = {
    {"every", OPTION_TEXT, offsetof(Keys, every), "10m"},
    {"after_documents", OPTION_INTEGER, offsetof(Keys, after_documents), "1000", .min = 1, .max = 0x1p53},
    {0},
};

Status monitor_model_read(Arena *arena, const cJSON *body, const Settings *settings, const Corpus *corpus,
                          ModelSpec *model) {
    TRY(model_spec_read_method(arena, body, settings, model));
    const Algorithm *algorithm = model->clustering.algorithm;
    if (model->vectorization)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "vectorization",
                          "A monitor vectorizes its window afresh at each refit. Give `features` instead.");
    if (algorithm->group_field || algorithm->sources == FLAG(SOURCE_FIELDS))
        return FAIL_FIELD(
            STATUS_INVALID, "invalid_option", "algorithm",
            "A monitor follows themes in text, counts or vectors, and %s goes by fields. Choose "
            "another algorithm, or make a model.",
            algorithm->name);
    TRY(model_spec_read_features(arena, body, corpus, model));
    if (model->features.options.source == SOURCE_FIELDS || model->features.options.fields.items)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "features.source",
                          "A monitor follows themes in text, counts or vectors, not in fields. Upload "
                          "documents with one of those, or make a model.");
    return STATUS_OK;
}

/* The spec is left without them, since it is echoed into a refit, where no document's id may stay. */
Status monitor_model_read_with(Arena *arena, const cJSON *body, const Corpus *corpus, GivenThemes given,
                               ModelSpec *model) {
    TRY(monitor_model_read(arena, body, NULL, corpus, model));
    model->given = given;
    TRY(model_spec_read_features(arena, body, corpus, model));
    model->given = (GivenThemes){0};
    return STATUS_OK;
}

static Status read_refit(const cJSON *refit, MonitorSpec *spec) {
    Keys keys;
    spec->manual = cJSON_IsString(refit) && strcmp(refit->valuestring, "manual") == 0;
    if (refit && !spec->manual && !cJSON_IsObject(refit))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "refit",
                          "`refit` must be \"manual\", or an object with `every` and `after_documents`.");
    TRY(error_within(json_read_options(&spec->arena, refit_keys, NULL, spec->manual ? NULL : refit, &keys),
                     "refit"));
    spec->after_documents = keys.after_documents;
    return error_within(duration_parse("every", str_from(keys.every), &spec->every), "refit");
}

/* `discover` is read apart, since it also concerns the themes that were added one by one. */
static Status read_steered_model(cJSON *body, const Settings *settings, MonitorSpec *spec, ModelSpec *model) {
    cJSON *params = cJSON_GetObjectItemCaseSensitive(body, "params");
    bool had_params = cJSON_IsObject(params) && params->child, closed;
    TRY(error_within(given_themes_read_closed(&spec->arena, params, &closed), "params"));
    cJSON_DeleteItemFromObjectCaseSensitive(params, "discover");
    TRY(monitor_model_read(&spec->arena, body, settings, NULL, model));
    /* Given themes do not count in a monitor's k, and its documents are yet to come. What is stored stands.
     */
    model->clustering.guides = (Guides){0};
    if (settings)
        TRY(clustering_check_choice(&model->clustering, INT32_MAX));
    spec->listed = (GivenThemes){model->given.themes, model->given.count, closed};
    cJSON_DeleteItemFromObjectCaseSensitive(params, "themes");
    if (had_params && !params->child)
        cJSON_DeleteItemFromObjectCaseSensitive(body, "params");
    return STATUS_OK;
}

static Status read_model(const cJSON *body, const Settings *settings, MonitorSpec *spec) {
    ModelSpec model;
    Str text;
    if (body && !cJSON_IsObject(body))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "model",
                          "`model` must be an object with a model's keys, such as {\"k\": 10}.");
    SCOPED(json_free) cJSON *copy = body ? cJSON_Duplicate(body, true) : json_object();
    if (!copy)
        return FAIL_NO_MEMORY();
    TRY(error_within(read_steered_model(copy, settings, spec, &model), "model"));
    TRY(json_print(&spec->arena, copy, &text));
    spec->model = text.data;
    spec->filter = model.features.filter;
    return STATUS_OK;
}

Status monitor_spec_read(const cJSON *body, const Settings *settings, MonitorSpec *spec) {
    Keys keys;
    TRY(json_read_options(&spec->arena, monitor_keys, CHOICES("model", "refit", "watches", "webhooks"), body,
                          &keys));
    if (!keys.corpus)
        return FAIL_FIELD(STATUS_INVALID, "missing_option", "corpus",
                          "Name the corpus to monitor, as in {\"corpus\": \"mentions\"}.");
    if (check_name("corpus", str_from(keys.corpus)) != STATUS_OK)
        return FAIL_FIELD(STATUS_INVALID, "invalid_name", "corpus", "%s", error_last()->detail);
    spec->corpus = keys.corpus;
    spec->wall_clock = keys.clock == 1;
    TRY(duration_parse("window", str_from(keys.window), &spec->window));
    TRY(read_refit(json_get(body, "refit"), spec));
    TRY(watches_read(&spec->arena, json_get(body, "watches"), &spec->watches));
    return read_model(json_get(body, "model"), settings, spec);
}

void monitor_spec_free(MonitorSpec *spec) {
    watches_reset(spec->watches);
    spec->watches = (WatchList){0};
    arena_free(&spec->arena);
}

static Status echo_model(cJSON *object, const MonitorSpec *spec, GivenThemes listed) {
    SCOPED(json_free) cJSON *model = NULL;
    TRY(json_parse(str_from(spec->model), &model));
    listed.closed = spec->listed.closed;
    if (listed.count || listed.closed) {
        if (!json_get(model, "params")) {
            cJSON_DeleteItemFromObjectCaseSensitive(model, "params");
            json_add_object(model, "params");
        }
        given_themes_echo(cJSON_GetObjectItemCaseSensitive(model, "params"), &listed);
    }
    json_add(object, "model", json_take(&model));
    return STATUS_OK;
}

Status monitor_spec_echo(cJSON *object, const MonitorSpec *spec, GivenThemes listed) {
    char text[DURATION_TEXT_SIZE];
    json_add_text(object, "corpus", spec->corpus);
    json_add_str(object, "window", duration_format(spec->window, text));
    json_add_text(object, "clock", clock_names[spec->wall_clock]);
    TRY(echo_model(object, spec, listed));
    watches_echo(json_add_array(object, "watches"), spec->watches);
    if (spec->manual) {
        json_add_text(object, "refit", "manual");
        return STATUS_OK;
    }
    cJSON *refit = json_add_object(object, "refit");
    json_add_str(refit, "every", duration_format(spec->every, text));
    json_add_integer(refit, "after_documents", spec->after_documents);
    return STATUS_OK;
}
