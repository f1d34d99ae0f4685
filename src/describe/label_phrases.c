/* Candidate labels: runs of up to four words from a sample of the cluster's texts. A phrase earns merit from
 * the distinctive terms that it holds and from how many people wrote it. A broad cluster has no phrase
 * that many wrote, so a list of words that cover it is a candidate too. */
#include "sample.h"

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
    uint32_t start, length; /* its first use, in utterances */
    uint32_t texts, quoting_texts, last_text;
    uint32_t last_use; /* one more than its place among the uses */
} Phrase;

typedef struct {
    uint32_t start, earlier;
} Use;

typedef struct {
    Sample sample;
    const Utterance *utterances;
    Interner keys; /* the roots of each phrase */
    Buffer phrases, uses;
} Wording;

static void wording_free(Wording *wording) {
    sample_free(&wording->sample);
    interner_free(&wording->keys);
    buffer_free(&wording->phrases);
    buffer_free(&wording->uses);
}

static const SampleWord *word_at(const Wording *wording, size_t place) {
    return &wording->sample.words[wording->utterances[place].word];
}

/* Uses are numbered from 1, and 0 ends a chain of them. */
static const Use *use_at(const Wording *wording, uint32_t number) {
    return number ? &BUFFER_ITEMS(&wording->uses, Use)[number - 1] : NULL;
}

static bool is_joined(const Wording *wording, size_t place) {
    return place < BUFFER_COUNT(&wording->sample.utterances, Utterance) && wording->utterances[place].joined;
}

static Str key_of(const Wording *wording, size_t start, size_t length, uint32_t roots[LABEL_WORDS]) {
    for (size_t i = 0; i < length; i++)
        roots[i] = word_at(wording, start + i)->root;
    return (Str){(const char *)roots, length * sizeof *roots};
}

static Status note_use(Wording *wording, uint32_t start, uint32_t length) {
    uint32_t roots[LABEL_WORDS], id, text = wording->utterances[start].text + 1;
    TRY(interner_add(&wording->keys, key_of(wording, start, length, roots), &id));
    if (id == BUFFER_COUNT(&wording->phrases, Phrase))
        buffer_append(&wording->phrases, &(Phrase){start, length}, sizeof(Phrase));
    TRY(buffer_status(&wording->phrases));
    Phrase *phrase = &BUFFER_ITEMS(&wording->phrases, Phrase)[id];
    buffer_append(&wording->uses, &(Use){start, phrase->last_use}, sizeof(Use));
    phrase->last_use = (uint32_t)BUFFER_COUNT(&wording->uses, Use);
    phrase->texts += phrase->last_text != text;
    phrase->quoting_texts += phrase->last_text != text && wording->utterances[start].quoted;
    phrase->last_text = text;
    return buffer_status(&wording->uses);
}

static Status count_phrases(Wording *wording) {
    size_t count = BUFFER_COUNT(&wording->sample.utterances, Utterance);
    for (uint32_t start = 0; start < count; start++) {
        Role first = word_at(wording, start)->role;
        bool can_start = first == ROLE_CONTENT || first == ROLE_OPENER || first == ROLE_NEGATION;
        float anchor = 0;
        for (uint32_t end = start; can_start && end < count && end < start + LABEL_WORDS; end++) {
            const SampleWord *word = word_at(wording, end);
            if (word->role == ROLE_BARRED || (end > start && !wording->utterances[end].joined))
                break;
            anchor = word->worth > anchor ? word->worth : anchor;
            if (anchor >= ANCHOR_WORTH && (word->role == ROLE_CONTENT || word->role == ROLE_PARTICLE))
                TRY(note_use(wording, start, end - start + 1));
        }
    }
    return STATUS_OK;
}

static double texts_with(const Wording *wording, size_t start, size_t length) {
    uint32_t roots[LABEL_WORDS];
    uint32_t id = interner_find(&wording->keys, key_of(wording, start, length, roots));
    return id == INTERNER_ABSENT ? 0 : BUFFER_ITEMS(&wording->phrases, Phrase)[id].texts;
}

