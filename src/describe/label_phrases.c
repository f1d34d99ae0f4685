/* Candidate labels: runs of up to four words from a sample of the cluster's texts. A phrase earns merit from
 * the distinctive terms that it holds and from how many people wrote it. A broad cluster has no phrase
 * that many wrote, so a list of words that cover it is a candidate too. */
#include "label_words.h"

#include "kindred/base/numbers.h"

#include <math.h>

/* A phrase needs one term at least this distinctive, as a share of the best. */
static const float ANCHOR_WORTH = 0.12F;

/* Merit is the terms' worth times a power of the share of texts. */
static const double WORTH_POWER = 0.58, IMPLIED = 0.6, SHARE_POWER = 0.3;

/* Shares of the texts that hold a phrase, or a word. */
static const double NARROW = 0.08, COMMON_WORD = 0.2, LEADING_WORD = 0.4;

/* The share of the texts that a word must add to a list. */
static const double LEAST_ADDED = 0.03;

/* What a use inside a signature or a quotation counts for. */
static const double QUOTED = 0.1;

/* Factors on merit. */
static const double LONE_WORD = 0.42, LONE_UNSPACED_WORD = 0.7, EXTRA_WORD = 0.92, FUNCTION_WORD = 0.92;
static const double NEGATION = 1.3, TROUBLE = 1.45, CUT_SHORT = 0.6, ONE_WRITER = 0.5;

/* A word is bound to a neighbour that it has in this share of its uses. */
static const double BOUND = 0.45, INSEPARABLE = 0.8;

enum { SHORTLIST = 3 * LABEL_CANDIDATES, ENDINGS_ONE_IN = 10 };

typedef struct {
    uint32_t start, length; /* its first use, in occurrences */
    uint32_t texts, quoting_texts, last_text;
    uint32_t last_use; /* one more than its place among the uses */
} Phrase;

typedef struct {
    uint32_t start, earlier;
} Use;

typedef struct {
    LabelWords sample;
    const Occurrence *occurrences;
    Interner keys; /* the roots of each phrase */
    Buffer phrases, uses;
} PhraseTable;

static void phrase_table_free(PhraseTable *table) {
    label_words_free(&table->sample);
    interner_free(&table->keys);
    buffer_free(&table->phrases);
    buffer_free(&table->uses);
}

static const LabelWord *word_at(const PhraseTable *table, size_t place) {
    return &table->sample.words[table->occurrences[place].word];
}

/* Uses are numbered from 1, and 0 ends a chain of them. */
static const Use *use_at(const PhraseTable *table, uint32_t number) {
    return number ? &BUFFER_ITEMS(&table->uses, Use)[number - 1] : NULL;
}

static bool is_joined(const PhraseTable *table, size_t place) {
    return place < BUFFER_COUNT(&table->sample.occurrences, Occurrence) && table->occurrences[place].joined;
}

static Str key_of(const PhraseTable *table, size_t start, size_t length, uint32_t roots[LABEL_WORDS]) {
    for (size_t i = 0; i < length; i++)
        roots[i] = word_at(table, start + i)->root;
    return (Str){(const char *)roots, length * sizeof *roots};
}

static Status note_use(PhraseTable *table, uint32_t start, uint32_t length) {
    uint32_t roots[LABEL_WORDS], id, text = table->occurrences[start].text + 1;
    TRY(interner_add(&table->keys, key_of(table, start, length, roots), &id));
    if (id == BUFFER_COUNT(&table->phrases, Phrase))
        buffer_append(&table->phrases, &(Phrase){start, length}, sizeof(Phrase));
    TRY(buffer_status(&table->phrases));
    Phrase *phrase = &BUFFER_ITEMS(&table->phrases, Phrase)[id];
    buffer_append(&table->uses, &(Use){start, phrase->last_use}, sizeof(Use));
    phrase->last_use = (uint32_t)BUFFER_COUNT(&table->uses, Use);
    phrase->texts += phrase->last_text != text;
    phrase->quoting_texts += phrase->last_text != text && table->occurrences[start].quoted;
    phrase->last_text = text;
    return buffer_status(&table->uses);
}

static Status count_phrases(PhraseTable *table) {
    size_t count = BUFFER_COUNT(&table->sample.occurrences, Occurrence);
    for (uint32_t start = 0; start < count; start++) {
        Role first = word_at(table, start)->role;
        bool can_start = first == ROLE_CONTENT || first == ROLE_OPENER || first == ROLE_NEGATION;
        float anchor = 0;
        for (uint32_t end = start; can_start && end < count && end < start + LABEL_WORDS; end++) {
            const LabelWord *word = word_at(table, end);
            if (word->role == ROLE_BARRED || (end > start && !table->occurrences[end].joined))
                break;
            anchor = word->worth > anchor ? word->worth : anchor;
            if (anchor >= ANCHOR_WORTH && (word->role == ROLE_CONTENT || word->role == ROLE_PARTICLE))
                TRY(note_use(table, start, end - start + 1));
        }
    }
    return STATUS_OK;
}

