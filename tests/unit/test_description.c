#include "kindred/describe/description.h"
#include "support/texts.h"
#include "support/unit.h"

#include <stdio.h>

/* `clusters` has a digit for each document; those past its end are in cluster 0. */
static Description describe(Arena *arena, const Dataset *dataset, const Features *features,
                            const char *clusters, DescriptionInput input) {
    int32_t *labels;
    float *scores;
    assert_ok(ALLOC(arena, labels, features->rows));
    assert_ok(ALLOC(arena, scores, features->rows));
    input.features = features;
    input.texts = dataset->texts;
    input.k = 1;
    input.labels = labels;
    input.scores = scores;
    for (size_t row = 0; row < features->rows; row++) {
        size_t document = features->row_documents[row];
        labels[row] = document < strlen(clusters) ? clusters[document] - '0' : 0;
        scores[row] = (float)(document + 1) / (float)dataset->count;
        input.k += (size_t)labels[row] >= input.k ? (size_t)labels[row] + 1 - input.k : 0;
    }
    Bundle bundle = {arena};
    Description description;
    assert_ok(description_make(&(Run){0}, arena, &input, &bundle));
    assert_ok(description_load(arena, &bundle, &description));
    return description;
}

static Description describe_texts(Arena *arena, const char *clusters, const char *const *texts) {
    Dataset dataset = texts_dataset(arena, texts);
    Features features = fitted_features(arena, &dataset, SOURCE_TEXT, NULL);
    return describe(arena, &dataset, &features, clusters, (DescriptionInput){0});
}

static const char *labels_of(Arena *arena, const Description *description) {
    Str labels[10];
    for (size_t cluster = 0; cluster < description->k; cluster++)
        labels[cluster] = description->clusters[cluster].label;
    return joined_strings(arena, labels, description->k, "|");
}

static void assert_top_term(const Description *description, TermRank rank, const char *term, double weight) {
    SCOPED(arena_free) Arena arena = {0};
    RankedTerm *terms;
    size_t count;
    assert_ok(description_terms(&arena, description, 0, rank, &terms, &count));
    assert_string_equal(joined_strings(&arena, &terms[0].term, 1, ""), term);
    assert_near(terms[0].weight, weight, 1e-4);
}

#define COMPLAINTS                                                                                           \
    "@AcmeAir lost luggage in Paris, Acme 42", "@AcmeAir more lost luggage &amp; no coat",                   \
        "@AcmeAir who handles lost luggage claims at acme", "@AcmeAir Lost luggage ruined our wedding",      \
        "@AcmeAir been on hold since noon", "@AcmeAir on hold with awful music",                             \
        "@AcmeAir why am I on hold forever", "@AcmeAir stuck on hold, battery dying"

TEST(labels_are_phrases_that_people_wrote) {
    SCOPED(arena_free) Arena arena = {0};
    Description description = describe_texts(&arena, "00001111", CHOICES(COMPLAINTS));
    assert_string_equal(labels_of(&arena, &description), "lost luggage|on hold");
    for (size_t i = 0; i < description.clusters[0].term_count; i++)
        assert_false(str_equal(description.clusters[0].terms[i].term, STR("acme")));
}

TEST(copies_name_the_cluster_that_they_fill_but_give_one_example) {
    enum { COPIES = 900 };
    SCOPED(arena_free) Arena arena = {0};
    static const char *texts[8 + COPIES + 1] = {COMPLAINTS};
    for (size_t i = 0; i < COPIES; i++) {
        char text[160];
        Str copy;
        snprintf(text, sizeof text,
                 "wow%zu RT @fan%zu: celebrity singer spotted dancing barefoot near airport "
                 "carousel holding giant purple teddy http://t.co/%zu",
                 i % 300, i, i);
        assert_ok(str_copy(&arena, str_from(text), &copy));
        texts[8 + i] = copy.data;
    }
    Description description = describe_texts(&arena, "00001111", texts);
    const ClusterDescription *copied = &description.clusters[0];
    assert_non_null(strstr(texts[8], joined_strings(&arena, &copied->label, 1, "")));
    assert_in_range(copied->example_count, 4, 5);
    assert_top_term(&description, RANK_FREQUENCY, "airport", COPIES);
}

TEST(a_shared_footer_neither_names_nor_silences) {
#define FOOTER                                                                                               \
    " Sent from corporate mail, confidential legal notice applies, delete unless intended recipient."
    SCOPED(arena_free) Arena arena = {0};
    Description description = describe_texts(&arena, "000111",
                                             CHOICES("Paris trip ruined, coat missing: lost luggage." FOOTER,
                                                     "Lima wedding dress gone: lost luggage." FOOTER,
                                                     "Oslo skis, boots, poles: lost luggage." FOOTER,
                                                     "awful music, noon, still on hold." FOOTER,
                                                     "battery dying, stuck forever on hold." FOOTER,
                                                     "lunch wasted, patience thin, on hold." FOOTER));
    assert_string_equal(labels_of(&arena, &description), "lost luggage|on hold");
    assert_int_equal(description.clusters[0].example_count, 3);
}

