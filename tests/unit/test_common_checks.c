/* What every registered algorithm must do, on each kind of input that it takes. */
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/cluster/clustering.h"
#include "support/unit.h"

#include <stdio.h>

enum { THEMES = 3, DOCUMENTS = 330, DIMENSIONS = 64, WORDS = 7, WORDS_A_THEME = 10 };

typedef enum { INPUT_TEXT, INPUT_VECTORS, INPUT_NUMBERS, INPUT_CATEGORIES, INPUT_COUNT } Input;

typedef struct {
    const Algorithm *algorithm;
    Input input;
    char name[96];
    Arena arena;
} Case;

/* Documents, their features, and a model of them. */
typedef struct {
    Dataset dataset;
    FeatureOptions options;
    Bundle vectorizer;
    Features features;
    Column groups;
    ClusteringSpec spec;
    size_t ks[2];
} Problem;

static Str LEVELS[] = {{"a", 1}, {"b", 1}, {"c", 1}};

static FeatureSource source_of(Input input) {
    return input == INPUT_TEXT ? SOURCE_TEXT : input == INPUT_VECTORS ? SOURCE_VECTOR : SOURCE_FIELDS;
}

static Str themed_text(Arena *arena, size_t theme, Random *random) {
    char text[WORDS * 8] = "";
    for (size_t word = 0; word < WORDS; word++)
        snprintf(text + strlen(text), 8, "ko%c%cum ", (int)('b' + theme),
                 (int)('k' + random_below(random, WORDS_A_THEME)));
    Str copy;
    assert_ok(str_copy(arena, str_from(text), &copy));
    return copy;
}

static void add_columns(Case *test, Dataset *dataset) {
    dataset->column_count = 2;
    assert_ok(ALLOC(&test->arena, dataset->columns, 2));
    for (size_t i = 0; i < 2; i++) {
        Column *column = &dataset->columns[i];
        *column =
            (Column){i ? "y" : "x", test->input == INPUT_CATEGORIES, .levels = LEVELS, .level_count = THEMES};
        assert_ok(column->categorical ? ALLOC(&test->arena, column->codes, dataset->count)
                                      : ALLOC(&test->arena, column->numbers, dataset->count));
    }
}

/* Document d is made from the number (first + d) % distinct alone. */
static Dataset make_dataset(Case *test, size_t first, size_t count, size_t distinct) {
    Dataset dataset = {.count = count};
    assert_ok(ALLOC(&test->arena, dataset.ids, count));
    if (test->input == INPUT_TEXT)
        assert_ok(ALLOC(&test->arena, dataset.texts, count));
    else if (test->input == INPUT_VECTORS)
        assert_ok(ALLOC(&test->arena, dataset.vectors, count * (dataset.dimensions = DIMENSIONS)));
    else
        add_columns(test, &dataset);
    for (size_t d = 0; d < count; d++) {
        size_t number = (first + d) % distinct, theme = number % THEMES;
        Random random = random_stream(1, number);
        char id[24];
        snprintf(id, sizeof id, "%zu", first + d);
        assert_ok(str_copy(&test->arena, str_from(id), &dataset.ids[d]));
        if (dataset.texts)
            dataset.texts[d] = themed_text(&test->arena, theme, &random);
        for (size_t i = 0; i < dataset.dimensions; i++)
            dataset.vectors[d * DIMENSIONS + i] =
                (float)((i % THEMES == theme) + 0.2 * random_normal(&random));
        for (size_t i = 0; i < dataset.column_count; i++)
            if (dataset.columns[i].categorical)
                dataset.columns[i].codes[d] = (int32_t)theme;
            else
                dataset.columns[i].numbers[d] = (i == theme ? 20 : 0) + random_normal(&random);
    }
    return dataset;
}

static void make_features(Case *test, Problem *problem) {
    FeatureOptions *options = &problem->options;
    assert_ok(options_reset(&test->arena, feature_options, options));
    options->source = (int)source_of(test->input);
    static const char *fields[] = {"x", "y"};
    if (options->source == SOURCE_FIELDS)
        options->fields = (TextList){OPTION_UNSET, fields, COUNT_OF(fields)};
    if (test->algorithm->prefer_features)
        test->algorithm->prefer_features(options);
    feature_options_settle(options);
    problem->vectorizer.arena = &test->arena;
    assert_ok(features_fit(&(Run){0}, &test->arena, &problem->dataset, options, &problem->features,
                           &problem->vectorizer));
    assert_int_equal(problem->features.rows, problem->dataset.count);
}