static double texts_with(const PhraseTable *table, size_t start, size_t length) {
    uint32_t roots[LABEL_WORDS];
    uint32_t id = interner_find(&table->keys, key_of(table, start, length, roots));
    return id == INTERNER_ABSENT ? 0 : BUFFER_ITEMS(&table->phrases, Phrase)[id].texts;
}

static size_t list_terms(const PhraseTable *table, const Phrase *phrase, uint32_t *columns, size_t *places) {
    size_t count = 0;
    for (size_t place = phrase->start; place < phrase->start + phrase->length; place++) {
        const LabelWord *word = word_at(table, place);
        bool fresh = word->column != UINT32_MAX;
        for (size_t i = 0; i < count; i++)
            fresh &= columns[i] != word->column;
        if (fresh) {
            places[count] = place;
            columns[count++] = word->column;
        }
    }
    return count;
}

/* The best term counts in full. The others add less, and least when they seldom come without it. */
static double worth_of(const PhraseTable *table, const Phrase *phrase, const size_t *places, size_t count) {
    size_t best = 0;
    bool trouble = false;
    for (size_t i = 0; i < count; i++) {
        best = word_at(table, places[i])->worth > word_at(table, places[best])->worth ? i : best;
        trouble |= word_at(table, places[i])->trouble;
    }
    double worth = 0;
    for (size_t i = 0; i < count; i++) {
        double own = word_at(table, places[i])->worth;
        double alone = texts_with(table, places[i], 1), implied = alone ? fmin(1, phrase->texts / alone) : 0;
        worth += i == best ? own : pow(own, WORTH_POWER) * (1 - IMPLIED * implied);
    }
    return trouble && count > 1 ? worth * TROUBLE : worth;
}

/* "on hold" and "top up" are phrases because "hold" and "top" seldom come without the small word. */
static bool is_bound(const PhraseTable *table, size_t word, size_t pair) {
    double alone = texts_with(table, word, 1);
    return alone > 2 && texts_with(table, pair, 2) >= BOUND * alone;
}

static double commonest_word(const PhraseTable *table, const Phrase *phrase) {
    double most = phrase->texts;
    for (size_t place = phrase->start; place < phrase->start + phrase->length; place++)
        most = fmax(most, texts_with(table, place, 1));
    return most;
}

/* People end a clause with "check in", but not with "live in". */
static bool can_end_clause(const PhraseTable *table, const Phrase *phrase) {
    size_t endings = 0;
    for (const Use *use = use_at(table, phrase->last_use); use; use = use_at(table, use->earlier))
        endings += !is_joined(table, use->start + phrase->length);
    return endings * ENDINGS_ONE_IN >= phrase->texts;
}

static double function_word_factor(const PhraseTable *table, size_t place, const Phrase *phrase) {
    bool first = place == phrase->start, last = place + 1 == phrase->start + phrase->length;
    switch (word_at(table, place)->role) {
    case ROLE_CONTENT:
        return 1;
    case ROLE_NEGATION:
        return first ? NEGATION * sqrt(phrase->texts / commonest_word(table, phrase)) : NEGATION;
    case ROLE_OPENER:
        return !last && is_bound(table, place + 1, place) ? 1 : first ? 0 : FUNCTION_WORD;
    case ROLE_PARTICLE:
        if (is_bound(table, place - 1, place - 1) && (!last || can_end_clause(table, phrase)))
            return 1;
        return last ? 0 : FUNCTION_WORD;
    default:
        return FUNCTION_WORD;
    }
}

static double share_of(const PhraseTable *table, const Phrase *phrase) {
    return (phrase->texts - (1 - QUOTED) * phrase->quoting_texts) / (double)table->sample.texts;
}

/* A phrase that few wrote still speaks for the rest if they have its terms in another order, or if it says
 * what is wrong with something that they name, as "lost bag" does. */
static bool is_narrow(const PhraseTable *table, const Phrase *phrase) {
    double least = 1, most = 0;
    size_t terms = 0;
    bool complains = false;
    for (size_t place = phrase->start; place < phrase->start + phrase->length; place++) {
        const LabelWord *word = word_at(table, place);
        complains |= word->trouble || word->role == ROLE_NEGATION;
        if (word->role == ROLE_CONTENT) {
            terms++;
            least = fmin(least, word->share);
            most = fmax(most, word->share);
        }
    }
    bool reordered = terms > 1 && least >= COMMON_WORD;
    return share_of(table, phrase) < NARROW && !(most >= LEADING_WORD && (complains || reordered));
}

