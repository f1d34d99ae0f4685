#include "kindred/base/embedded.h"
#include "kindred/base/random.h"
#include "support/texts.h"
#include "support/unit.h"

/* Handles and numbers are left out, as they are from terms. */
static void assert_split(bool social, Str text, const char *expected) {
    SCOPED(tokenizer_free) Tokenizer tokenizer = {.social = social};
    SCOPED(buffer_free) Buffer found = {0};
    const Token *tokens;
    size_t count;
    assert_ok(tokenizer_split(&tokenizer, text, &tokens, &count));
    buffer_printf(&found, "%s", "");
    for (size_t i = 0; i < count; i++)
        if (tokens[i].kind != TOKEN_HANDLE && tokens[i].kind != TOKEN_NUMBER)
            buffer_printf(&found, "%s%.*s", found.length ? "|" : "",
                          STR_ARG(token_text(&tokenizer, &tokens[i])));
    assert_string_equal(found.data, expected);
}

static void assert_social(const char *text, const char *expected) {
    assert_split(true, str_from(text), expected);
}

static void assert_terms(const char *const *settings, const char *const *texts, const char *expected) {
    SCOPED(arena_free) Arena arena = {0};
    Dataset dataset = texts_dataset(&arena, texts);
    Vocabulary vocabulary = fitted_features(&arena, &dataset, SOURCE_TEXT, settings).vocabulary;
    assert_string_equal(joined_strings(&arena, vocabulary.terms, vocabulary.count, "|"), expected);
}

TEST(the_word_tokenizer_is_scikit_learns) {
    assert_split(false, STR("I don't_know: 42 ÉCOLES, x² a\0bc http://t.co"),
                 "don|t_know|42|écoles|x²|bc|http|co");
    assert_split(false,
                 STR("ab\xff\xe2"
                     "cd\xf0"),
                 "ab|cd");
}

TEST(links_handles_and_numbers_are_not_words) {
    assert_social("@Acme_Air see https://t.co/Ab1?x=y#z now", "see|now");
    assert_social("www.example.com, example.org/a/b and jo.doe+x@example.com!", "and");
    assert_social("late...http://t.co/x again.Never", "late|again|never");
    assert_social("http://t.co/x航班 $1,200.50 at 10:30", "航班|航|班|at");
    assert_social("45mins mp3 3D C# c++ U.S.A.", "mins|mp3|3d|c#|c++|usa");
}

TEST(hashtags_are_split_into_words) {
    assert_social("#FlightDelay #fail", "#flightdelay|flight|delay|#fail");
    assert_social("#NYCFlight_delay2015", "#nycflight_delay2015|nyc|flight|delay");
    assert_social("#COflood#NSWfires #iPhone", "#coflood|co|flood|#nswfires|nsw|fires|#iphone");
    assert_terms(NULL, CHOICES("#FlightDelay", "flights delayed", "#flightdelay"),
                 "delay|flight|#flightdelay");
}

TEST(an_emoji_sequence_is_one_token) {
    assert_social("us👨‍👩‍👧‍👦ok👍🏽👍🇧🇷🇵🇹 1️⃣ ❤️ Acme™",
                  "us|👨‍👩‍👧‍👦|ok|👍🏽|👍|🇧🇷|🇵🇹|1️⃣|❤️|acme");
    assert_terms(NULL, CHOICES("❤️", "❤️", "❤"), "❤️");
}

TEST(spellings_are_folded) {
    assert_social("won’t &amp; can&apos;t &amp;gt; caf&eacute; &#x1F600; AT&T", "won't|can't|café|😀|at|t");
    assert_social("Cafe\xcc\x81 ＦＵＬＬ 𝐛𝐨𝐥𝐝 İstanbul ΣΕΙΣΜΟΣ hy\xc2\xadphen",
                  "café|full|bold|istanbul|σεισμος|hyphen");
    assert_social("l’avion d'Air 'quoted' नमस्ते", "l|avion|d|air|quoted|नमस्ते");
    assert_split(true, STR("lost\0bag"), "lost|bag");
}

TEST(elongated_words_meet_their_plain_spelling) {
    assert_terms(NULL, CHOICES("sooo goooood", "so good", "good god", "looove", "love"), "god|good|love");
}

TEST(unspaced_scripts_are_split_into_words) {
    assert_social("我的航班取消了", "我的|航班|航|班|取消|了");
    assert_terms(NULL, CHOICES("東京でラーメンを食べた"), "ラーメン|東京|食");
    assert_social("ฉันรักภาษาไทย", "ฉัน|รัก|ภาษา|ไทย");
}

