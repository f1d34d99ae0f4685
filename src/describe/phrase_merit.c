/* A phrase's merit is how well it reads, and how little it claims that few members say. It reads well if many
 * wrote it, and began and ended it where it begins and ends. docs/internals/text.md says what the
 * weights were chosen on. */
#include "phrase_table.h"

#include <math.h>

/* A word is bound to a neighbour that it has in this share of its uses. */
static const double BOUND = 0.45, INSEPARABLE = 0.65;

/* Words in a smaller share of the cluster have too few uses to show it. */
static const float IDIOM_SHARE = 0.15F;

/* A particle can end a phrase if one writer in this many ends a clause with it. */
enum { ENDINGS_ONE_IN = 10 };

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

/* "on hold" and "top up" are phrases because "hold" and "top" seldom come without the small word. */
static bool is_bound(const PhraseTable *table, size_t word, size_t pair) {
    uint32_t alone = root_at(table, word)->texts;
    const Phrase *together = phrase_find(table, pair, 2);
    return alone > 1 && root_at(table, word)->share >= IDIOM_SHARE && together &&
           together->texts >= BOUND * alone;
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

bool phrase_has_loose_end(const PhraseTable *table, const Phrase *phrase) {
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

double phrase_merit(const PhraseTable *table, const Phrase *phrase, double worth) {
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

double phrase_promise(const PhraseTable *table, const Phrase *phrase, double worth) {
    return phrase_merit(table, phrase, worth) + PROMISING * log(worth);
}

/* One word says too little to be a label, unless most members have it or it is all that they say. One phrase
 * says too much if few have its words. */
double phrase_merit_alone(const PhraseTable *table, const Phrase *phrase, size_t terms) {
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
