/* The step of the pipeline that gives each row the vector of its text. */
#include "../vectorizer.h"

#include "kindred/base/sort.h"
#include "kindred/encoder/encoders.h"
#include "kindred/features/meaning.h"
#include "kindred/linalg/svd.h"

enum {
    USUAL_SAMPLE = 2000,
    USUAL_CORPUS = 15000,
    MULTILINGUAL_FACTOR = 3,       /* each language has its own pieces to be taught */
    WHOLE_ROWS_A_SAMPLED_TEXT = 3, /* copies may have whole vectors while there are only so many */
    AXES = 128,
    FEWER_AXES = 64,
    FEWER_AXES_ABOVE = 1000000, /* documents */
    AXES_ITERATIONS = 2,
};

static size_t sample_size(const FeatureOptions *options, bool multilingual, size_t distinct) {
    if (options->encode_sample == ENCODE_ALL)
        return distinct;
    if (options->encode_sample > 0)
        return min_size((size_t)options->encode_sample, distinct);
    if (distinct <= options->encode_all_within)
        return distinct;
    double size = USUAL_SAMPLE * fmax(1, pow((double)distinct / USUAL_CORPUS, 0.25));
    return min_size((size_t)size * (multilingual ? MULTILINGUAL_FACTOR : 1), distinct);
}

/* The vectors are most of a large fit's memory, and themes show as well in the first half of the axes. */
static size_t axis_count(size_t documents) {
    return documents > FEWER_AXES_ABOVE ? FEWER_AXES : AXES;
}

size_t meaning_estimate(const FeatureOptions *options, size_t rows, size_t text_bytes, size_t *columns) {
    size_t dimensions = 0, sample = 0;
    for (const Encoder *const *encoder = encoders_loaded(); *encoder; encoder++) {
        dimensions = max_size(dimensions, (*encoder)->dimensions);
        sample = max_size(sample, sample_size(options, (*encoder)->multilingual, rows));
    }
    *columns = sample < rows ? min_size(dimensions, axis_count(rows)) : dimensions;
    return sizeof(float) * (rows * *columns + sample * (8 * dimensions + 10 * *columns)) + 3 * text_bytes;
}

Status vectorizer_check_encoder(const Vectorizer *vectorizer) {
    const Meaning *meaning = &vectorizer->meaning;
    return meaning->encoded ? encoder_find_same(meaning->name, meaning->fingerprint, &(const Encoder *){0})
                            : STATUS_OK;
}

const Encoder *vectorizer_encoder(const Vectorizer *vectorizer) {
    const Meaning *meaning = &vectorizer->meaning;
    const Encoder *encoder;
    return meaning->encoded && encoder_find_same(meaning->name, meaning->fingerprint, &encoder) == STATUS_OK
               ? encoder
               : NULL;
}

void vectorizer_drop_meaning(Vectorizer *vectorizer) {
    if (!vectorizer->meaning.encoded)
        return;
    vectorizer->components = (Matrix){0};
    vectorizer->meaning = (Meaning){0};
    vectorizer->options.weighting = WEIGHTING_COUNTS;
}

Status meaning_begin(Pass *pass, Arena *scratch) {
    const Dataset *dataset = pass->dataset;
    const Meaning *meaning = &pass->vectorizer->meaning;
    if (pass->learner && encoder_is_named(&pass->learner->options))
        TRY(encoders_require(pass->learner->options.encoder, "encoder", &pass->encoder));
    else if (meaning->encoded)
        TRY(encoder_find_same(meaning->name, meaning->fingerprint, &pass->encoder));
    else
        return STATUS_OK;
    Run run = run_stage(pass->run, NULL, 0, 0.02);
    TRY(encoder_tokenize(&run, scratch, pass->encoder, dataset->texts, dataset->count, TEXT_FOR_MEANING,
                         &pass->pieces));
    TRY(ALLOC(scratch, pass->readable, dataset->count));
    TRY(ALLOC(scratch, pass->translated, dataset->count));
    for (size_t document = 0; document < dataset->count; document++)
        pass->readable[document] = pass->pieces.starts[document + 1] > pass->pieces.starts[document];
    return STATUS_OK;
}

