/* Regresses a field on a model's clusters and, for the baseline, on the same documents' raw features. */
#include "kindred/regression/regression.h"
#include "../regression_spec.h"
#include "../remaining_features.h"
#include "kindred/model/models.h"

#include <math.h>

/* Of the target's values, in the refusal of one that it lacks. */
enum { LEVELS_SHOWN = 8 };

/* A topic's effect is quoted for ten points of weight. */
static const double WEIGHT_STEP = 0.1;

typedef struct {
    RegressionSpec spec;
    bool logistic, weighted;
    const Members *members;
    Loaded loaded;

    /* The documents that are used, in the features' order, which upload order does not change. */
    size_t count;
    uint32_t *rows, *chosen_members;
    double *targets;
    size_t missing_target, positives;
} Study;

static const Column *target_column(const Study *study) {
    return &study->loaded.dataset.columns[study->loaded.dataset.column_count - 1];
}

static Status find_class(const Column *column, Str positive, int32_t *code) {
    for (*code = 0; (size_t)*code < column->level_count; ++*code)
        if (str_equal(column->levels[*code], positive))
            return STATUS_OK;
    SCOPED(buffer_free) Buffer known = {0};
    for (size_t i = 0; i < column->level_count && i < LEVELS_SHOWN; i++)
        buffer_printf(&known, "%s\"%.*s\"", i ? ", " : " Its values include ", STR_ARG(column->levels[i]));
    Str shown = buffer_str(&known);
    return FAIL_FIELD(STATUS_INVALID, "unknown_value", "positive",
                      "None of the model's documents has \"%.*s\" in the field \"%s\".%.*s%s",
                      STR_ARG(positive), column->name, (int)shown.length, shown.data,
                      shown.length ? "." : "");
}

/* NAN where it is missing. */
static double target_of(const Column *column, int32_t positive, size_t document) {
    if (!column->categorical)
        return column->numbers[document];
    return column->codes[document] < 0 ? NAN : (double)(column->codes[document] == positive);
}

static Status choose_documents(Arena *arena, Study *study) {
    const Column *column = target_column(study);
    int32_t positive = -1;
    if (study->logistic)
        TRY(find_class(column, study->spec.positive, &positive));
    for (size_t document = 0; document < study->loaded.dataset.count; document++)
        study->missing_target += isnan(target_of(column, positive, document)) != 0;
    TRY(ALLOC(arena, study->rows, study->loaded.features.rows));
    TRY(ALLOC(arena, study->chosen_members, study->loaded.features.rows));
    TRY(ALLOC(arena, study->targets, study->loaded.features.rows));
    for (uint32_t row = 0; row < study->loaded.features.rows; row++) {
        uint32_t document = study->loaded.features.row_documents[row],
                 member = study->loaded.places[document];
        double target = target_of(column, positive, document);
        if (isnan(target) || study->members->assignments.labels[member] == CLUSTER_NONE)
            continue;
        study->rows[study->count] = row;
        study->chosen_members[study->count] = member;
        study->targets[study->count++] = target;
        study->positives += target > 0;
    }
    return STATUS_OK;
}

static void warn_if_circular(const Run *run, const Study *study, const Predictor *predictor) {
    const Algorithm *algorithm = predictor->algorithm;
    const char *group_field = algorithm->group_field ? algorithm->group_field(predictor->params) : NULL;
    bool seen = group_field && strcmp(group_field, study->spec.target) == 0;
    for (size_t i = 0; i + 1 < study->loaded.dataset.column_count; i++)
        seen |= strcmp(study->loaded.dataset.columns[i].name, study->spec.target) == 0;
    if (seen)
        run_warn(run,
                 "The clusters were made from \"%.100s\" itself, so they explain it better than they would "
                 "for new documents. Fit a model without that field.",
                 study->spec.target);
}

static Status load(const Run *run, Arena *arena, OpenResult *model, const cJSON *request, Study *study) {
    const Predictor *predictor;
    TRY(regression_spec_read(arena, &model->at.corpus, request, &study->spec));
    const FitMembers *fitted;
    TRY(OBTAIN(predictor, result_part(model, &predictor_kind)));
    TRY(OBTAIN(fitted, result_part(model, &fit_part_kinds[FIT_MEMBERS])));
    study->members = &fitted->members;
    study->logistic = study->spec.positive.data != NULL;
    study->weighted = strcmp(predictor->algorithm->name, "topics") == 0;
    TRY(model_load_features(run, arena, model, predictor,
                            &(ColumnRequest){study->spec.target, study->logistic}, &study->loaded));
    transaction_end(&model->at.read);
    warn_if_circular(run, study, predictor);
    return choose_documents(arena, study);
}

static void add_setup(cJSON *summary, const Study *study) {
    json_add_text(summary, "target", study->spec.target);
    json_add_str(summary, "positive", study->spec.positive);
    json_add_integer(summary, "seed", study->spec.seed);
    json_add_text(summary, "family", study->logistic ? "logistic" : "linear");
    json_add_text(summary, "regressors", study->weighted ? "weights" : "memberships");
    json_add_integer(summary, "documents", (int64_t)study->count);
    if (study->logistic)
        json_add_integer(summary, "positives", (int64_t)study->positives);
    json_add_integer(summary, "missing_target", (int64_t)study->missing_target);
    json_add_integer(summary, "unassigned",
                     (int64_t)(study->loaded.dataset.count - study->missing_target - study->count));
    json_add_integer(summary, "folds", REGRESSION_FOLDS);
}

