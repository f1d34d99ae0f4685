#include "regression_spec.h"

static const Option options[] = {
    {"target", OPTION_TEXT, offsetof(RegressionSpec, target), NULL, "The field to explain."},
    {"seed", OPTION_INTEGER, offsetof(RegressionSpec, seed), "0", "Picks the folds.", 0, UINT32_MAX},
    {"baseline", OPTION_BOOLEAN, offsetof(RegressionSpec, baseline), "true",
     "Whether to regress on the raw features too."},
    {0},
};

static Status read_positive(Arena *arena, const CorpusField *field, const cJSON *value, Str *positive) {
    if (cJSON_IsArray(value) || cJSON_IsObject(value))
        return FAIL_FIELD(STATUS_INVALID, "invalid_option", "positive",
                          "positive must be one value of the target: a string, a number or a boolean.");
    if (value)
        return json_scalar_text(arena, value, positive);
    if (field->type == FIELD_BOOLEAN)
        *positive = STR("true");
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