Status meaning_note_languages(const Pass *pass, WordTable *table) {
    uint8_t *verdicts;
    size_t foreign = 0;
    TRY(ALLOC(&table->arena, verdicts, table->texts));
    TRY(texts_judge_english(pass->run, table, verdicts));
    LanguageVerdict other =
        pass->vectorizer->lexicon.language == LANGUAGE_english ? TEXT_FOREIGN : TEXT_ENGLISH;
    for (size_t row = 0; row < pass->features->rows; row++) {
        size_t document = pass->features->row_documents[row];
        bool unreadable = !pass->encoder->multilingual && verdicts[row] == TEXT_FOREIGN;
        foreign += unreadable;
        pass->readable[document] &= !unreadable;
        pass->translated[document] = pass->encoder->multilingual && verdicts[row] == other;
    }
    if (pass->learner && 50 * foreign > table->texts)
        run_warn(
            pass->run,
            "%zu texts are not in English, which is all that `%s` reads, so only their words place them. "
            "Run `kindred pull multilingual` and restart.",
            foreign, pass->encoder->name);
    return STATUS_OK;
}

/* The readable rows, in the order of their documents, which is that of their pieces in memory. */
typedef struct {
    size_t count, distinct;
    uint32_t *rows, *documents; /* [count] */
    uint32_t *originals;        /* [count]: which of the distinct texts each has */
    uint32_t *firsts;           /* [distinct]: documents, in order of the hash of their pieces */
} Readable;

static Status list_readable(const Pass *pass, Arena *arena, Readable *readable) {
    const Features *features = pass->features;
    *readable = (Readable){0};
    SCOPED(arena_free) Arena scratch = {0};
    uint32_t *rows_plus_one;
    TRY(ALLOC(&scratch, rows_plus_one, features->documents));
    TRY(ALLOC(arena, readable->rows, features->rows));
    TRY(ALLOC(arena, readable->documents, features->rows));
    for (uint32_t row = 0; row < features->rows; row++)
        rows_plus_one[features->row_documents[row]] = row + 1;
    for (uint32_t document = 0; document < features->documents; document++)
        if (rows_plus_one[document] && pass->readable[document]) {
            readable->rows[readable->count] = rows_plus_one[document] - 1;
            readable->documents[readable->count++] = document;
        }
    return STATUS_OK;
}

/* Retweets that differ in a link or a handle are one text. The first row stands for them, so that the order
 * of arrival changes nothing. */
static Status find_distinct(const Pass *pass, Arena *arena, Readable *readable) {
    SCOPED(arena_free) Arena scratch = {0};
    const size_t *starts = pass->pieces.starts;
    uint64_t *hashes;
    uint32_t *order;
    TRY(ALLOC(&scratch, hashes, readable->count));
    TRY(ALLOC(&scratch, order, readable->count));
    TRY(ALLOC(arena, readable->originals, readable->count));
    TRY(ALLOC(arena, readable->firsts, readable->count));
    for (size_t i = 0; i < readable->count; i++) {
        size_t start = starts[readable->documents[i]], length = starts[readable->documents[i] + 1] - start;
        hashes[i] = str_hash((Str){(const char *)(pass->pieces.ids + start), length * sizeof(uint32_t)}, 0);
    }
    TRY(sort_by_key(hashes, readable->count, order));
    for (size_t i = 0, first = 0; i < readable->count; i++) {
        bool is_new = !i || hashes[order[i]] != hashes[order[i - 1]];
        readable->distinct += is_new;
        if (is_new || readable->rows[order[i]] < readable->rows[first])
            first = order[i];
        readable->firsts[readable->distinct - 1] = readable->documents[first];
        readable->originals[order[i]] = (uint32_t)readable->distinct - 1;
    }
    return STATUS_OK;
}

static Status encode_firsts(const Pass *pass, Arena *arena, const Readable *readable, size_t count,
                            Matrix *vectors) {
    const TextEncoding *encoding = &pass->dataset->encoding;
    Run run = run_stage(pass->run, "encoding", 0.05, 0.9);
    TRY(matrix_create(arena, count, pass->encoder->dimensions, vectors));
    return encoding->encode(&run, pass->dataset, pass->encoder, readable->firsts, count, vectors->values);
}

/* Fewer columns make all that follows quicker. They are not centred, so angles stay as they were. */
static Status keep_main_axes(const Run *run, Arena *arena, Arena *scratch, size_t count, Matrix *vectors,
                             Matrix *axes) {
    Matrix all = *vectors;
    Svd svd;
    if (all.columns <= count)
        return STATUS_OK;
    TRY(svd_fit(run, arena, &all, count, AXES_ITERATIONS, &svd));
    *axes = svd.components;
    return svd_project(run, scratch, &all, axes, vectors);
}