/* Six texts in a hundred have the only phrase; 35 name tennis, and 25 golf. */
TEST(a_broad_cluster_is_named_by_words_that_cover_it) {
    enum { BROAD = 100, TEXTS = 150 };
    SCOPED(arena_free) Arena arena = {0};
    char written[TEXTS][40], clusters[TEXTS + 1] = "";
    const char *texts[TEXTS + 1] = {0};
    for (size_t i = 0; i < TEXTS; i++) {
        const char *theme = i < 6 ? "tennis elbow" : i < 35 ? "tennis" : i < 60 ? "golf" : "";
        snprintf(written[i], sizeof written[i], "%s. a%zu. b%zu", i < BROAD ? theme : "oil prices", i, i);
        texts[i] = written[i];
        clusters[i] = i < BROAD ? '0' : '1';
    }
    Description description = describe_texts(&arena, clusters, texts);
    assert_string_equal(labels_of(&arena, &description), "tennis, golf|oil prices");
}

/* In the first of two clusters, `count` of 60 texts say `some` and the rest say `others`. */
static const char *label_of_mix(Arena *arena, size_t count, const char *some, const char *others,
                                const char *former) {
    enum { MIXED = 60, TEXTS = 90 };
    char written[TEXTS][120], clusters[TEXTS + 1] = "";
    const char *texts[TEXTS + 1] = {0};
    for (size_t i = 0; i < TEXTS; i++) {
        const char *theme = i < count ? some : i < MIXED ? others : "oil prices";
        snprintf(written[i], sizeof written[i], "%s. a%zu. b%zu", theme, i, i);
        texts[i] = strlen(theme) > 50 ? theme : written[i]; /* a long one is copied whole */
        clusters[i] = i < MIXED ? '0' : '1';
    }
    Dataset dataset = texts_dataset(arena, texts);
    Features features = fitted_features(arena, &dataset, SOURCE_TEXT, NULL);
    Description description = describe(arena, &dataset, &features, clusters,
                                       (DescriptionInput){.former_labels = (Str[]){str_from(former), {0}}});
    return joined_strings(arena, &description.clusters[0].label, 1, "");
}

TEST(copies_do_not_name_a_cluster_that_is_mostly_something_else) {
    SCOPED(arena_free) Arena arena = {0};
    const char *spam = "win free tickets, enter grand prize draw, join lucky members club";
    assert_string_equal(label_of_mix(&arena, 27, spam, "lost luggage", ""), "lost luggage");
}

TEST(a_former_label_stays_while_it_is_nearly_as_true) {
    SCOPED(arena_free) Arena arena = {0};
    const char *both = "lost luggage. missing suitcase", *one = "lost luggage";
    assert_string_equal(label_of_mix(&arena, 58, both, one, ""), "lost luggage");
    assert_string_equal(label_of_mix(&arena, 58, both, one, "missing suitcase"), "missing suitcase");
    assert_string_equal(label_of_mix(&arena, 30, both, one, "missing suitcase"), "lost luggage");
    assert_string_equal(label_of_mix(&arena, 58, both, one, "oil prices"), "lost luggage");
}

TEST(a_former_pair_keeps_its_order) {
    SCOPED(arena_free) Arena arena = {0};
    assert_string_equal(label_of_mix(&arena, 35, "tennis", "golf", ""), "tennis, golf");
    assert_string_equal(label_of_mix(&arena, 35, "tennis", "golf", "golf, tennis"), "golf, tennis");
}

TEST(a_mixed_cluster_is_named_by_its_three_parts_and_keeps_them) {
    SCOPED(arena_free) Arena arena = {0};
    enum { MIXED = 90, TEXTS = 120 };
    char written[TEXTS][40], clusters[TEXTS + 1] = "";
    const char *texts[TEXTS + 1] = {0};
    for (size_t i = 0; i < TEXTS; i++) {
        const char *theme = i < 35 ? "tennis" : i < 65 ? "golf" : i < MIXED ? "ice hockey" : "oil prices";
        snprintf(written[i], sizeof written[i], "%s. a%zu. b%zu", theme, i, i);
        texts[i] = written[i];
        clusters[i] = i < MIXED ? '0' : '1';
    }
    Description description = describe_texts(&arena, clusters, texts);
    assert_string_equal(labels_of(&arena, &description), "tennis, golf, ice hockey|oil prices");
    Dataset dataset = texts_dataset(&arena, texts);
    Features features = fitted_features(&arena, &dataset, SOURCE_TEXT, NULL);
    Str former[] = {STR("golf, ice hockey, tennis"), {0}};
    description =
        describe(&arena, &dataset, &features, clusters, (DescriptionInput){.former_labels = former});
    assert_string_equal(labels_of(&arena, &description), "golf, ice hockey, tennis|oil prices");
}