TEST(the_language_is_worked_out) {
    assert_terms(NULL, CHOICES("los vuelos de la mañana", "el vuelo que no sale", "vuelos"),
                 "mañana|sale|vuelos");
    assert_terms(NULL, CHOICES("der Flug und die Flüge", "Flug"), "flug");
    assert_terms(NULL, CHOICES("the son will die", "die hard"), "die|hard|son");
    assert_terms(CHOICES("language", "french"), CHOICES("chevaux", "cheval", "les"), "cheval");
}

TEST(languages_may_mix) {
    assert_terms(NULL,
                 CHOICES("the flights are late", "my flight is", "it was", "los vuelos de la maleta",
                         "maleta", "el vuelo y las maletas", "#maleta", "это рейсы и рейс"),
                 "flight|late|maleta|vuelo|рейс");
}

TEST(added_stop_words_go_with_their_inflections) {
    assert_terms(CHOICES("stop_words", "Flight,#LostBag"), CHOICES("the flights #LostBag"), "bag|lost");
    assert_terms(CHOICES("stop_words", "none", "stemmer", "none"), CHOICES("the flights a flight"),
                 "a|flight|flights|the");
}

TEST(every_language_can_be_chosen) {
    for (Language language = LANGUAGE_english; language < LANGUAGE_COUNT; language++)
        assert_terms(CHOICES("language", language_names[language]), CHOICES("xqz жщф"), "xqz|жщф");
}

TEST(stop_words_are_written_as_they_are_folded) {
    SCOPED(tokenizer_free) Tokenizer tokenizer = {.social = true};
    size_t checked = 0;
    for (const EmbeddedFile *file = embedded_files; file->path; file++) {
        const Token *tokens;
        size_t count = 0;
        if (strstr(file->path, "/stop_words/"))
            assert_ok(tokenizer_split(&tokenizer, (Str){file->data, file->length}, &tokens, &count));
        for (size_t i = 0; i < count; i++, checked++)
            if (!str_equal(token_text(&tokenizer, &tokens[i]), tokens[i].written))
                fail_msg("%s: %.*s", file->path, STR_ARG(tokens[i].written));
    }
    assert_true(checked > 3000);
}

TEST(any_bytes_give_tokens_inside_the_text) {
    static const char *const pieces[] = {"a", "Z", "ooo", "1",   " ",    ".",    "'",    "’",
                                         "#", "@", "_",   ":/",  "+",    "é",    "中",   "ำ",
                                         "👍", "🇧", "‍", "️", "\xff", "\xe2", "www.", "-"};
    SCOPED(tokenizer_free) Tokenizer tokenizer = {.social = true};
    Random random = random_stream(3, 0);
    for (size_t round = 0; round < 20000; round++) {
        SCOPED(arena_free) Arena arena = {0};
        Str parts[8], text;
        for (size_t i = 0; i < COUNT_OF(parts); i++)
            parts[i] = str_from(pieces[random_below(&random, COUNT_OF(pieces))]);
        text = str_from(joined_strings(&arena, parts, COUNT_OF(parts), ""));
        assert_ok(COPY(&arena, text.data, text.data, text.length));
        const Token *tokens;
        size_t count;
        assert_ok(tokenizer_split(&tokenizer, text, &tokens, &count));
        for (size_t i = 0; i < count; i++) {
            assert_true(tokens[i].length > 0 && tokens[i].written.data >= text.data);
            assert_true(tokens[i].written.data + tokens[i].written.length <= text.data + text.length);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_word_tokenizer_is_scikit_learns),
        cmocka_unit_test(links_handles_and_numbers_are_not_words),
        cmocka_unit_test(hashtags_are_split_into_words),
        cmocka_unit_test(an_emoji_sequence_is_one_token),
        cmocka_unit_test(spellings_are_folded),
        cmocka_unit_test(elongated_words_meet_their_plain_spelling),
        cmocka_unit_test(unspaced_scripts_are_split_into_words),
        cmocka_unit_test(the_language_is_worked_out),
        cmocka_unit_test(languages_may_mix),
        cmocka_unit_test(added_stop_words_go_with_their_inflections),
        cmocka_unit_test(every_language_can_be_chosen),
        cmocka_unit_test(stop_words_are_written_as_they_are_folded),
        cmocka_unit_test(any_bytes_give_tokens_inside_the_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
