#include "label_words.h"

#include "kindred/base/numbers.h"

#include <math.h>
#include <stdlib.h>

enum { TEXTS_IN_ALL = 12000, FEWEST_TEXTS = 60, MOST_TEXTS = 1500, TEXT_BYTES = 700, PASSAGE_WORDS = 8 };

void label_words_free(LabelWords *sample) {
    buffer_free(&sample->occurrences);
    interner_free(&sample->spellings);
    arena_free(&sample->arena);
}

static const char *end_of(const Token *token) {
    return token->written.data + token->written.length;
}

static bool is_word(const Token *token) {
    return token->kind == TOKEN_WORD || (token->kind == TOKEN_COMPOUND && !token->tagged);
}

/* A row of hashtags is not a phrase, nor are columns of a table. */
static bool runs_on(const Token *previous, const Token *token) {
    return token->joined && is_word(previous) && is_word(token) && !(previous->tagged && token->tagged) &&
           text_characters((Str){end_of(previous), (size_t)(token->written.data - end_of(previous))}) <= 1;
}

static Status read_text(Tokenizer *tokenizer, Str text, LabelWords *sample) {
    const Token *tokens;
    size_t count;
    bool cut = text.length > TEXT_BYTES;
    TRY(tokenizer_split(tokenizer, (Str){text.data, min_size(text.length, TEXT_BYTES)}, &tokens, &count));
    /* The tokens point into the text, or into a decoded copy that does not last. */
    Str source = tokenizer->decoded.length ? buffer_str(&tokenizer->decoded) : text, kept = source;
    if (tokenizer->decoded.length)
        TRY(str_copy(&sample->arena, source, &kept));
    const Token *previous = NULL;
    for (size_t i = 0; i + cut < count; i++) {
        const Token *token = &tokens[i];
        if (previous && token->written.data < end_of(previous))
            continue; /* part of a compound that was taken whole */
        Occurrence occurrence = {{kept.data + (token->written.data - source.data), token->written.length},
                                 .text = (uint32_t)sample->texts,
                                 .joined = previous && runs_on(previous, token)};
        previous = token;
        if (token->kind != TOKEN_WORD && token->kind != TOKEN_COMPOUND)
            continue;
        TRY(interner_add(&sample->spellings, token_text(tokenizer, token), &occurrence.word));
        BUFFER_PUSH(&sample->occurrences, Occurrence, occurrence);
    }
    sample->texts++;
    return buffer_status(&sample->occurrences);
}

/* Rows are in hash order, so the first distinct texts are a fair sample. */
static Status read_texts(const CorpusProfile *corpus, const ClusterProfile *profile, LabelWords *sample) {
    SCOPED(tokenizer_free) Tokenizer tokenizer = {.social = true};
    size_t wanted = min_size(MOST_TEXTS, max_size(FEWEST_TEXTS, TEXTS_IN_ALL / corpus->input->k));
    double weight_read = 0;
    for (size_t place = 0; place < profile->size && sample->texts < wanted; place++) {
        Str text = row_text(corpus, profile->rows[place]);
        weight_read += profile->member_weights[place];
        if (profile->member_weights[place] > 0 && weight_read > (double)sample->texts && text.length)
            TRY(read_text(&tokenizer, text, sample));
    }
    return STATUS_OK;
}

static Status mark_quotations(LabelWords *sample) {
    Occurrence *occurrences = BUFFER_ITEMS(&sample->occurrences, Occurrence);
    size_t count = BUFFER_COUNT(&sample->occurrences, Occurrence);
    uint64_t *passages;
    TRY(ALLOC(&sample->arena, passages, 2 * count));
    for (size_t start = 0; start + PASSAGE_WORDS <= count; start++) {
        uint64_t hash = 1;
        if (occurrences[start].text != occurrences[start + PASSAGE_WORDS - 1].text)
            continue;
        for (size_t i = 0; i < PASSAGE_WORDS; i++)
            hash = (hash + occurrences[start + i].word) * 0x9e3779b97f4a7c15ULL;
        uint64_t *passage = &passages[(hash >> 32) * 2 * count >> 32];
        for (size_t i = 0; *passage == hash && i < PASSAGE_WORDS; i++)
            occurrences[start + i].quoted = true;
        *passage = hash;
    }
    return STATUS_OK;
}

static bool is_among(Str word, const char *const *list) {
    while (*list && !str_equal(word, str_from(*list)))
        list++;
    return *list;
}

static Role function_role(Str word) {
    if (is_among(word, CHOICES("no", "not", "never", "can't", "didn't", "doesn't", "won't", "isn't", "hasn't",
                               "haven't", "without", "cannot", "cant", "pas", "sin", "sem", "sans", "ohne",
                               "kein", "keine", "nicht", "non", "não", "tidak", "не", "без")))
        return ROLE_NEGATION;
    if (str_equal(word, STR("on")))
        return ROLE_OPENER;
    return is_among(word, CHOICES("up", "in", "out", "off", "down")) ? ROLE_PARTICLE : ROLE_FUNCTION;
}

static void rate_word(const CorpusProfile *corpus, const ClusterProfile *profile, Str spelling, Str stem,
                      LabelWord *word) {
    const Features *features = corpus->features;
    *word = (LabelWord){.column = UINT32_MAX};
    bool stray = text_is_unspaced(spelling) && text_characters(spelling) == 1;
    if (!stem.length || stray || lexicon_is_function_word(features->lexicon, spelling)) {
        word->role = function_role(spelling);
        return;
    }
    const Str *term = str_find_sorted(features->vocabulary.stems, features->vocabulary.count, stem);
    uint32_t column = term ? (uint32_t)(term - features->vocabulary.stems) : UINT32_MAX;
    const uint32_t *held =
        bsearch(&column, profile->columns, profile->term_count, sizeof column, compare_uint32);
    if (!held)
        return;
    float weight = profile->distinctive[held - profile->columns];
    word->column = column;
    word->share = (float)(profile->holders[held - profile->columns] / profile->total_weight);
    word->trouble = stop_word_lists(spelling) & TROUBLE_WORDS;
    word->role = isnan(weight) ? ROLE_BARRED : ROLE_CONTENT;
    word->worth = weight > 0 ? weight / profile->distinctive[profile->ranking[0]] : 0;
}

Status label_words_read(const Run *run, const CorpusProfile *corpus, const ClusterProfile *profile,
                        LabelWords *sample) {
    SCOPED(interner_free) Interner roots = {0};
    Str *stems;
    TRY(read_texts(corpus, profile, sample));
    TRY(mark_quotations(sample));
    TRY(lexicon_stems(run, &sample->arena, corpus->features->lexicon, &sample->spellings, &stems));
    TRY(ALLOC(&sample->arena, sample->words, sample->spellings.count));
    for (uint32_t id = 0; id < sample->spellings.count; id++) {
        Str spelling = interner_get(&sample->spellings, id);
        rate_word(corpus, profile, spelling, stems[id], &sample->words[id]);
        TRY(interner_add(&roots, stems[id].length ? stems[id] : spelling, &sample->words[id].root));
    }
    const Occurrence *occurrences = BUFFER_ITEMS(&sample->occurrences, Occurrence);
    for (size_t i = 0; i < BUFFER_COUNT(&sample->occurrences, Occurrence); i++)
        if (occurrences[i].joined)
            sample->words[occurrences[i].word].capitals += is_capitalised(occurrences[i].written) ? 2 : -1;
    return STATUS_OK;
}
