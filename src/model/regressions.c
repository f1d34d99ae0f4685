#include "kindred/model/regressions.h"

#include "kindred/document/field.h"
#include "regression_spec.h"

static const Option options[] = {
    {"target", OPTION_TEXT, offsetof(RegressionSpec, target), NULL, "The field to explain."},
    {"seed", OPTION_INTEGER, offsetof(RegressionSpec, seed), "0", "Picks the folds.", 0, UINT32_MAX},
    {"baseline", OPTION_BOOLEAN, offsetof(RegressionSpec, baseline), "true",
     "Whether to regress on the raw features too."},
    {0},
};

static Status read_positive(Arena *arena, const CorpusField *field, const cJSON *value, Str *positive) {
    char digits[NUMBER_TEXT_SIZE];
    if (cJSON_IsString(value))
        return json_unpack(arena, value->valuestring, positive);
    if (cJSON_IsNumber(value))
        return str_copy(arena, number_format(value->valuedouble, digits), positive);
    if (value && !cJSON_IsBool(value))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "positive",
                          "positive must be one value of the target: a string, a number or a boolean.");
    if (value || field->type == FIELD_BOOLEAN)
        *positive = cJSON_IsFalse(value) ? STR("false") : STR("true");
    else if (field->type != FIELD_NUMBER)
        return FAIL_FIELD(STATUS_INVALID, "missing_option", "positive",
                          "The field \"%s\" is not a number. Set positive to one of its values, to explain "
                          "that class against the rest.",
                          field->name);
    return STATUS_OK;
}

Status regression_spec_read(Arena *arena, const Corpus *corpus, const cJSON *body, RegressionSpec *spec) {
    *spec = (RegressionSpec){0};
    TRY(json_read_options(arena, options, CHOICES("positive"), body, spec));
    if (!spec->target)
        return FAIL_FIELD(STATUS_INVALID, "missing_option", "target",
                          "Name the field to explain, as in {\"target\": \"rating\"}.");
    const CorpusField *field;
    TRY(corpus_require_field(corpus, spec->target, "target", &field));
    return read_positive(arena, field, json_get(body, "positive"), &spec->positive);
}

/* The dataset, its features, the regressors both ways, and the vectors of six fits. */
static size_t estimate_memory(const Corpus *corpus, size_t k) {
    size_t each = 384 + (3 * corpus->dimensions + 6 * corpus->field_count + 2 * k) * sizeof(float);
    return 8 * corpus->text_bytes + 48 * corpus->term_entries + corpus->documents * each;
}

static Status prepare_job(Service *service, Str model_id, const cJSON *body, Arena *arena,
                          JobRequest *request) {
    SCOPED(model_close) Model model = {0};
    RegressionSpec spec;
    TRY(model_open(service, model_id, &model));
    TRY(regression_spec_read(arena, &model.corpus, body, &spec));
    SCOPED(json_free) cJSON *tree = json_object();
    json_add_id(tree, "model", model.result.id);
    json_add_copy(tree, "request", body);
    Str text, corpus;
    TRY(json_print(arena, tree, &text));
    TRY(str_copy(arena, str_from(model.corpus.name), &corpus));
    *request = (JobRequest){&job_kind_regression, model.corpus.id, corpus.data, text.data,
                            estimate_memory(&model.corpus, model.k)};
    return STATUS_OK;
}

Status service_start_regression(Service *service, Str model_id, const cJSON *body, int64_t *job_id) {
    SCOPED(arena_free) Arena arena = {0};
    JobRequest request;
    TRY(prepare_job(service, model_id, body, &arena, &request));
    return jobs_submit(service->jobs, &request, job_id);
}

static Status find_model(Service *service, Str model_id, int64_t *id) {
    SCOPED(model_close) Model model = {0};
    TRY(model_open(service, model_id, &model));
    *id = model.result.id;
    return STATUS_OK;
}

Status service_list_model_regressions(Service *service, Str model_id, Listing *listing) {
    int64_t id;
    TRY(find_model(service, model_id, &id));
    return service_list_results(service, "regression", (Str){0}, id, listing);
}