static Problem *make_problem(Case *test, size_t count, size_t distinct, size_t k) {
    const Algorithm *algorithm = test->algorithm;
    Problem *problem;
    assert_ok(ALLOC(&test->arena, problem, 1));
    problem->dataset = make_dataset(test, 0, count, distinct);
    make_features(test, problem);
    problem->groups = (Column){"theme", true, .levels = LEVELS, .level_count = THEMES};
    assert_ok(ALLOC(&test->arena, problem->groups.codes, count));
    for (size_t row = 0; row < count; row++)
        problem->groups.codes[row] = (int32_t)(problem->features.row_documents[row] % distinct % THEMES);

    problem->ks[0] = k;
    problem->spec = (ClusteringSpec){algorithm,    arena_alloc(&test->arena, 1, algorithm->params_size),
                                     problem->ks,  algorithm->k_mode != K_NONE && k > 0,
                                     OPTION_UNSET, SILHOUETTE_ALL};
    assert_ok(options_reset(&test->arena, algorithm->params, problem->spec.params));
    if (algorithm->group_field) {
        const Option *field;
        assert_ok(options_find(algorithm->params, "field", &field));
        assert_ok(option_parse(&test->arena, field, "theme", problem->spec.params));
        problem->spec.groups = &problem->groups;
    }
    return problem;
}

static void assert_row_is_sound(const Assignments *assignments, size_t row, size_t k) {
    int32_t label = assignments->labels[row];
    assert_true(label >= CLUSTER_NONE && label < (int32_t)k);
    assert_true(assignments->scores[row] >= 0 && assignments->scores[row] <= 1);
    if (label == CLUSTER_NONE)
        assert_true(assignments->reasons && assignments->reasons[row] != REASON_NONE);
    if (label == CLUSTER_NONE || !assignments->weights)
        return;
    double total = 0;
    for (size_t cluster = 0; cluster < k; cluster++)
        total += assignments->weights[row * k + cluster];
    assert_near(total, 1, 1e-4);
}

/* Also checks what holds of every clustering. */
static Clustering cluster(Case *test, const Problem *problem, const Run *run) {
    Clustering clustering;
    assert_ok(clustering_fit(run, &test->arena, &problem->spec, &problem->features, &clustering));
    const Fit *fit = &clustering.fit;
    uint32_t *sizes;
    assert_ok(ALLOC(&test->arena, sizes, fit->k));
    for (size_t row = 0; row < problem->features.rows; row++) {
        assert_row_is_sound(&fit->assignments, row, fit->k);
        if (fit->assignments.labels[row] >= 0)
            sizes[fit->assignments.labels[row]]++;
    }
    for (size_t i = 0; i < fit->k; i++) {
        assert_int_equal(sizes[i], clustering.sizes[i]);
        assert_true(sizes[i] > 0 && (i == 0 || sizes[i] <= sizes[i - 1]));
    }
    assert_true(clustering.chosen_trial < fit->trial_count);
    return clustering;
}

/* From a copy of the state, so that nothing but what is stored can be used. */
static Assignments predict(Case *test, const Problem *problem, const Fit *fit, const Dataset *dataset,
                           Features *features) {
    Bundle stored = {.arena = &test->arena};
    for (const NamedArray *array = fit->state.arrays; array; array = array->next)
        assert_ok(bundle_put_copy(&stored, array->name, array->type, array->data, array->count));
    SCOPED(vectorizer_free) Vectorizer *vectorizer = NULL;
    Assignments assignments;
    Run run = {0};
    assert_ok(vectorizer_load(&problem->options, &problem->vectorizer, &vectorizer));
    assert_ok(vectorizer_transform(&run, &test->arena, vectorizer, dataset, features));
    assert_int_equal(features->rows, dataset->count);
    assert_ok(clustering_predict(&run, &test->arena, test->algorithm, problem->spec.params, &stored, features,
                                 &assignments));
    for (size_t row = 0; row < features->rows; row++)
        assert_row_is_sound(&assignments, row, fit->k);
    return assignments;
}

static void finds_and_predicts_plain_themes(void **state) {
    Case *test = *state;
    Problem *problem = make_problem(test, DOCUMENTS, DOCUMENTS, THEMES);
    Clustering clustering = cluster(test, problem, &(Run){0});
    assert_true(clustering.fit.k >= THEMES);
    Features features;
    Assignments predicted = predict(test, problem, &clustering.fit, &problem->dataset, &features);
    int32_t themes[DOCUMENTS];
    memset(themes, -1, sizeof themes);
    size_t agreeing = 0;
    for (size_t row = 0; row < DOCUMENTS; row++) {
        int32_t label = clustering.fit.assignments.labels[row];
        agreeing += label == predicted.labels[row];
        if (label >= 0 && themes[label] < 0)
            themes[label] = problem->groups.codes[row];
        assert_true(label < 0 || themes[label] == problem->groups.codes[row]);
    }
    assert_true(agreeing >= DOCUMENTS * 95 / 100);
}

