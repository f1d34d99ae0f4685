#include "kindred/base/embedded.h"
#include "kindred/base/parallel.h"
#include "kindred/base/random.h"
#include "kindred/text/search.h"
#include "support/texts.h"
#include "support/unit.h"

#include <stdio.h>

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

TEST(a_word_is_parted_from_the_link_after_it) {
    assert_social("refundhttps://a.example/4 bagpic.twitter.com/Qx seatwww.example.com", "refund|bag|seat");
    assert_social("#failHTTP://t.co/x caféhttp://t.co/y late.pic.x.com/z", "#fail|café|late");
    assert_social("awww.so awww...so https://rabbit.ly/x jo@www.example.com", "awww|so|awww|so");
}

TEST(written_line_breaks_part_words_except_in_paths) {
    assert_social("my\\nrefund\\r\\nnow\\tplease \\nthanks\\\\nbye", "my|refund|now|please|thanks|bye");
    assert_social("C:\\new \\\\nas\\test ..\\notes %HOME%\\temp", "c|new|nas|test|notes|home|temp");
    assert_social("D:\\Program Files\\node fails\\nrefund", "d|program|files|node|fails|refund");
    assert_social("Users\\nora\\Music $\\times$ \\newline{} C:\\tmp\\nHelp",
                  "users|nora|music|times|newline|c|tmp|help");
}

TEST(markup_gives_no_words) {
    assert_social("<div dir=\"ltr\"><b>re</b>fund<br>now</div>", "refund|now");
    assert_social("<TD title='a > b'>one</TD><td>two &lt;div&gt;</td>", "one|two|div");
    assert_social("<!DOCTYPE html><style>p {color: red}</style><!-- a > b --><o:p>hi</o:p>", "hi");
    assert_social("bad.<br /><br />Worse", "bad|worse");
    assert_social("first<p>second <img src=\"x.png\" alt=\"cut sho", "first|second");
    assert_social("<p>a < b and c > d <3 you <jo@example.com> too</p>", "a|b|and|c|d|you|too");
}

TEST(a_tag_that_is_spoken_of_is_a_word) {
    assert_social("Centre a <div> in two <li>s", "centre|a|div|in|two|li|s");
    assert_social("Text between <b> and </b> or <br>?", "text|between|b|and|b|or|br");
    assert_social("<input type=\"file\"> and <script></script> fail",
                  "input|type|file|and|script|script|fail");
    assert_social("List<Object>list if a<b and c>d", "list|object|list|if|a|b|and|c|d");
}

static bool finds(Str query, Str text) {
    SCOPED(arena_free) Arena arena = {0};
    SearchWord *words;
    size_t count;
    bool found;
    assert_ok(search_parse(&arena, query, &words, &count));
    assert_ok(search_text(words, count, text, &found));
    return found;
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

TEST(any_bytes_give_tokens_that_are_in_the_text_and_find_it) {
    static const char *const pieces[] = {
        "a",    "Z",   "ooo", "1",  " ",      ".",        "'",     "’",      "#",   "@",    "_",
        ":/",   "+",   "é",   "中", "ำ",      "👍",        "🇧",     "‍",    "️", "\xff", "\xe2",
        "www.", "-",   "Ｆ",  "İ",  "Σ",      "\xcc\x81", "한",    "ﬁ",      "ـ",   "™",    "ｶ",
        "ﾞ",    "<p>", "</",  ">",  "<a b='", "\\n",      "&amp;", "http://"};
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
        Str source = tokenizer.decoded.length ? buffer_str(&tokenizer.decoded) : text;
        for (size_t i = 0; i < count; i++) {
            assert_true(tokens[i].length > 0 && tokens[i].written.data >= source.data);
            assert_true(tokens[i].written.data + tokens[i].written.length <= source.data + source.length);
            if (!finds(token_text(&tokenizer, &tokens[i]), text) || !finds(tokens[i].written, text))
                fail_msg("%.*s in %.*s", STR_ARG(tokens[i].written), STR_ARG(text));
        }
    }
}

