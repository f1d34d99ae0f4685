#include "label_words.h"

#include "kindred/base/numbers.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* The clusters share the first of these, within the other two. */
enum { TEXTS_IN_ALL = 12000, FEWEST_TEXTS = 60, MOST_TEXTS = 1500 };

/* Only the start of a long text is read, so that the work is bounded. */
enum { TEXT_BYTES = 700 };

/* So many words in a row that two texts share are a quotation or a signature. */
enum { PASSAGE_WORDS = 8 };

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

static Status read_text(Tokenizer *tokenizer, Str text, uint32_t number, LabelWords *sample) {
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
        bool joined = previous && runs_on(previous, token),
             counted = previous && previous->kind == TOKEN_NUMBER;
        if (token->kind == TOKEN_NUMBER && previous && is_word(previous) &&
            token->written.data == end_of(previous) + 1) {
            Occurrence *earlier = BUFFER_ITEMS(&sample->occurrences, Occurrence);
            earlier[BUFFER_COUNT(&sample->occurrences, Occurrence) - 1].numbered = true;
        }
        previous = token;
        if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_HANDLE)
            continue;
        Occurrence *occurrence = buffer_extend(&sample->occurrences, sizeof *occurrence);
        if (!occurrence)
            return buffer_status(&sample->occurrences);
        *occurrence = (Occurrence){{kept.data + (token->written.data - source.data), token->written.length},
                                   .text = number,
                                   .joined = joined,
                                   .counted = counted};
        TRY(interner_add(&sample->spellings, token_text(tokenizer, token), &occurrence->word));
    }
    return STATUS_OK;
}

/* Long texts say more each, so fewer are read, and cost no more than full tweets. */
static size_t texts_wanted(const CorpusProfile *corpus, const ClusterProfile *profile) {
    enum { MEASURED = 32, TWEET_BYTES = 280 };
    size_t measured = min_size(profile->size, MEASURED), bytes = 0;
    for (size_t place = 0; place < measured; place++)
        bytes += min_size(row_text(corpus, profile->rows[place]).length, TEXT_BYTES);
    size_t wanted = min_size(MOST_TEXTS, TEXTS_IN_ALL / corpus->input->k);
    size_t usual_bytes = bytes / max_size(measured, 1);
    return max_size(FEWEST_TEXTS, wanted * TWEET_BYTES / max_size(TWEET_BYTES, usual_bytes));
}