static void predicts_singly_as_in_a_batch(void **state) {
    Case *test = *state;
    Problem *problem = make_problem(test, 90, 90, 5);
    Clustering clustering = cluster(test, problem, &(Run){0});
    size_t k = clustering.fit.k;
    Features batch_features, features;
    Dataset batch = make_dataset(test, 1000, 140, SIZE_MAX);
    Assignments together = predict(test, problem, &clustering.fit, &batch, &batch_features);
    for (size_t row = 0; row < batch.count; row += 7) {
        Dataset single = make_dataset(test, 1000 + batch_features.row_documents[row], 1, SIZE_MAX);
        Assignments alone = predict(test, problem, &clustering.fit, &single, &features);
        assert_int_equal(alone.labels[0], together.labels[row]);
        assert_near(alone.scores[0], together.scores[row], 0);
        if (alone.weights)
            assert_memory_equal(alone.weights, together.weights + row * k, k * sizeof(float));
    }
}

static void sweeps_the_same_on_any_threads(void **state) {
    Case *test = *state;
    Problem *problem = make_problem(test, DOCUMENTS, DOCUMENTS, 4);
    problem->ks[1] = 5;
    problem->spec.k_count *= 2;
    Pool *pool;
    assert_ok(pool_create(4, &pool));
    Fit one = cluster(test, problem, &(Run){.seed = 7}).fit;
    Fit many = cluster(test, problem, &(Run){.pool = pool, .seed = 7}).fit;
    pool_destroy(pool);
    assert_memory_equal(one.assignments.labels, many.assignments.labels, DOCUMENTS * sizeof(int32_t));
    assert_memory_equal(one.assignments.scores, many.assignments.scores, DOCUMENTS * sizeof(float));
    assert_int_equal(one.trial_count, many.trial_count);
    for (size_t i = 0; i < one.trial_count; i++)
        assert_memory_equal(&one.trials[i].figures, &many.trials[i].figures, sizeof(Figures));
}

static void stops_when_cancelled(void **state) {
    Case *test = *state;
    Problem *problem = make_problem(test, 90, 90, THEMES);
    cluster(test, problem, &(Run){0});
    RunControl control = {.cancelled = true};
    FitInput input = {&problem->features, problem->spec.k_count ? THEMES : 0, problem->spec.params,
                      problem->spec.groups};
    Fit fit = fit_blank(&test->arena);
    assert_fails(test->algorithm->fit(&(Run){.control = &control}, &test->arena, &input, &fit), "cancelled");
}

static void keeps_copies_together(void **state) {
    Case *test = *state;
    const struct {
        size_t count, distinct, k;
    } cases[] = {{17, 9, 10}, {51, 1, 3}, {51, 1, 0}, {12, 12, 12}, {12, 12, 1},
                 {2, 2, 2},   {2, 2, 0},  {1, 1, 1},  {1, 1, 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Problem *problem = make_problem(test, cases[i].count, cases[i].distinct, cases[i].k);
        Warnings warnings = {0};
        Clustering clustering = cluster(test, problem, &(Run){.warnings = &warnings});
        const Fit *fit = &clustering.fit;
        int32_t labels[64];
        for (size_t row = 0; row < cases[i].count; row++)
            labels[problem->features.row_documents[row]] = fit->assignments.labels[row];
        for (size_t document = 0; document < cases[i].count; document++)
            assert_int_equal(labels[document], labels[document % cases[i].distinct]);
        if (isnan(fit->figures.silhouette) || (problem->spec.k_count && fit->k < cases[i].k))
            assert_true(warnings.count > 0);
        Features features;
        predict(test, problem, fit, &problem->dataset, &features);
    }
}

static int free_case(void **state) {
    arena_free(&((Case *)*state)->arena);
    return 0;
}

int main(void) {
    spare_thread_sanitizer();
    const struct CMUnitTest checks[] = {
        cmocka_unit_test(finds_and_predicts_plain_themes), cmocka_unit_test(predicts_singly_as_in_a_batch),
        cmocka_unit_test(sweeps_the_same_on_any_threads),  cmocka_unit_test(stops_when_cancelled),
        cmocka_unit_test(keeps_copies_together),
    };
    const char *const inputs[] = {"text", "vectors", "numbers", "categories"};
    enum { MOST_CASES = 1024 };
    static Case cases[MOST_CASES];
    static struct CMUnitTest tests[MOST_CASES];
    size_t count = 0;
    for (const Algorithm *const *algorithm = algorithms; *algorithm; algorithm++)
        for (Input input = 0; input < INPUT_COUNT; input++) {
            if (!((*algorithm)->sources & FLAG(source_of(input))) ||
                (input == INPUT_CATEGORIES && !(*algorithm)->categorical))
                continue;
            for (size_t i = 0; i < COUNT_OF(checks); i++, count++) {
                Case *test = &cases[count];
                *test = (Case){*algorithm, input};
                snprintf(test->name, sizeof test->name, "%s on %s %s", (*algorithm)->name, inputs[input],
                         checks[i].name);
                tests[count] = (struct CMUnitTest){test->name, checks[i].test_func, NULL, free_case, test};
            }
        }
    return _cmocka_run_group_tests("common checks", tests, count, NULL, NULL);
}