TEST(plain_words_of_any_length_and_place_are_folded) {
    static const struct {
        const char *written;
        bool joins;
    } gaps[] = {{" ", true},   {"   ", true},  {"-", true},   {" 7 ", true},   {", ", false}, {". ", false},
                {"\n", false}, {" - ", false}, {"?(", false}, {"... ", false}, {"/", false},  {" @ ", false}};
    enum { WORDS = 12, LONGEST = 70 };
    SCOPED(tokenizer_free) Tokenizer tokenizer = {.social = true};
    Random random = random_stream(4, 0);
    for (size_t round = 0; round < 2000; round++) {
        SCOPED(buffer_free) Buffer text = {0};
        char expected[WORDS][LONGEST + 1] = {0};
        bool joined[WORDS] = {0};
        for (size_t word = 0; word < WORDS; word++) {
            size_t gap = random_below(&random, COUNT_OF(gaps)), length = 0;
            buffer_printf(&text, "%s", word ? gaps[gap].written : "");
            joined[word] = word && gaps[gap].joins;
            for (size_t left = 1 + random_below(&random, word % 3 ? 8 : LONGEST); left; left--) {
                size_t letter = random_below(&random, 6);
                buffer_append(&text, &"amzAMZ"[letter], 1);
                char fourth[] = {"amz"[letter % 3], "amz"[letter % 3], "amz"[letter % 3]};
                if (length < 3 || memcmp(expected[word] + length - 3, fourth, 3) != 0)
                    expected[word][length++] = fourth[0];
            }
        }
        const Token *tokens;
        size_t count, word = 0;
        assert_ok(tokenizer_split(&tokenizer, buffer_str(&text), &tokens, &count));
        for (const Token *token = tokens; token < tokens + count; token++) {
            if (token->kind == TOKEN_NUMBER)
                continue;
            assert_true(word < WORDS && str_equal(token_text(&tokenizer, token), str_from(expected[word])));
            assert_int_equal(token->joined, joined[word++]);
        }
        assert_int_equal(word, WORDS);
    }
}

TEST(words_that_share_a_beginning_are_counted_apart_on_any_threads) {
    enum { TEXTS = 3000, KINDS = 160, MOST_WORDS = 40 };
    static uint8_t counts[TEXTS][KINDS];
    SCOPED(arena_free) Arena arena = {0};
    char words[KINDS][KINDS / 4 + 4];
    for (size_t kind = 0; kind < KINDS; kind++)
        snprintf(words[kind], sizeof *words, "%.*s%c", (int)(kind / 4 + 1),
                 "abcdefghijklmnopqrstuvabcdefghijklmnopqrstuv", "wxyz"[kind % 4]);
    Dataset dataset = {.count = TEXTS};
    assert_ok(ALLOC(&arena, dataset.texts, TEXTS));
    Random random = random_stream(5, 0);
    for (size_t text = 0; text < TEXTS; text++) {
        Str parts[MOST_WORDS];
        size_t count = 1 + random_below(&random, MOST_WORDS);
        for (size_t i = 0; i < count; i++) {
            size_t kind = random_below(&random, KINDS);
            counts[text][kind]++;
            parts[i] = str_from(words[kind]);
        }
        dataset.texts[text] = str_from(joined_strings(&arena, parts, count, text % 2 ? " " : " the "));
    }
    FeatureOptions options = settled_options(&arena, SOURCE_TEXT, (const char *[]){"stemmer", "none", NULL});
    for (size_t threads = 1; threads <= 3; threads += 2) {
        Run run = {0};
        Features features;
        assert_ok(pool_create(threads, &run.pool));
        assert_ok(features_fit(&run, &arena, &dataset, &options, &features, &(Bundle){&arena}));
        pool_destroy(run.pool);
        const Matrix *matrix = &features.term_counts;
        assert_true(matrix->rows == TEXTS && matrix->columns == KINDS);
        for (size_t kind = 0; kind < KINDS; kind++) {
            const Str *stem = str_find_sorted(features.vocabulary.stems, KINDS, str_from(words[kind]));
            assert_non_null(stem);
            size_t column = (size_t)(stem - features.vocabulary.stems), holders = 0;
            for (size_t row = 0; row < TEXTS; row++) {
                size_t at = matrix->starts[row], end = matrix->starts[row + 1];
                while (at < end && matrix->indices[at] < column)
                    at++;
                float count = at < end && matrix->indices[at] == column ? matrix->values[at] : 0;
                assert_true(count == counts[features.row_documents[row]][kind]);
                holders += count > 0;
            }
            assert_int_equal(features.vocabulary.documents[column], holders);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_word_tokenizer_is_scikit_learns),
        cmocka_unit_test(links_handles_and_numbers_are_not_words),
        cmocka_unit_test(a_word_is_parted_from_the_link_after_it),
        cmocka_unit_test(written_line_breaks_part_words_except_in_paths),
        cmocka_unit_test(markup_gives_no_words),
        cmocka_unit_test(a_tag_that_is_spoken_of_is_a_word),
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
        cmocka_unit_test(any_bytes_give_tokens_that_are_in_the_text_and_find_it),
        cmocka_unit_test(plain_words_of_any_length_and_place_are_folded),
        cmocka_unit_test(words_that_share_a_beginning_are_counted_apart_on_any_threads),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