static double lone_word_factor(Str word) {
    return text_is_unspaced(word) ? LONE_UNSPACED_WORD : LONE_WORD;
}

static double merit_of(const PhraseTable *table, const Phrase *phrase) {
    size_t texts = table->sample.texts;
    if (phrase->length > 1 && phrase->texts < (texts < 4 ? 1U : texts < 60 ? 2U : 3U))
        return 0;
    if (is_narrow(table, phrase))
        return 0;
    uint32_t columns[LABEL_WORDS];
    size_t places[LABEL_WORDS], terms = list_terms(table, phrase, columns, places);
    double merit = worth_of(table, phrase, places, terms) * pow(share_of(table, phrase), SHARE_POWER);
    if (phrase->length == 1)
        return merit * lone_word_factor(table->occurrences[phrase->start].written);
    for (size_t place = phrase->start; place < phrase->start + phrase->length; place++)
        merit *= function_word_factor(table, place, phrase);
    /* "very very", or a term beside a word too rare to be one. */
    if (terms < 2 &&
        word_at(table, phrase->start)->role == word_at(table, phrase->start + phrase->length - 1)->role)
        merit *= CUT_SHORT;
    if (phrase->texts == 1 && texts > 1)
        merit *= ONE_WRITER;
    return merit * pow(EXTRA_WORD, phrase->length - 2);
}

/* The root of the word that runs into the use, or on from it; UINT32_MAX if there is none that matters. */
static uint32_t neighbour(const PhraseTable *table, size_t start, size_t length, bool after) {
    size_t joint = after ? start + length : start;
    if (!is_joined(table, joint))
        return UINT32_MAX;
    const LabelWord *word = word_at(table, after ? joint : joint - 1);
    return word->role == ROLE_CONTENT || word->role == (after ? ROLE_PARTICLE : ROLE_NEGATION) ? word->root
                                                                                               : UINT32_MAX;
}

/* Whether nearly all its uses go on in the same way, as "tried to top" does with "up". */
static bool is_cut_short(const PhraseTable *table, const Phrase *phrase, bool after) {
    uint32_t leader = UINT32_MAX;
    size_t lead = 0, count = 0, agreeing = 0;
    for (const Use *use = use_at(table, phrase->last_use); use; use = use_at(table, use->earlier), count++) {
        uint32_t root = neighbour(table, use->start, phrase->length, after);
        leader = lead ? leader : root;
        lead = root == leader ? lead + 1 : lead - 1;
    }
    for (const Use *use = use_at(table, phrase->last_use); use; use = use_at(table, use->earlier))
        agreeing += neighbour(table, use->start, phrase->length, after) == leader;
    return leader != UINT32_MAX && (double)agreeing >= INSEPARABLE * (double)count;
}

static Str span_of(const PhraseTable *table, size_t start, size_t length) {
    Str first = table->occurrences[start].written, last = table->occurrences[start + length - 1].written;
    return (Str){first.data, (size_t)(last.data + last.length - first.data)};
}

static bool has_marks(Str span) {
    bool marked = false;
    for (size_t at = 0; at < span.length; at++)
        marked |= (span.data[at] >= 'A' && span.data[at] <= 'Z') || span.data[at] == '#';
    return marked;
}

/* Capitals count only where nothing else explains them, so that names keep theirs and shouts do not. */
static float spelling_vote(Str span, bool starts_sentence) {
    return !has_marks(span) ? 3 : starts_sentence ? 0.3F : 1;
}

static Status spell(const PhraseTable *table, const Phrase *phrase, Arena *arena, Str *text) {
    SCOPED(interner_free) Interner spans = {0};
    float *votes;
    size_t count = 0;
    for (const Use *use = use_at(table, phrase->last_use); use; use = use_at(table, use->earlier))
        count++;
    TRY(ALLOC(&spans.bytes, votes, count));
    uint32_t best = 0, id;
    for (const Use *use = use_at(table, phrase->last_use); use; use = use_at(table, use->earlier)) {
        size_t start = use->start;
        Str span = span_of(table, start, phrase->length);
        TRY(interner_add(&spans, span, &id));
        votes[id] += spelling_vote(span, !table->occurrences[start].joined);
        best = votes[id] > votes[best] ? id : best;
    }
    Str span = interner_get(&spans, best);
    char *copy;
    TRY(COPY(arena, copy, span.data, span.length));
    if (word_at(table, phrase->start)->capitals <= 0 && is_capitalised(span) &&
        !has_marks((Str){span.data + 1, span.length - 1}))
        copy[0] |= 0x20;
    *text = (Str){copy, span.length};
    return STATUS_OK;
}