TEST(a_place_that_few_members_name_is_no_part_of_the_label) {
    SCOPED(arena_free) Arena arena = {0};
    assert_string_equal(label_of_mix(&arena, 48, "luggage", "the carousel", ""), "luggage, carousel");
    assert_string_equal(label_of_mix(&arena, 48, "luggage", "here in Denver", ""), "luggage");
}

TEST(a_label_is_no_scrap_of_a_sentence) {
    SCOPED(arena_free) Arena arena = {0};
    assert_string_equal(label_of_mix(&arena, 40, "I'm sure you lost my bag again", "so they lost my bag", ""),
                        "lost my bag");
    assert_string_equal(
        label_of_mix(&arena, 40, "el servicio de atención es de lo peor", "qué servicio de atención", ""),
        "servicio de atención");
}

TEST(one_word_many_times_is_its_own_label) {
    SCOPED(arena_free) Arena arena = {0};
    const char *texts[52] = {0};
    for (size_t i = 0; i < 51; i++)
        texts[i] = "delayed";
    Description description = describe_texts(&arena, "", texts);
    assert_string_equal(labels_of(&arena, &description), "delayed");
    assert_int_equal(description.clusters[0].term_count, 1);
    assert_int_equal(description.clusters[0].example_count, 1);
}

TEST(no_two_labels_are_alike) {
    SCOPED(arena_free) Arena arena = {0};
    Description description = describe_texts(&arena, "01", CHOICES("delayed", "delayed!"));
    assert_string_equal(labels_of(&arena, &description), "delayed|delayed (1)");
}

TEST(ranks_match_arithmetic) {
    SCOPED(arena_free) Arena arena = {0};
    Dataset dataset = TEXTS(&arena, "bag bag bag gate", "gate seat", "bag gate", "gate");
    Features features = fitted_features(&arena, &dataset, SOURCE_TEXT, NULL);
    Description description = describe(&arena, &dataset, &features, "0011", (DescriptionInput){0});
    double bag = 3 * (log(5.0 / 3) + 1), gate = 2, seat = log(5.0 / 2) + 1;
    assert_top_term(&description, RANK_TFIDF, "bag", bag / sqrt(bag * bag + gate * gate + seat * seat));
    assert_top_term(&description, RANK_PROBABILITY, "bag", 0.5);
    assert_top_term(&description, RANK_LIFT, "seat", 1.5);
    assert_top_term(&description, RANK_DISTINCTIVE, "seat", 0.5 * log(0.5 / (0.5 / 4)));

    const float topics[] = {0.1F, 0.6F, 0.3F, 0.4F, 0.5F, 0.1F};
    description =
        describe(&arena, &dataset, &features, "0011",
                 (DescriptionInput){.term_probabilities = topics, .names = (Str[]){STR("a"), STR("A")}});
    assert_top_term(&description, RANK_PROBABILITY, "gate", 0.6);
    assert_top_term(&description, RANK_LIFT, "seat", 2.7);
    assert_string_equal(labels_of(&arena, &description), "a|A");
}

TEST(fields_name_clusters_by_what_sets_them_apart) {
    SCOPED(arena_free) Arena arena = {0};
    Column columns[] = {
        {"alcohol", .numbers = (double[]){14, 13, 9, 8}},
        {"density", .numbers = (double[]){1, 3, 2, 4}},
        {"colour", true, NULL, (int32_t[]){0, 0, 0, 1}, (Str[]){STR("red"), STR("white")}, 2}};
    Dataset dataset = {.count = 4, .columns = columns, .column_count = 3};
    Features features = fitted_features(&arena, &dataset, SOURCE_FIELDS, NULL);
    Description description = describe(&arena, &dataset, &features, "0011", (DescriptionInput){0});
    assert_string_equal(labels_of(&arena, &description),
                        "high alcohol, colour: red|low alcohol, high density");
    assert_int_equal(description.clusters[0].term_count, 0);
    assert_int_equal(description.clusters[0].example_count, 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(labels_are_phrases_that_people_wrote),
        cmocka_unit_test(copies_name_the_cluster_that_they_fill_but_give_one_example),
        cmocka_unit_test(a_shared_footer_neither_names_nor_silences),
        cmocka_unit_test(a_broad_cluster_is_named_by_words_that_cover_it),
        cmocka_unit_test(copies_do_not_name_a_cluster_that_is_mostly_something_else),
        cmocka_unit_test(a_former_label_stays_while_it_is_nearly_as_true),
        cmocka_unit_test(a_former_pair_keeps_its_order),
        cmocka_unit_test(a_mixed_cluster_is_named_by_its_three_parts_and_keeps_them),
        cmocka_unit_test(a_place_that_few_members_name_is_no_part_of_the_label),
        cmocka_unit_test(a_label_is_no_scrap_of_a_sentence),
        cmocka_unit_test(one_word_many_times_is_its_own_label),
        cmocka_unit_test(no_two_labels_are_alike),
        cmocka_unit_test(ranks_match_arithmetic),
        cmocka_unit_test(fields_name_clusters_by_what_sets_them_apart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
