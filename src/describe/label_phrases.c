/* Candidate labels: runs of up to five words from a sample of the cluster's texts. Their merit here is how
 * well they read, and how little they claim that few members say. A phrase reads well if many wrote it, and
 * began and ended it where it begins and ends. */
#include "label_words.h"

#include "kindred/base/numbers.h"

#include <math.h>
#include <strings.h>

/* A phrase needs one word at least this distinctive, as a share of the best. */
static const float ANCHOR_WORTH = 0.03F;

/* Running. More make a sentence, in any language. */
enum { MOST_SMALL_WORDS = 2 };

/* One writer is enough for a phrase only if the text stands for this share of the cluster. */
static const float LONE_WRITER_SHARE = 0.15F;

/* What a use inside a signature or a quotation counts for. */
static const float QUOTED = 0.1F;

/* A word is bound to a neighbour that it has in this share of its uses. */
static const double BOUND = 0.45, INSEPARABLE = 0.65;

/* Words in a smaller share of the cluster have too few uses to show it. */
static const float IDIOM_SHARE = 0.15F;

/* "seats" names a theme better than "seat". */
static const float PLURAL_VOTES = 4;

/* A word with a capital in this share of its uses inside sentences is a name. */
static const double NAME_CAPITALS = 0.7;

/* A name that this share of the other clusters have, such as a ticker, is the subject of them all. */
static const float BRAND_SHARE = 0.6F;

/* Merit for each factor of e in the share of members who wrote the phrase, in how whole it is, and in how
 * distinctive. The last counts for more in deciding which phrases are candidates at all. */
static const double WRITTEN = 0.013, WHOLE = 0.045, DISTINCTIVE = 0.005, PROMISING = 0.018;

/* Merit lost for the square of such factors in the share who wrote its rarest word, and in how far a name
 * falls short of most members. */
static const double RARE_WORD = 0.0055, RARE_NAME = 0.16, NAME_SHARE = 0.5;

/* Merit lost for each factor by which its commonest word falls short of this share. */
static const double NARROW = 0.16, BROAD_SHARE = 0.15;

/* Added to merit. */
static const double SMALL_WORD = -0.012, VERBAL_WORD = -0.09, FEW_WRITERS = -0.14, TROUBLE = 0.03;
static const double CUT_SHORT = -0.2, VAGUE_END = -0.32, VAGUE_INSIDE = -0.14;

/* The same for a lone word: always, for each factor of e in how whole it is, and if only others use it. */
static const double LONE_WORD = -0.015, LONE_WHOLE = 0.023, GENERIC = -0.13;

/* The same for a whole label of one word that few members have, and for one of a short phrase. */
static const double BARE_WORD = -0.35, SHORT_PHRASE = -0.015;

/* Merit that a whole label loses for each factor by which its rarest word falls short of this share. */
static const double NARROW_ALONE = 0.05, WIDE_SHARE = 0.2;

/* Where terms stand in for phrases, each has this much less merit than the one before. */
static const double RANK_COST = 0.01;
enum { CONSIDERED_TERMS = 12 };

enum { ENDINGS_ONE_IN = 10 };

typedef struct {
    uint32_t start, length; /* its first use, in occurrences */
    uint32_t texts, last_text;
    uint32_t writers;  /* the texts that do not quote it */
    uint32_t last_use; /* one more than its place among the uses */
    float share;
} Phrase;

typedef struct {
    uint32_t start, earlier;
} Use;

typedef struct {
    Str parts[LABEL_PARTS];
    size_t count;
} FormerLabel;