static void add_quality(cJSON *object, const Regression *regression) {
    json_add_integer(object, "nonzero", (int64_t)regression->nonzero);
    json_add_number(object, "r2", regression->r2);
    json_add_number(object, "oos_r2", regression->oos_r2);
}

static Status add_clusters(const Run *run, const Study *study, cJSON *summary) {
    SCOPED(arena_free) Arena scratch = {0};
    Matrix regressors;
    Regression regression;
    TRY(regressors_from_clusters(&scratch, &study->members->assignments, study->members->k, study->weighted,
                                 study->chosen_members, study->count, &regressors));
    TRY(regression_fit(run, &scratch, &regressors, study->targets, study->logistic, &regression));
    add_quality(summary, &regression);
    json_add_number(summary, "intercept", regression.intercept);
    cJSON *coefficients = json_add_array(summary, "coefficients");
    for (size_t cluster = 0; cluster < study->members->k; cluster++) {
        double effect = regression.coefficients[cluster] * (study->weighted ? WEIGHT_STEP : 1);
        cJSON *item = json_add_object(coefficients, NULL);
        json_add_integer(item, "cluster", (int64_t)cluster);
        json_add_number(item, "effect", effect);
        if (study->logistic)
            json_add_number(item, "odds_ratio", exp(effect));
    }
    return STATUS_OK;
}

static Status add_baseline(const Run *run, const Study *study, cJSON *summary) {
    static const char *const names[] = {[SOURCE_TEXT] = "term_proportions",
                                        [SOURCE_COUNTS] = "term_proportions",
                                        [SOURCE_VECTOR] = "vector",
                                        [SOURCE_FIELDS] = "fields"};
    if (!study->spec.baseline) {
        json_add_null(summary, "baseline");
        return STATUS_OK;
    }
    SCOPED(arena_free) Arena scratch = {0};
    Matrix regressors;
    Regression regression;
    TRY(regressors_from_features(&scratch, &study->loaded.dataset, &study->loaded.features,
                                 study->spec.target, study->rows, study->count, &regressors));
    TRY(regression_fit(run, &scratch, &regressors, study->targets, study->logistic, &regression));
    cJSON *baseline = json_add_object(summary, "baseline");
    json_add_text(baseline, "regressors", names[study->loaded.features.source]);
    json_add_integer(baseline, "columns", (int64_t)regression.columns);
    add_quality(baseline, &regression);
    return STATUS_OK;
}

static Status regress(Job *job, const cJSON *spec, cJSON *summary, int64_t *model_id) {
    SCOPED(result_close) OpenResult model = {0};
    TRY(result_open(job->host, "model", str_from(cJSON_GetStringValue(json_get(spec, "model"))), &model));
    *model_id = model.result.id;
    Study study = {0};
    Run run = run_stage(&job->run, "loading", 0, 0.2);
    TRY(load(&run, job->arena, &model, json_get(spec, "request"), &study));
    json_add_id(summary, "model", *model_id);
    add_setup(summary, &study);

    job->run.seed = (uint64_t)study.spec.seed;
    run = run_stage(&job->run, "regressing", 0.2, 0.35);
    TRY(add_clusters(&run, &study, summary));
    run = run_stage(&job->run, "baseline", 0.35, 1);
    TRY(add_baseline(&run, &study, summary));
    json_add_warnings(summary, job->run.warnings);
    return STATUS_OK;
}

static Status run_regression(Job *job) {
    SCOPED(json_free) cJSON *spec = NULL;
    SCOPED(json_free) cJSON *summary = json_object();
    int64_t model_id;
    TRY(json_parse(str_from(job->record.spec), &spec));
    TRY(regress(job, spec, summary, &model_id));
    return result_save(job, (Result){.kind = "regression", .parent_id = model_id}, summary, NULL);
}

const JobKind job_kind_regression = {"regression", "regression", run_regression};

/* The dataset, its features, the regressors both ways, and the vectors of six fits. */
static size_t estimate_memory(const Corpus *corpus, size_t k) {
    size_t each = 384 + (3 * corpus->dimensions + 6 * corpus->field_count + 2 * k) * sizeof(float);
    return 8 * corpus->text_bytes + 48 * corpus->term_entries + corpus->documents * each;
}

Status service_submit_regression(Service *service, Str id, const cJSON *body, int64_t *job) {
    SCOPED(result_close) OpenResult model = {0};
    const FitSummary *summary;
    TRY(result_open(service, "model", id, &model));
    TRY(OBTAIN(summary, result_part(&model, &fit_part_kinds[FIT_SUMMARY])));
    transaction_end(&model.at.read);
    TRY(regression_spec_read(&model.at.arena, &model.at.corpus, body, &(RegressionSpec){0}));
    SCOPED(json_free) cJSON *spec = json_object();
    json_add_id(spec, "model", model.result.id);
    json_add_copy(spec, "request", body);
    return service_submit_job(service, &job_kind_regression, &model.at.corpus, spec,
                              estimate_memory(&model.at.corpus, summary->k), job);
}