static size_t list_terms(const Wording *wording, const Phrase *phrase, uint32_t *columns, size_t *places) {
    size_t count = 0;
    for (size_t place = phrase->start; place < phrase->start + phrase->length; place++) {
        const SampleWord *word = word_at(wording, place);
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
static double worth_of(const Wording *wording, const Phrase *phrase, const size_t *places, size_t count) {
    size_t best = 0;
    bool trouble = false;
    for (size_t i = 0; i < count; i++) {
        best = word_at(wording, places[i])->worth > word_at(wording, places[best])->worth ? i : best;
        trouble |= word_at(wording, places[i])->trouble;
    }
    double worth = 0;
    for (size_t i = 0; i < count; i++) {
        double own = word_at(wording, places[i])->worth;
        double alone = texts_with(wording, places[i], 1),
               implied = alone ? fmin(1, phrase->texts / alone) : 0;
        worth += i == best ? own : pow(own, WORTH_POWER) * (1 - IMPLIED * implied);
    }
    return trouble && count > 1 ? worth * TROUBLE : worth;
}

/* "on hold" and "top up" are phrases because "hold" and "top" seldom come without the small word. */
static bool is_bound(const Wording *wording, size_t word, size_t pair) {
    double alone = texts_with(wording, word, 1);
    return alone > 2 && texts_with(wording, pair, 2) >= BOUND * alone;
}

static double commonest_word(const Wording *wording, const Phrase *phrase) {
    double most = phrase->texts;
    for (size_t place = phrase->start; place < phrase->start + phrase->length; place++)
        most = fmax(most, texts_with(wording, place, 1));
    return most;
}

/* People end a clause with "check in", but not with "live in". */
static bool can_end_clause(const Wording *wording, const Phrase *phrase) {
    size_t endings = 0;
    for (const Use *use = use_at(wording, phrase->last_use); use; use = use_at(wording, use->earlier))
        endings += !is_joined(wording, use->start + phrase->length);
    return endings * ENDINGS_ONE_IN >= phrase->texts;
}

static double function_word_factor(const Wording *wording, size_t place, const Phrase *phrase) {
    bool first = place == phrase->start, last = place + 1 == phrase->start + phrase->length;
    switch (word_at(wording, place)->role) {
    case ROLE_CONTENT:
        return 1;
    case ROLE_NEGATION:
        return first ? NEGATION * sqrt(phrase->texts / commonest_word(wording, phrase)) : NEGATION;
    case ROLE_OPENER:
        return !last && is_bound(wording, place + 1, place) ? 1 : first ? 0 : FUNCTION_WORD;
    case ROLE_PARTICLE:
        if (is_bound(wording, place - 1, place - 1) && (!last || can_end_clause(wording, phrase)))
            return 1;
        return last ? 0 : FUNCTION_WORD;
    default:
        return FUNCTION_WORD;
    }
}

static double share_of(const Wording *wording, const Phrase *phrase) {
    return (phrase->texts - (1 - QUOTED) * phrase->quoting_texts) / (double)wording->sample.texts;
}

/* A phrase that few wrote still speaks for the rest if they have its terms in another order, or if it says
 * what is wrong with something that they name, as "lost bag" does. */
static bool is_narrow(const Wording *wording, const Phrase *phrase) {
    double least = 1, most = 0;
    size_t terms = 0;
    bool complains = false;
    for (size_t place = phrase->start; place < phrase->start + phrase->length; place++) {
        const SampleWord *word = word_at(wording, place);
        complains |= word->trouble || word->role == ROLE_NEGATION;
        if (word->role == ROLE_CONTENT) {
            terms++;
            least = fmin(least, word->share);
            most = fmax(most, word->share);
        }
    }
    bool reordered = terms > 1 && least >= COMMON_WORD;
    return share_of(wording, phrase) < NARROW && !(most >= LEADING_WORD && (complains || reordered));
}

static double lone_word_factor(Str word) {
    return text_is_unspaced(word) ? LONE_UNSPACED_WORD : LONE_WORD;
}

static double merit_of(const Wording *wording, const Phrase *phrase) {
    size_t texts = wording->sample.texts;
    if (phrase->length > 1 && phrase->texts < (texts < 4 ? 1U : texts < 60 ? 2U : 3U))
        return 0;
    if (is_narrow(wording, phrase))
        return 0;
    uint32_t columns[LABEL_WORDS];
    size_t places[LABEL_WORDS], terms = list_terms(wording, phrase, columns, places);
    double merit = worth_of(wording, phrase, places, terms) * pow(share_of(wording, phrase), SHARE_POWER);
    if (phrase->length == 1)
        return merit * lone_word_factor(wording->utterances[phrase->start].written);
    for (size_t place = phrase->start; place < phrase->start + phrase->length; place++)
        merit *= function_word_factor(wording, place, phrase);
    /* "very very", or a term beside a word too rare to be one. */
    if (terms < 2 &&
        word_at(wording, phrase->start)->role == word_at(wording, phrase->start + phrase->length - 1)->role)
        merit *= CUT_SHORT;
    if (phrase->texts == 1 && texts > 1)
        merit *= ONE_WRITER;
    return merit * pow(EXTRA_WORD, phrase->length - 2);
}

/* The root of the word that runs into the use, or on from it; UINT32_MAX if there is none that matters. */
static uint32_t neighbour(const Wording *wording, size_t start, size_t length, bool after) {
    size_t joint = after ? start + length : start;
    if (!is_joined(wording, joint))
        return UINT32_MAX;
    const SampleWord *word = word_at(wording, after ? joint : joint - 1);
    return word->role == ROLE_CONTENT || word->role == (after ? ROLE_PARTICLE : ROLE_NEGATION) ? word->root
                                                                                               : UINT32_MAX;
}

/* Whether nearly all its uses go on in the same way, as "tried to top" does with "up". */
static bool is_cut_short(const Wording *wording, const Phrase *phrase, bool after) {
    uint32_t leader = UINT32_MAX;
    size_t lead = 0, count = 0, agreeing = 0;
    for (const Use *use = use_at(wording, phrase->last_use); use;
         use = use_at(wording, use->earlier), count++) {
        uint32_t root = neighbour(wording, use->start, phrase->length, after);
        leader = lead ? leader : root;
        lead = root == leader ? lead + 1 : lead - 1;
    }
    for (const Use *use = use_at(wording, phrase->last_use); use; use = use_at(wording, use->earlier))
        agreeing += neighbour(wording, use->start, phrase->length, after) == leader;
    return leader != UINT32_MAX && (double)agreeing >= INSEPARABLE * (double)count;
}

static Str span_of(const Wording *wording, size_t start, size_t length) {
    Str first = wording->utterances[start].written, last = wording->utterances[start + length - 1].written;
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

static Status spell(const Wording *wording, const Phrase *phrase, Arena *arena, Str *text) {
    SCOPED(interner_free) Interner spans = {0};
    float *votes;
    size_t count = 0;
    for (const Use *use = use_at(wording, phrase->last_use); use; use = use_at(wording, use->earlier))
        count++;
    TRY(ALLOC(&spans.bytes, votes, count));
    uint32_t best = 0, id;
    for (const Use *use = use_at(wording, phrase->last_use); use; use = use_at(wording, use->earlier)) {
        size_t start = use->start;
        Str span = span_of(wording, start, phrase->length);
        TRY(interner_add(&spans, span, &id));
        votes[id] += spelling_vote(span, !wording->utterances[start].joined);
        best = votes[id] > votes[best] ? id : best;
    }
    Str span = interner_get(&spans, best);
    char *copy;
    TRY(COPY(arena, copy, span.data, span.length));
    if (word_at(wording, phrase->start)->capitals <= 0 && is_capitalised(span) &&
        !has_marks((Str){span.data + 1, span.length - 1}))
        copy[0] |= 0x20;
    *text = (Str){copy, span.length};
    return STATUS_OK;
}

/* The word that does most for the texts not yet covered, or NULL. */
static const Phrase *next_listed(const Wording *wording, const bool *covered) {
    const Phrase *phrases = BUFFER_ITEMS(&wording->phrases, Phrase), *best = NULL;
    double best_gain = 0;
    for (size_t i = 0; i < BUFFER_COUNT(&wording->phrases, Phrase); i++) {
        if (phrases[i].length > 1)
            continue;
        double gain = 0;
        uint32_t last_text = UINT32_MAX;
        for (const Use *use = use_at(wording, phrases[i].last_use); use;
             use = use_at(wording, use->earlier)) {
            const Utterance *utterance = &wording->utterances[use->start];
            if (utterance->text != last_text && !covered[utterance->text])
                gain += (utterance->quoted ? QUOTED : 1) * word_at(wording, phrases[i].start)->worth;
            last_text = utterance->text;
        }
        best = gain > best_gain ? &phrases[i] : best;
        best_gain = fmax(gain, best_gain);
    }
    return best;
}

/* Returns how many texts were not covered before. */
static size_t cover(const Wording *wording, const Phrase *phrase, bool *covered) {
    size_t fresh = 0;
    for (const Use *use = use_at(wording, phrase->last_use); use; use = use_at(wording, use->earlier)) {
        uint32_t text = wording->utterances[use->start].text;
        fresh += !covered[text];
        covered[text] = true;
    }
    return fresh;
}

/* "game, team, season": it has the merit of one word that all their texts hold. */
static Status propose_list(Wording *wording, Portrait *portrait) {
    SCOPED(buffer_free) Buffer text = {0};
    LabelCandidate list = {0};
    bool *covered;
    double share = 0;
    TRY(ALLOC(&wording->sample.arena, covered, wording->sample.texts));
    const Phrase *next;
    while (list.column_count < LISTED_TERMS && share < COVERED && (next = next_listed(wording, covered))) {
        double added = (double)cover(wording, next, covered) / (double)wording->sample.texts;
        if (added < LEAST_ADDED)
            break;
        Str spelt;
        TRY(spell(wording, next, &wording->sample.arena, &spelt));
        buffer_append_str(&text, text.length ? STR(", ") : STR(""));
        buffer_append_str(&text, spelt);
        list.columns[list.column_count++] = word_at(wording, next->start)->column;
        share += added;
    }
    if (list.column_count < 2)
        return STATUS_OK;
    TRY(buffer_status(&text));
    TRY(str_copy(&portrait->arena, buffer_str(&text), &list.text));
    list.merit = lone_word_factor(list.text) * pow(share, SHARE_POWER);
    size_t place = portrait->candidate_count++;
    for (; place && portrait->candidates[place - 1].merit < list.merit; place--)
        portrait->candidates[place] = portrait->candidates[place - 1];
    portrait->candidates[place] = list;
    return STATUS_OK;
}

Status wording_propose(const Run *run, const Describing *describing, Portrait *portrait) {
    SCOPED(wording_free) Wording wording = {0};
    TRY(sample_read(run, describing, portrait, &wording.sample));
    wording.utterances = BUFFER_ITEMS(&wording.sample.utterances, Utterance);
    TRY(count_phrases(&wording));

    const Phrase *phrases = BUFFER_ITEMS(&wording.phrases, Phrase);
    size_t count = BUFFER_COUNT(&wording.phrases, Phrase);
    float *merits;
    uint32_t *order;
    TRY(ALLOC(&wording.sample.arena, merits, count));
    TRY(ALLOC(&wording.sample.arena, order, count));
    for (size_t i = 0; i < count; i++)
        merits[i] = (float)merit_of(&wording, &phrases[i]);
    TRY(sort_descending(merits, count, order));
    for (size_t rank = 0; rank < count; rank++) {
        const Phrase *phrase = &phrases[order[rank]];
        if (rank >= SHORTLIST)
            merits[order[rank]] = 0;
        else if (is_cut_short(&wording, phrase, false) || is_cut_short(&wording, phrase, true))
            merits[order[rank]] *= (float)CUT_SHORT;
    }
    TRY(sort_descending(merits, count, order));
    for (size_t rank = 0; rank < min_size(count, LABEL_CANDIDATES - 1) && merits[order[rank]] > 0; rank++) {
        LabelCandidate *candidate = &portrait->candidates[portrait->candidate_count++];
        size_t places[LABEL_WORDS];
        candidate->merit = merits[order[rank]];
        candidate->column_count = list_terms(&wording, &phrases[order[rank]], candidate->columns, places);
        TRY(spell(&wording, &phrases[order[rank]], &portrait->arena, &candidate->text));
    }
    return propose_list(&wording, portrait);
}