/* The word that does most for the texts not yet covered, or NULL. */
static const Phrase *next_listed(const PhraseTable *table, const bool *covered) {
    const Phrase *phrases = BUFFER_ITEMS(&table->phrases, Phrase), *best = NULL;
    double best_gain = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&table->phrases, Phrase); i++) {
        if (phrases[i].length > 1)
            continue;
        double gain = 0;
        uint32_t last_text = UINT32_MAX;
        for (const Use *use = use_at(table, phrases[i].last_use); use; use = use_at(table, use->earlier)) {
            const Occurrence *occurrence = &table->occurrences[use->start];
            if (occurrence->text != last_text && !covered[occurrence->text])
                gain += (occurrence->quoted ? QUOTED : 1) * word_at(table, phrases[i].start)->worth;
            last_text = occurrence->text;
        }
        best = gain > best_gain ? &phrases[i] : best;
        best_gain = fmax(gain, best_gain);
    }
    return best;
}

/* Returns how many texts were not covered before. */
static size_t cover(const PhraseTable *table, const Phrase *phrase, bool *covered) {
    size_t fresh = 0;
    for (const Use *use = use_at(table, phrase->last_use); use; use = use_at(table, use->earlier)) {
        uint32_t text = table->occurrences[use->start].text;
        fresh += !covered[text];
        covered[text] = true;
    }
    return fresh;
}

/* "game, team, season": it has the merit of one word that all their texts hold. */
static Status propose_list(PhraseTable *table, ClusterProfile *profile) {
    SCOPED(buffer_free) Buffer text = {0};
    LabelCandidate list = {0};
    bool *covered;
    double share = 0;
    TRY(ALLOC(&table->sample.arena, covered, table->sample.texts));
    const Phrase *next;
    while (list.column_count < LISTED_TERMS && share < COVERED && (next = next_listed(table, covered))) {
        double added = (double)cover(table, next, covered) / (double)table->sample.texts;
        if (added < LEAST_ADDED)
            break;
        Str spelt;
        TRY(spell(table, next, &table->sample.arena, &spelt));
        buffer_append_str(&text, text.length ? STR(", ") : STR(""));
        buffer_append_str(&text, spelt);
        list.columns[list.column_count++] = word_at(table, next->start)->column;
        share += added;
    }
    if (list.column_count < 2)
        return STATUS_OK;
    TRY(buffer_status(&text));
    TRY(str_copy(&profile->arena, buffer_str(&text), &list.text));
    list.merit = lone_word_factor(list.text) * pow(share, SHARE_POWER);
    size_t place = profile->candidate_count++;
    for (; place && profile->candidates[place - 1].merit < list.merit; place--)
        profile->candidates[place] = profile->candidates[place - 1];
    profile->candidates[place] = list;
    return STATUS_OK;
}

Status phrase_labels_propose(const Run *run, const CorpusProfile *corpus, ClusterProfile *profile) {
    SCOPED(phrase_table_free) PhraseTable table = {0};
    TRY(label_words_read(run, corpus, profile, &table.sample));
    table.occurrences = BUFFER_ITEMS(&table.sample.occurrences, Occurrence);
    TRY(count_phrases(&table));

    const Phrase *phrases = BUFFER_ITEMS(&table.phrases, Phrase);
    size_t count = BUFFER_COUNT(&table.phrases, Phrase);
    float *merits;
    uint32_t *order;
    TRY(ALLOC(&table.sample.arena, merits, count));
    TRY(ALLOC(&table.sample.arena, order, count));
    for (size_t i = 0; i < count; i++)
        merits[i] = (float)merit_of(&table, &phrases[i]);
    TRY(sort_descending(merits, count, order));
    for (size_t rank = 0; rank < count; rank++) {
        const Phrase *phrase = &phrases[order[rank]];
        if (rank >= SHORTLIST)
            merits[order[rank]] = 0;
        else if (is_cut_short(&table, phrase, false) || is_cut_short(&table, phrase, true))
            merits[order[rank]] *= (float)CUT_SHORT;
    }
    TRY(sort_descending(merits, count, order));
    for (size_t rank = 0; rank < min_size(count, LABEL_CANDIDATES - 1) && merits[order[rank]] > 0; rank++) {
        LabelCandidate *candidate = &profile->candidates[profile->candidate_count++];
        size_t places[LABEL_WORDS];
        candidate->merit = merits[order[rank]];
        candidate->column_count = list_terms(&table, &phrases[order[rank]], candidate->columns, places);
        TRY(spell(&table, &phrases[order[rank]], &profile->arena, &candidate->text));
    }
    return propose_list(&table, profile);
}
