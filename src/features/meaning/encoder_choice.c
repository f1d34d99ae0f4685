/* Which encoder can read a corpus. */
#include "kindred/encoder/encoders.h"
#include "kindred/features/meaning.h"

enum { JUDGED_TEXTS = 2000 };

/* Shares of foreign texts: from where a multilingual encoder is the better one, from where words alone are
 * better than an English one, and from where an English one is refused although it was asked for. */
static const double MIXED = 0.1, TOO_MIXED = 0.25, FOREIGN = 0.5;

/* Most short texts give no sign of their language, so a few that do must not speak for the rest. */
static const double LEAST_EVIDENCE = 0.1;

/* By content, so that the order of arrival changes nothing. */
static Status foreign_share(const Run *run, const Str *texts, size_t count, double *share) {
    SCOPED(word_table_free) WordTable table = {0};
    SCOPED(buffer_free) Buffer sample = {0};
    for (size_t text = 0; text < count; text++)
        if (texts[text].length && str_hash(texts[text], 0) % count < JUDGED_TEXTS)
            BUFFER_PUSH(&sample, Str, texts[text]);
    TRY(buffer_status(&sample));
    size_t judged = BUFFER_COUNT(&sample, Str), counts[TEXT_FOREIGN + 1] = {0};
    uint8_t *verdicts;
    TRY(word_table_read(run, true, BUFFER_ITEMS(&sample, Str), judged, &table));
    TRY(ALLOC(&table.arena, verdicts, judged));
    TRY(texts_judge_english(run, &table, verdicts));
    for (size_t text = 0; text < judged; text++)
        counts[verdicts[text]]++;
    *share = (double)counts[TEXT_FOREIGN] / fmax((double)(counts[TEXT_FOREIGN] + counts[TEXT_ENGLISH]),
                                                 1e-9 + LEAST_EVIDENCE * (double)judged);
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
    double foreign = 0;
    *encoder = first_loaded(true);
    if (english)
        TRY(foreign_share(run, texts, count, &foreign));
    if (english && foreign < (*encoder ? MIXED : TOO_MIXED))
        *encoder = english;
    return STATUS_OK;
}

static Status check_named(const Run *run, const Dataset *dataset, const char *name) {
    const Encoder *encoder;
    double foreign = 0;
    TRY(encoders_require(name, "encoder", &encoder));
    if (!encoder->multilingual)
        TRY(foreign_share(run, dataset->texts, dataset->count, &foreign));
    return foreign < FOREIGN ? STATUS_OK
                             : FAIL_FIELD(STATUS_INVALID, "encoder_unsuited", "encoder",
                                          "`%s` reads only English, and most of these texts are in other "
                                          "languages. Run `kindred pull multilingual` and restart, or set "
                                          "`encoder` to `none`.",
                                          name);
}

Status feature_options_choose_encoder(const Run *run, const Dataset *dataset, FeatureOptions *options) {
    if (encoder_is_named(options))
        return check_named(run, dataset, options->encoder);
    if (!encoder_is_wanted(options))
        return STATUS_OK;
    const Encoder *encoder;
    TRY(encoder_choose(run, dataset->texts, dataset->count, &encoder));
    options->encoder = encoder ? encoder->name : "none";
    if (encoder)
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
