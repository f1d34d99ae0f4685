/* Which encoder can read a corpus. */
#include "kindred/base/numbers.h"
#include "kindred/encoder/encoders.h"
#include "kindred/features/meaning.h"

enum { JUDGED_TEXTS = 2000, LEAST_JUDGED_WORDS = 200, TRIED_AT_ONCE = 256 };

/* Shares of foreign texts: from where a multilingual encoder is the better one, from where words alone are
 * better than an English one, and from where an English one is refused although it was asked for. */
static const double MIXED = 0.1, TOO_MIXED = 0.25, FOREIGN = 0.5;

/* Most short texts give no sign of their language, so a few that do must not speak for the rest. */
static const double LEAST_EVIDENCE = 0.1;

/* An English vocabulary has to split under a fifth of the words of English texts, even of code titles and
 * keyword lists, and 0.4 to 0.9 of those of other languages. */
static const double MOSTLY_SPLIT = 0.5;

/* By content, so that the order of arrival changes nothing. */
static Status read_sample(const Run *run, const Str *texts, size_t count, WordTable *table) {
    SCOPED(buffer_free) Buffer sample = {0};
    for (size_t text = 0; text < count; text++)
        if (texts[text].length && str_hash(texts[text], 0) % count < JUDGED_TEXTS)
            BUFFER_PUSH(&sample, Str, texts[text]);
    TRY(buffer_status(&sample));
    return word_table_read(run, true, BUFFER_ITEMS(&sample, Str), BUFFER_COUNT(&sample, Str), table);
}

static Status foreign_share(const Run *run, WordTable *table, double *share) {
    size_t judged = table->texts, counts[TEXT_FOREIGN + 1] = {0};
    uint8_t *verdicts;
    TRY(ALLOC(&table->arena, verdicts, judged));
    TRY(texts_judge_english(run, table, verdicts));
    for (size_t text = 0; text < judged; text++)
        counts[verdicts[text]]++;
    *share = (double)counts[TEXT_FOREIGN] / fmax((double)(counts[TEXT_FOREIGN] + counts[TEXT_ENGLISH]),
                                                 1e-9 + LEAST_EVIDENCE * (double)judged);
    return STATUS_OK;
}

/* Shows a language that has no list of stop words here, such as Czech or Swahili. */
static Status splits_most_words(const Run *run, const Encoder *encoder, WordTable *table, bool *splits) {
    Str *words;
    PieceLists pieces;
    size_t judged = 0, split = 0;
    TRY(ALLOC(&table->arena, words, table->words.count));
    for (uint32_t word = 0; word < table->words.count; word++)
        words[word] = interner_get(&table->words, word);
    TRY(encoder_tokenize(run, &table->arena, encoder, words, table->words.count, TEXT_AS_GIVEN, &pieces));
    for (size_t word = 0; word < pieces.count; word++) {
        size_t known = 0, uses = words[word].data[0] == '#' ? 0 : table->occurrences[word];
        for (size_t at = pieces.starts[word]; at < pieces.starts[word + 1]; at++)
            known += !piece_is_special(encoder->tokenizer, pieces.ids[at]);
        judged += known ? uses : 0;
        split += known > 1 ? uses : 0;
    }
    *splits = judged >= LEAST_JUDGED_WORDS && (double)split > MOSTLY_SPLIT * (double)judged;
    return STATUS_OK;
}

static const Encoder *first_loaded(bool multilingual) {
    const Encoder *const *encoder = encoders_loaded();
    while (*encoder && (*encoder)->multilingual != multilingual)
        encoder++;
    return *encoder;
}

Status encoder_choose(const Run *run, const Str *texts, size_t count, const Encoder **encoder) {
    const Encoder *english = first_loaded(false);
    SCOPED(word_table_free) WordTable table = {0};
    double foreign;
    bool splits;
    *encoder = first_loaded(true);
    if (!english)
        return STATUS_OK;
    TRY(read_sample(run, texts, count, &table));
    TRY(foreign_share(run, &table, &foreign));
    TRY(splits_most_words(run, english, &table, &splits));
    if (!splits && foreign < (*encoder ? MIXED : TOO_MIXED))
        *encoder = english;
    return STATUS_OK;
}

static Status check_named(const Run *run, const Dataset *dataset, const char *name) {
    SCOPED(word_table_free) WordTable table = {0};
    const Encoder *encoder;
    double foreign;
    TRY(encoders_require(name, "encoder", &encoder));
    if (encoder->multilingual)
        return STATUS_OK;
    TRY(read_sample(run, dataset->texts, dataset->count, &table));
    TRY(foreign_share(run, &table, &foreign));
    return foreign < FOREIGN ? STATUS_OK
                             : FAIL_FIELD(STATUS_INVALID, "encoder_unsuited", "encoder",
                                          "`%s` reads only English, and most of these texts are in other "
                                          "languages. Run `kindred pull multilingual` and restart, or set "
                                          "`encoder` to `none`.",
                                          name);
}

/* Emoji, for one, are terms but mean nothing to an English encoder. */
static Status reads_any(const Run *run, const Encoder *encoder, const Dataset *dataset, bool *reads) {
    *reads = false;
    for (size_t first = 0; first < dataset->count && !*reads; first += TRIED_AT_ONCE) {
        SCOPED(arena_free) Arena scratch = {0};
        PieceLists pieces;
        TRY(encoder_tokenize(run, &scratch, encoder, dataset->texts + first,
                             min_size(TRIED_AT_ONCE, dataset->count - first), TEXT_FOR_MEANING, &pieces));
        *reads = pieces.starts[pieces.count] > 0;
    }
    return STATUS_OK;
}

Status feature_options_choose_encoder(const Run *run, const Dataset *dataset, FeatureOptions *options) {
    if (encoder_is_named(options))
        return check_named(run, dataset, options->encoder);
    if (!encoder_is_wanted(options))
        return STATUS_OK;
    const Encoder *encoder;
    TRY(encoder_choose(run, dataset->texts, dataset->count, &encoder));
    bool reads = false;
    if (encoder)
        TRY(reads_any(run, encoder, dataset, &reads));
    options->encoder = reads ? encoder->name : "none";
    if (reads)
        options->weighting = OPTION_UNSET;
    else
        options->encode_sample = OPTION_UNSET;
    if (!encoder && *encoders_loaded())
        run_warn(run, "Many of these texts are not in English, and the loaded encoder reads nothing else, so "
                      "they were clustered by their words. Run `kindred pull multilingual` and restart.");
    return STATUS_OK;
}

Status encoder_find_same(const char *name, const char *fingerprint, const Encoder **encoder) {
    /* The same files under another name will do. */
    for (const Encoder *const *loaded = encoders_loaded(); (*encoder = *loaded); loaded++)
        if (strcmp((*encoder)->fingerprint, fingerprint) == 0)
            return STATUS_OK;
    bool changed = encoders_find(name);
    return FAIL(STATUS_CONFLICT, changed ? "encoder_changed" : "encoder_missing",
                "This was fitted with the encoder `%s`, %s, so it cannot place documents. Start the daemon "
                "with that encoder, or fit again.",
                name, changed ? "whose files have changed since" : "which is not loaded");
}