static Status read_texts(const CorpusProfile *corpus, const ClusterProfile *profile, LabelWords *sample) {
    SCOPED(tokenizer_free) Tokenizer tokenizer = {.social = true};
    size_t wanted = texts_wanted(corpus, profile);
    TRY(ALLOC(&sample->arena, sample->delegates, wanted));
    sample->texts = delegates_choose(profile, wanted, sample->delegates);
    for (uint32_t number = 0; number < sample->texts; number++) {
        Str text = row_text(corpus, sample->delegates[number].row);
        if (text.length)
            TRY(read_text(&tokenizer, text, number, sample));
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

/* Only English is known well enough to keep its pronouns and conjunctions out of labels. */
static Role function_role(Str word, Language language) {
    if (is_among(word, CHOICES("no", "not", "never", "can't", "didn't", "doesn't", "won't", "isn't", "hasn't",
                               "haven't", "without", "cannot", "cant", "don't", "wasn't", "pas", "sin", "sem",
                               "sans", "ohne", "kein", "keine", "nicht", "non", "não", "tidak", "не", "без")))
        return ROLE_NEGATION;
    if (language != LANGUAGE_english || !(stop_word_lists(word) & LANGUAGE_BIT(LANGUAGE_english)))
        return stop_word_lists(word) & SOCIAL_FILLER ? ROLE_CLAUSAL : ROLE_LINK;
    if (str_equal(word, STR("on")))
        return ROLE_OPENER;
    if (is_among(word, CHOICES("up", "in", "out", "off", "down")))
        return ROLE_PARTICLE;
    if (is_among(word, CHOICES("to", "is", "are", "was")))
        return ROLE_VERBAL;
    if (is_among(word, CHOICES("a", "an", "the", "my", "your", "our")))
        return ROLE_ARTICLE;
    return is_among(word, CHOICES("of", "for", "at", "with", "from", "by", "about", "and", "into"))
               ? ROLE_LINK
               : ROLE_CLAUSAL;
}

static void assign_role(const CorpusProfile *corpus, Str spelling, Str stem, LabelWord *word,
                        const LabelRoot *root) {
    const Lexicon *lexicon = corpus->features->lexicon;
    bool stray = text_is_unspaced(spelling) && text_characters(spelling) == 1;
    LanguageSet lists = stop_word_lists(spelling);
    word->trouble = lists & TROUBLE_WORDS;
    word->vague = lists & VAGUE_WORDS;
    if (stray || lexicon_is_function_word(lexicon, spelling) || (!stem.length && lists))
        word->role = function_role(spelling, lexicon->language);
    else if (!stem.length || root->column == INTERNER_ABSENT || corpus->display_weight[root->column] == 0)
        word->role = ROLE_BARRED;
}

static void count_roots(LabelWords *sample) {
    const Occurrence *occurrences = BUFFER_ITEMS(&sample->occurrences, Occurrence);
    for (size_t i = 0; i < BUFFER_COUNT(&sample->occurrences, Occurrence); i++) {
        const Occurrence *use = &occurrences[i];
        LabelRoot *root = &sample->roots[sample->words[use->word].root];
        /* The start of a sentence explains one capital. */
        bool inner = use->joined || (use->written.length > 1 && is_capital(use->written.data[1]));
        root->uses++;
        root->tags += use->written.data[0] == '#';
        root->inner += inner;
        root->capital += inner && is_capital(use->written.data[0]);
        if (root->last_text == use->text + 1)
            continue;
        root->last_text = use->text + 1;
        root->texts++;
        root->share += sample->delegates[use->text].share;
    }
}

/* As terms are ranked, but by the shares that count for a label. */
static void rate_roots(const CorpusProfile *corpus, const ClusterProfile *profile, LabelRoot *roots,
                       size_t count) {
    float best = FLT_MIN;
    for (LabelRoot *root = roots; root < roots + count; root++) {
        const uint32_t *held =
            bsearch(&root->column, profile->columns, profile->term_count, sizeof *held, compare_uint32);
        if (!held)
            continue;
        size_t place = (size_t)(held - profile->columns);
        /* An original speaks for its near-copies, but not with the words that they lack. Copies that count
         * for less are under half of the cluster. */
        root->share = fminf(root->share, 2 * profile->counts[place] / (float)profile->size);
        root->worth =
            corpus->display_weight[*held] * term_distinctiveness(corpus, profile, place, root->share);
        root->share_outside = (float)term_share_outside(corpus, profile, place);
        best = fmaxf(best, root->worth);
    }
    for (LabelRoot *root = roots; root < roots + count; root++)
        root->worth = fmaxf(0, root->worth) / best;
}

Status label_words_read(const Run *run, const CorpusProfile *corpus, const ClusterProfile *profile,
                        LabelWords *sample) {
    SCOPED(interner_free) Interner roots = {0};
    Str *stems;
    uint32_t *columns;
    TRY(read_texts(corpus, profile, sample));
    TRY(mark_quotations(sample));
    TRY(lexicon_stems(run, &sample->arena, corpus->features->lexicon, &sample->spellings, &stems));
    TRY(ALLOC(&sample->arena, sample->words, sample->spellings.count));
    TRY(ALLOC(&sample->arena, sample->roots, sample->spellings.count));
    for (uint32_t id = 0; id < sample->spellings.count; id++)
        TRY(interner_add(&roots, stems[id].length ? stems[id] : interner_get(&sample->spellings, id),
                         &sample->words[id].root));
    TRY(ALLOC(&sample->arena, columns, roots.count));
    interner_find_many(&corpus->stems, interner_strings(&roots), roots.count, columns);
    for (uint32_t id = 0; id < sample->spellings.count; id++) {
        LabelWord *word = &sample->words[id];
        sample->roots[word->root].column = columns[word->root];
        assign_role(corpus, interner_get(&sample->spellings, id), stems[id], word,
                    &sample->roots[word->root]);
    }
    count_roots(sample);
    rate_roots(corpus, profile, sample->roots, roots.count);
    return STATUS_OK;
}