typedef struct {
    LabelWords sample;
    const Occurrence *occurrences;
    Language language;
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

static const LabelRoot *root_at(const PhraseTable *table, size_t place) {
    return &table->sample.roots[word_at(table, place)->root];
}

/* Uses are numbered from 1, and 0 ends a chain of them. */
static const Use *use_at(const PhraseTable *table, uint32_t number) {
    return number ? &BUFFER_ITEMS(&table->uses, Use)[number - 1] : NULL;
}

#define EACH_USE(use, table, phrase)                                                                         \
    for (const Use *use = use_at(table, (phrase)->last_use); use; use = use_at(table, use->earlier))

static Str key_of(const PhraseTable *table, size_t start, size_t length, uint32_t roots[LABEL_WORDS]) {
    for (size_t i = 0; i < length; i++)
        roots[i] = word_at(table, start + i)->root;
    return (Str){(const char *)roots, length * sizeof *roots};
}

static Status note_use(PhraseTable *table, uint32_t start, uint32_t length) {
    const Occurrence *first = &table->occurrences[start];
    uint32_t roots[LABEL_WORDS], id;
    TRY(interner_add(&table->keys, key_of(table, start, length, roots), &id));
    if (id == BUFFER_COUNT(&table->phrases, Phrase))
        buffer_append(&table->phrases, &(Phrase){start, length}, sizeof(Phrase));
    TRY(buffer_status(&table->phrases));
    Phrase *phrase = &BUFFER_ITEMS(&table->phrases, Phrase)[id];
    buffer_append(&table->uses, &(Use){start, phrase->last_use}, sizeof(Use));
    phrase->last_use = (uint32_t)BUFFER_COUNT(&table->uses, Use);
    if (phrase->last_text != first->text + 1) {
        phrase->last_text = first->text + 1;
        phrase->texts++;
        phrase->writers += !first->quoted;
        phrase->share += table->sample.delegates[first->text].share * (first->quoted ? QUOTED : 1);
    }
    return buffer_status(&table->uses);
}

static bool keeps_capital(const LabelRoot *root) {
    return root->capital > NAME_CAPITALS * root->inner;
}

/* German gives a capital to every noun. */
static bool is_name(const PhraseTable *table, const LabelRoot *root) {
    return keeps_capital(root) && table->language != LANGUAGE_german;
}

/* From 0 to 1. Hashtags are names too, and not everyone gives a name its capital. */
static double name_likelihood(const PhraseTable *table, const LabelRoot *root) {
    double capitals = table->language == LANGUAGE_german ? 0 : root->capital / (root->inner + 1.0);
    return fmin(1, fmax(capitals, (double)root->tags / root->uses) / NAME_CAPITALS);
}

static bool has_writers(uint32_t texts, float share) {
    return texts > 1 || share >= LONE_WRITER_SHARE;
}

static Status count_phrases(PhraseTable *table) {
    size_t count = BUFFER_COUNT(&table->sample.occurrences, Occurrence);
    for (uint32_t start = 0; start < count; start++) {
        Role first = word_at(table, start)->role;
        bool can_start = first == ROLE_CONTENT || first == ROLE_OPENER || first == ROLE_NEGATION;
        bool anchored = false;
        for (uint32_t end = start, small = 0;
             can_start && small <= MOST_SMALL_WORDS && end < count && end < start + LABEL_WORDS; end++) {
            Role role = word_at(table, end)->role;
            const LabelRoot *root = root_at(table, end);
            bool is_brand = root->share_outside > BRAND_SHARE && is_name(table, root);
            if (role == ROLE_BARRED || role == ROLE_CLAUSAL || is_brand ||
                !has_writers(root->texts, root->share) || (end > start && !table->occurrences[end].joined))
                break;
            small = role == ROLE_CONTENT ? 0 : small + 1;
            anchored |= role == ROLE_CONTENT && root->worth >= ANCHOR_WORTH;
            if (anchored && (role == ROLE_CONTENT || role == ROLE_PARTICLE))
                TRY(note_use(table, start, end - start + 1));
        }
    }
    return STATUS_OK;
}

/* "on hold" and "top up" are phrases because "hold" and "top" seldom come without the small word. */
static bool is_bound(const PhraseTable *table, size_t word, size_t pair) {
    uint32_t roots[LABEL_WORDS], alone = root_at(table, word)->texts;
    uint32_t id = interner_find(&table->keys, key_of(table, pair, 2, roots));
    return alone > 1 && root_at(table, word)->share >= IDIOM_SHARE && id != INTERNER_ABSENT &&
           BUFFER_ITEMS(&table->phrases, Phrase)[id].texts >= BOUND * alone;
}

/* The word that runs into the use, or on from it; NULL at the edge of a clause. */
static const LabelWord *neighbour(const PhraseTable *table, const Use *use, size_t length, bool after) {
    static const LabelWord number = {.role = ROLE_CONTENT};
    if (!after && table->occurrences[use->start].counted)
        return &number;
    size_t joint = after ? use->start + length : use->start;
    bool joined =
        joint < BUFFER_COUNT(&table->sample.occurrences, Occurrence) && table->occurrences[joint].joined;
    return joined ? word_at(table, after ? joint : joint - 1) : NULL;
}

/* People end a clause with "check in", but not with "live in". */
static bool can_end_clause(const PhraseTable *table, const Phrase *phrase) {
    size_t endings = 0;
    EACH_USE(use, table, phrase)
    endings += !neighbour(table, use, phrase->length, true);
    return endings * ENDINGS_ONE_IN >= phrase->texts;
}

static bool has_loose_end(const PhraseTable *table, const Phrase *phrase) {
    size_t first = phrase->start, last = first + phrase->length - 1;
    if (word_at(table, first)->role == ROLE_OPENER && !is_bound(table, first + 1, first))
        return true;
    return word_at(table, last)->role == ROLE_PARTICLE &&
           !(is_bound(table, last - 1, last - 1) && can_end_clause(table, phrase));
}

static bool goes_with_verbs(const LabelWord *word) {
    return word->role == ROLE_CLAUSAL || word->role == ROLE_VERBAL;
}

/* How far one use shows that the phrase can begin as it does. A word alone should be a noun. */
static double clean_start(const PhraseTable *table, const Use *use, size_t length) {
    const LabelWord *before = neighbour(table, use, length, false);
    if (!before)
        return 1;
    if (before->role == ROLE_NEGATION || table->occurrences[use->start].counted)
        return 0;
    if (before->role == ROLE_CONTENT || before->role == ROLE_BARRED)
        return length == 1 ? 0.5 : 0.1;
    return length > 1 || !goes_with_verbs(before);
}

static double clean_end(const PhraseTable *table, const Use *use, size_t length) {
    const LabelWord *after = neighbour(table, use, length, true);
    if (!after)
        return table->occurrences[use->start + length - 1].numbered ? 0.2 : 1;
    if (after->role == ROLE_ARTICLE)
        return 0;
    if (word_at(table, use->start + length - 1)->role == ROLE_PARTICLE)
        return after->role == ROLE_CLAUSAL ? 0.5 : 0;
    return after->role == ROLE_CONTENT || after->role == ROLE_BARRED ? 0.1
           : goes_with_verbs(after)                                  ? 0.7
                                                                     : 0.4;
}

/* From 0 to 1. A few uses prove little, so two doubtful ones are added. */
static double wholeness(const PhraseTable *table, const Phrase *phrase) {
    double starts = 0.5, ends = 0.3, uses = 2;
    EACH_USE(use, table, phrase) {
        starts += clean_start(table, use, phrase->length);
        ends += clean_end(table, use, phrase->length);
        uses++;
    }
    return starts / uses * ends / uses;
}

/* Whether nearly all its uses go on in the same way, as "tried to top" does with "up". */
static bool is_cut_short(const PhraseTable *table, const Phrase *phrase, bool after) {
    const LabelWord *leader = NULL;
    size_t lead = 0, count = 0, agreeing = 0;
    EACH_USE(use, table, phrase) {
        const LabelWord *word = neighbour(table, use, phrase->length, after);
        leader = lead ? leader : word;
        lead = word == leader ? lead + 1 : lead - 1;
        count++;
    }
    EACH_USE(use, table, phrase)
    agreeing += neighbour(table, use, phrase->length, after) == leader;
    bool matters = leader && (leader->role == ROLE_CONTENT || leader->role == ROLE_NEGATION ||
                              leader->role == ROLE_OPENER || (after && leader->role != ROLE_CLAUSAL));
    return matters && count > 1 && (double)agreeing >= INSEPARABLE * (double)count;
}

/* Only those who wrote the whole phrase bear out a negation. */
static double rarest_share(const PhraseTable *table, const Phrase *phrase) {
    double rarest = 1;
    for (size_t place = phrase->start; place < phrase->start + phrase->length; place++) {
        Role role = word_at(table, place)->role;
        if (role == ROLE_NEGATION || role == ROLE_CONTENT)
            rarest = fmin(rarest, role == ROLE_NEGATION ? phrase->share : root_at(table, place)->share);
    }
    return rarest;
}

/* Each word claims something of all the members, and a name claims most. */
static double claims_merit(const PhraseTable *table, const Phrase *phrase) {
    double rarest = rarest_share(table, phrase), commonest = 0, naming = 0, small = 0;
    bool trouble = false;
    for (size_t place = phrase->start; place < phrase->start + phrase->length; place++) {
        const LabelWord *word = word_at(table, place);
        const LabelRoot *root = root_at(table, place);
        small += SMALL_WORD * (word->role == ROLE_LINK || word->role == ROLE_ARTICLE) +
                 VERBAL_WORD * (word->role == ROLE_VERBAL);
        if (word->role != ROLE_CONTENT)
            continue;
        commonest = fmax(commonest, root->share);
        naming = fmax(naming, name_likelihood(table, root) * pow(log(fmin(1, root->share / NAME_SHARE)), 2));
        trouble |= word->trouble;
    }
    /* Uncommon words may meet by chance in a text or two. */
    double chance = phrase->length > 1 ? (1 - rarest) / (fmax(1, phrase->writers) - 0.5) : 0;
    return small + FEW_WRITERS * chance + TROUBLE * trouble - RARE_WORD * pow(log(rarest), 2) +
           NARROW * log(fmin(1, commonest / BROAD_SHARE)) - RARE_NAME * naming;
}

/* As in "trolley needs work", which is a sentence. */
static bool has_vague_middle(const PhraseTable *table, const Phrase *phrase) {
    bool vague = false;
    for (size_t i = 1; i + 1 < phrase->length; i++)
        vague |= word_at(table, phrase->start + i)->vague;
    return vague;
}

static double merit_of(const PhraseTable *table, const Phrase *phrase, double worth) {
    size_t first = phrase->start, last = first + phrase->length - 1;
    double whole = log(wholeness(table, phrase));
    double merit = WRITTEN * logf(phrase->share) + WHOLE * whole + DISTINCTIVE * log(fmin(1, worth)) +
                   claims_merit(table, phrase);
    if (first == last) {
        const LabelRoot *root = root_at(table, first);
        merit += LONE_WORD + LONE_WHOLE * whole +
                 GENERIC * root->share_outside / (root->share + root->share_outside);
    }
    if (word_at(table, last)->vague)
        merit += VAGUE_END;
    else if (has_vague_middle(table, phrase) ||
             (word_at(table, first)->vague && !is_bound(table, first + 1, first)))
        merit += VAGUE_INSIDE;
    return merit + CUT_SHORT * (is_cut_short(table, phrase, false) || is_cut_short(table, phrase, true));
}

/* One word says too little to be a label, unless most members have it or it is all that they say. One phrase
 * says too much if few have its words. */
static double thinness(const PhraseTable *table, const Phrase *phrase, size_t terms) {
    double uses = 0, clauses = 0;
    if (phrase->length > 1)
        return SHORT_PHRASE * (terms <= 2) +
               NARROW_ALONE * log(fmin(1, rarest_share(table, phrase) / WIDE_SHARE));
    EACH_USE(use, table, phrase) {
        uses++;
        clauses += !neighbour(table, use, 1, false) && !neighbour(table, use, 1, true);
    }
    return BARE_WORD * (1 - clauses / uses) * (1 - phrase->share);
}

/* Sets the candidate's columns and reach, and returns their worth; 0 if one comes twice, as in "very very".
 */
static double list_terms(const PhraseTable *table, const Phrase *phrase, LabelCandidate *candidate) {
    double worth = 0, best = 0;
    for (size_t place = phrase->start; place < phrase->start + phrase->length; place++) {
        if (word_at(table, place)->role != ROLE_CONTENT)
            continue;
        const LabelRoot *root = root_at(table, place);
        for (size_t i = 0; i < candidate->column_count; i++)
            if (candidate->columns[i] == root->column)
                return 0;
        candidate->columns[candidate->column_count++] = root->column;
        candidate->reach = root->worth > best ? root->share : candidate->reach;
        best = fmax(best, root->worth);
        worth += root->worth;
    }
    return worth;
}

static Str span_of(const PhraseTable *table, size_t start, size_t length) {
    Str first = table->occurrences[start].written, last = table->occurrences[start + length - 1].written;
    return (Str){first.data, (size_t)(last.data + last.length - first.data)};
}

static bool has_marks(Str span) {
    bool marked = false;
    for (size_t at = 0; at < span.length; at++)
        marked |= is_capital(span.data[at]) || span.data[at] == '#';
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
    EACH_USE(use, table, phrase)
    count++;
    TRY(ALLOC(&spans.bytes, votes, count));
    uint32_t best = 0, id;
    EACH_USE(use, table, phrase) {
        Str span = span_of(table, use->start, phrase->length);
        TRY(interner_add(&spans, span, &id));
        bool plural =
            phrase->length == 1 && table->language == LANGUAGE_english && span.data[span.length - 1] == 's';
        votes[id] +=
            spelling_vote(span, !table->occurrences[use->start].joined) * (plural ? PLURAL_VOTES : 1);
        best = votes[id] > votes[best] ? id : best;
    }
    Str span = interner_get(&spans, best);
    char *copy;
    TRY(COPY(arena, copy, span.data, span.length));
    if (span.length > 1 && is_capital(copy[0]) && !keeps_capital(root_at(table, phrase->start)) &&
        !has_marks((Str){span.data + 1, span.length - 1}))
        copy[0] |= 0x20;
    *text = (Str){copy, span.length};
    return STATUS_OK;
}

/* If `text` is a part of the former label but for case, the candidate becomes that part. */
static void match_former(const FormerLabel *former, Str text, LabelCandidate *candidate) {
    for (size_t i = 0; i < former->count; i++) {
        Str part = former->parts[i];
        if (part.length == text.length && strncasecmp(part.data, text.data, text.length) == 0) {
            candidate->text = part;
            candidate->former = 1U << i;
        }
    }
}

/* It has a text only if some member still writes it as the former label does. */
static LabelCandidate candidate_of(const PhraseTable *table, const Phrase *phrase,
                                   const FormerLabel *former) {
    LabelCandidate candidate = {.words = phrase->length};
    EACH_USE(use, table, phrase)
    match_former(former, span_of(table, use->start, phrase->length), &candidate);
    return candidate;
}

/* Whether each of the candidate's words is one of the cluster's leading terms. Lists them. */
static bool lists_leading_terms(const CorpusProfile *corpus, const ClusterProfile *profile, LabelCandidate *candidate) {
    for (size_t rank = 0; rank < min_size(profile->ranked, CONSIDERED_TERMS); rank++) {
        uint32_t column = profile->columns[profile->ranking[rank]];
        Str term = corpus->features->vocabulary.terms[column];
        if (candidate->column_count < LABEL_WORDS && memmem(candidate->text.data, candidate->text.length, term.data, term.length))
            candidate->columns[candidate->column_count++] = column;
    }
    for (size_t at = 0; at < candidate->text.length; at++)
        candidate->words += candidate->text.data[at] == ' ';
    return candidate->column_count == candidate->words;
}

/* The members who wrote a part of the former label may not be in this sample, though it is as true as ever. */
static void recall_former(const CorpusProfile *corpus, ClusterProfile *profile, const FormerLabel *former) {
    unsigned found = 0;
    double merit = -INFINITY;
    for (size_t i = 0; i < profile->candidate_count; i++) {
        found |= profile->candidates[i].former;
        merit = fmax(merit, profile->candidates[i].merit);
    }
    for (size_t part = 0; part < former->count && profile->candidate_count; part++) {
        LabelCandidate candidate = {former->parts[part], merit, .words = 1, .former = 1U << part};
        if (found & candidate.former || !lists_leading_terms(corpus, profile, &candidate))
            continue;
        size_t place = profile->candidate_count < LABEL_CANDIDATES ? profile->candidate_count++ : LABEL_CANDIDATES - 1 - part;
        profile->candidates[place] = candidate;
    }
}

Status phrase_labels_propose(const Run *run, const CorpusProfile *corpus, ClusterProfile *profile) {
    SCOPED(phrase_table_free) PhraseTable table = {.language = corpus->features->lexicon->language};
    TRY(label_words_read(run, corpus, profile, &table.sample));
    table.occurrences = BUFFER_ITEMS(&table.sample.occurrences, Occurrence);
    TRY(count_phrases(&table));

    const Phrase *phrases = BUFFER_ITEMS(&table.phrases, Phrase);
    size_t count = BUFFER_COUNT(&table.phrases, Phrase);
    FormerLabel former;
    former.count = label_split(former_label(corpus, profile), former.parts);
    float *promise;
    uint32_t *order;
    TRY(ALLOC(&table.sample.arena, promise, count));
    TRY(ALLOC(&table.sample.arena, order, count));
    for (size_t i = 0; i < count; i++) {
        const Phrase *phrase = &phrases[i];
        LabelCandidate candidate = candidate_of(&table, phrase, &former);
        double worth = list_terms(&table, phrase, &candidate);
        if (worth > 0 && candidate.former)
            promise[i] = INFINITY;
        else if (worth == 0 || !has_writers(phrase->texts, phrase->share) || has_loose_end(&table, phrase))
            promise[i] = -INFINITY;
        else
            promise[i] = (float)(merit_of(&table, phrase, worth) + PROMISING * log(worth));
    }
    TRY(sort_descending(promise, count, order));
    for (size_t rank = 0; rank < min_size(count, LABEL_CANDIDATES) && promise[order[rank]] > -INFINITY;
         rank++) {
        const Phrase *phrase = &phrases[order[rank]];
        LabelCandidate *candidate = &profile->candidates[profile->candidate_count++];
        *candidate = candidate_of(&table, phrase, &former);
        candidate->merit = merit_of(&table, phrase, list_terms(&table, phrase, candidate));
        candidate->merit_alone = thinness(&table, phrase, candidate->column_count);
        if (!candidate->former)
            TRY(spell(&table, phrase, &profile->arena, &candidate->text));
    }
    recall_former(corpus, profile, &former);
    return STATUS_OK;
}

void term_labels_propose(const CorpusProfile *corpus, ClusterProfile *profile) {
    FormerLabel former;
    former.count = label_split(former_label(corpus, profile), former.parts);
    for (size_t rank = 0; rank < min_size(profile->ranked, CONSIDERED_TERMS); rank++) {
        uint32_t place = profile->ranking[rank], column = profile->columns[place];
        Str term = corpus->features->vocabulary.terms[column];
        LabelCandidate *candidate = &profile->candidates[profile->candidate_count++];
        *candidate = (LabelCandidate){term,
                                      -RANK_COST * (double)rank,
                                      .columns = {column},
                                      1,
                                      1,
                                      (float)(profile->holders[place] / profile->total_weight)};
        for (size_t at = 0; at < term.length; at++)
            candidate->words += term.data[at] == ' ';
        match_former(&former, term, candidate);
    }
}