/* Leaves the distinct texts' vectors in `exact` if they were all encoded. */
static Status learn(Pass *pass, Arena *scratch, const Readable *readable, Matrix *exact) {
    Meaning *meaning = &pass->learner->meaning;
    const Encoder *encoder = pass->encoder;
    if (!readable->count)
        return FAIL_FIELD(STATUS_NO_FEATURES, "no_features", "encoder",
                          "`%s` can read none of the texts. Set `encoder` to `none`.", encoder->name);
    const FeatureOptions *options = &pass->learner->options;
    size_t size = sample_size(options, encoder->multilingual, readable->distinct),
           documents = pass->dataset->count;
    *meaning = (Meaning){encoder->name, encoder->fingerprint, size, size == readable->distinct};
    Matrix targets;
    TRY(encode_firsts(pass, scratch, readable, size, exact));
    Run run = run_stage(pass->run, "vectorizing", 0.9, 0.95);
    TRY(matrix_copy(scratch, exact, &targets));
    if (!meaning->exact ||
        documents > WHOLE_ROWS_A_SAMPLED_TEXT * sample_size(options, encoder->multilingual, documents))
        TRY(keep_main_axes(&run, pass->arena, scratch, axis_count(documents), &targets, &meaning->map.axes));
    pass->learner->columns = targets.columns;
    return piece_map_fit(&run, pass->arena, (PieceRows){encoder, &pass->pieces, readable->firsts, size},
                         &targets, &meaning->map);
}

Status meaning_make_vectors(Pass *pass) {
    SCOPED(arena_free) Arena scratch = {0};
    const Meaning *meaning = &pass->vectorizer->meaning;
    Matrix *vectors = &pass->features->matrix, exact = {0};
    Readable readable;
    TRY(list_readable(pass, &scratch, &readable));
    /* An older vectorization has no axes. */
    bool exacting = pass->dataset->encoding.is_exacting &&
                    (meaning->map.axes.columns || meaning->map.known.columns == pass->encoder->dimensions);
    if (pass->learner || meaning->exact || exacting)
        TRY(find_distinct(pass, &scratch, &readable));
    if (pass->learner)
        TRY(learn(pass, &scratch, &readable, &exact));
    TRY(matrix_create(pass->arena, pass->features->rows, meaning->map.known.columns, vectors));
    pass->features->mapped =
        !(meaning->exact || exacting) || (pass->dataset->encoding.is_hurried && !pass->learner);
    if (pass->features->mapped)
        return piece_map_apply(pass->run, &meaning->map,
                               (PieceRows){pass->encoder, &pass->pieces, readable.documents, readable.count},
                               readable.rows, vectors);
    if (!pass->learner)
        TRY(encode_firsts(pass, &scratch, &readable, readable.distinct, &exact));
    Matrix encoded = exact;
    if (meaning->map.axes.columns)
        TRY(svd_project(pass->run, &scratch, &encoded, &meaning->map.axes, &exact));
    for (size_t i = 0; i < readable.count; i++)
        memcpy(matrix_row(vectors, readable.rows[i]), matrix_row(&exact, readable.originals[i]),
               exact.columns * sizeof(float));
    return STATUS_OK;
}

Status meaning_save(const Meaning *meaning, Bundle *state) {
    Str identity[] = {str_from(meaning->name), str_from(meaning->fingerprint)};
    TRY(bundle_put_size(state, "meaning.encoded", meaning->encoded));
    TRY(bundle_put_size(state, "meaning.exact", meaning->exact));
    TRY(bundle_put_strings(state, "meaning.encoder", identity, COUNT_OF(identity)));
    return piece_map_save(&meaning->map, state);
}

Status meaning_load(Arena *arena, const Bundle *state, Meaning *meaning) {
    Str *identity, name, fingerprint;
    size_t encoded, exact;
    if (!bundle_find(state, "meaning.encoded"))
        return STATUS_OK;
    TRY(bundle_get_size(state, "meaning.encoded", &encoded));
    TRY(bundle_get_size(state, "meaning.exact", &exact));
    TRY(bundle_get_strings(state, "meaning.encoder", arena, 2, &identity));
    TRY(str_copy(arena, identity[0], &name));
    TRY(str_copy(arena, identity[1], &fingerprint));
    *meaning = (Meaning){name.data, fingerprint.data, encoded, exact};
    return piece_map_load(state, &meaning->map);
}
