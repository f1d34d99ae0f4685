#include "kindred/model/spec.h"

#include "kindred/base/numbers.h"

/* Each is a fit. */
enum { MOST_LISTED_KS = 200 };

/* Many small themes differ in ways that the map from words to vectors blurs. */
enum { EXACT_TEXTS_A_THEME = 200, MOST_EXACT_TEXTS = 20000 };

typedef struct {
    const char *algorithm, *vectorization;
    int criterion;
    int64_t seed;
} PlainKeys;

static const Option plain_keys[] = {
    {"algorithm", OPTION_TEXT, offsetof(PlainKeys, algorithm), "auto"},
    {"vectorization", OPTION_TEXT, offsetof(PlainKeys, vectorization)},
    {"criterion", OPTION_CHOICE, offsetof(PlainKeys, criterion), .choices = criterion_names},
    {"seed", OPTION_INTEGER, offsetof(PlainKeys, seed), "0", .max = 0x1p53},
    {0},
};

static bool is_word(const cJSON *value, const char *word) {
    return cJSON_IsString(value) && strcmp(value->valuestring, word) == 0;
}

/* `alternatives` finishes the message of a refusal. */
static Status read_count(const Option *option, const cJSON *value, const char *alternatives, size_t *count) {
    int64_t number;
    SCOPED(arena_free) Arena scratch = {0};
    Status status = json_read_option(&scratch, option, value, &number);
    if (status == STATUS_INVALID)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", option->name, "%s %s", error_last()->detail,
                          alternatives);
    TRY(status);
    *count = (size_t)number;
    return STATUS_OK;
}

static Status read_ks(Arena *arena, const cJSON *value, const Settings *settings, ClusteringSpec *spec) {
    if (!value || is_word(value, "auto"))
        return STATUS_OK;
    bool listed = cJSON_IsArray(value);
    size_t count = listed ? (size_t)cJSON_GetArraySize(value) : 1, *ks;
    if (count < 1 || count > MOST_LISTED_KS)
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "k",
                          "A list of `k` holds 1 to %d numbers, not %zu.", MOST_LISTED_KS, count);
    TRY(ALLOC(arena, ks, count));
    /* A stored spec is read without settings: it stays good when max-k is lowered. */
    const Option option = {"k", OPTION_INTEGER, .min = 1,
                           .max = settings ? (double)settings->max_k : INT32_MAX};
    const cJSON *item = listed ? value->child : value;
    for (size_t i = 0; i < count; i++, item = item->next)
        TRY(read_count(&option, item, "It may also be a list of such numbers, or \"auto\".", &ks[i]));
    spec->ks = ks;
    spec->k_count = count;
    return STATUS_OK;
}

static Status read_silhouette_sample(const cJSON *value, size_t *sample) {
    static const Option option = {"silhouette_sample", OPTION_INTEGER, .max = INT32_MAX};
    *sample = value ? SILHOUETTE_ALL : SILHOUETTE_DEFAULT_SAMPLE;
    return !value || is_word(value, "all") ? STATUS_OK
                                           : read_count(&option, value, "It may also be \"all\".", sample);
}

Status model_spec_read_method(Arena *arena, const cJSON *body, const Settings *settings, ModelSpec *spec) {
    PlainKeys keys;
    TRY(json_read_options(arena, plain_keys,
                          CHOICES("k", "params", "features", "filter", "silhouette_sample"), body, &keys));
    *spec = (ModelSpec){.seed = keys.seed, .vectorization = keys.vectorization};
    if (keys.vectorization && (json_get(body, "features") || json_get(body, "filter")))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "vectorization",
                          "`vectorization` stands for `features` and `filter`. Give it or them, not both.");

    ClusteringSpec *clustering = &spec->clustering;
    TRY(algorithm_find(keys.algorithm, &clustering->algorithm));
    const Algorithm *algorithm = clustering->algorithm;
    clustering->criterion = keys.criterion;
    TRY(read_ks(arena, json_get(body, "k"), settings, clustering));
    TRY(read_silhouette_sample(json_get(body, "silhouette_sample"), &clustering->silhouette_sample));

    if (!(clustering->params = arena_alloc(arena, 1, algorithm->params_size)))
        return STATUS_NO_MEMORY;
    const cJSON *params = json_get(body, "params");
    const char *const *steering = CHOICES("themes", "discover");
    TRY(error_within(json_read_options(arena, algorithm->params, algorithm->takes_themes ? steering : NULL,
                                       params, clustering->params),
                     "params"));
    TRY(error_within(given_themes_read(arena, params, &spec->given), "params"));
    clustering->guides = (Guides){spec->given.count, .closed = spec->given.closed};
    spec->group_field = algorithm->group_field ? algorithm->group_field(clustering->params) : NULL;
    return STATUS_OK;
}

static Status refuse_texts(const GivenThemes *given, int source) {
    for (const GivenTheme *theme = given->themes; theme < given->themes + given->count; theme++)
        if (theme->examples.count || theme->keywords.count)
            return FAIL_FIELD(
                STATUS_INVALID, "invalid_option", "params.themes",
                "The theme `%.*s` has texts, but the source is `%s`. Give it only `documents`, or set "
                "`features.source` to `text`.",
                STR_ARG(theme->label), feature_source_names[source]);
    return STATUS_OK;
}

Status model_spec_read_features(Arena *arena, const cJSON *body, const Corpus *corpus, ModelSpec *spec) {
    FeatureUse use = {spec->clustering.algorithm, spec->group_field};
    FeatureOptions *options = &spec->features.options;
    TRY(feature_spec_read(arena, body, corpus, use, &spec->features));
    if (!spec->given.count || options->source == OPTION_UNSET)
        return STATUS_OK;
    if (options->source != SOURCE_TEXT)
        return refuse_texts(&spec->given, options->source);
    StrList texts;
    TRY(given_themes_texts(arena, &spec->given, &texts));
    options->kept_texts = texts.items;
    options->kept_count = texts.count;
    options->encode_all_within = min_size(EXACT_TEXTS_A_THEME * spec->given.count, MOST_EXACT_TEXTS);
    return STATUS_OK;
}

static void echo_ks(cJSON *echo, const ClusteringSpec *spec) {
    if (spec->k_count == 1) {
        json_add_integer(echo, "k", (int64_t)spec->ks[0]);
    } else if (spec->k_count) {
        cJSON *list = json_add_array(echo, "k");
        for (size_t i = 0; i < spec->k_count; i++)
            json_add_integer(list, NULL, (int64_t)spec->ks[i]);
    } else if (spec->algorithm->k_mode != K_NONE) {
        json_add_text(echo, "k", "auto");
    }
}

cJSON *model_spec_echo(const ModelSpec *spec) {
    const ClusteringSpec *clustering = &spec->clustering;
    cJSON *echo = json_object();
    json_add_text(echo, "algorithm", clustering->algorithm->name);
    echo_ks(echo, clustering);
    if (clustering->criterion != OPTION_UNSET)
        json_add_text(echo, "criterion", criterion_names[clustering->criterion]);
    json_add_integer(echo, "seed", spec->seed);
    cJSON *params = json_add_object(echo, "params");
    json_echo_options(params, clustering->algorithm->params, clustering->params);
    given_themes_echo(params, &spec->given);
    if (clustering->silhouette_sample == SILHOUETTE_ALL)
        json_add_text(echo, "silhouette_sample", "all");
    else
        json_add_integer(echo, "silhouette_sample", (int64_t)clustering->silhouette_sample);
    feature_spec_echo(echo, &spec->features);
    return echo;
}

Status model_spec_read_stored(Arena *arena, const cJSON *resource, ModelSpec *spec) {
    TRY(model_spec_read_method(arena, json_get(resource, "spec"), NULL, spec));
    return model_spec_read_features(arena, json_get(resource, "spec"), NULL, spec);
}
