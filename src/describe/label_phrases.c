/* Proposes a cluster's candidate labels: its most promising phrases, as members spell them, and the parts of
 * its former label. */
#include "phrase_table.h"

#include "kindred/base/numbers.h"

#include <math.h>
#include <strings.h>

/* "seats" names a theme better than "seat". */
static const float PLURAL_VOTES = 4;

/* Each word of a label must be in this share of the members, or in half as many as those of the best
 * supported phrase. Otherwise a vague cluster takes any word that happens to lie near it in meaning. A former
 * label needs only a part of that, so that chance does not replace it. */
static const float LEAST_SUPPORT = 0.04F, FORMER_SUPPORT = 0.75F;

/* Where terms stand in for phrases, each has this much less merit than the one before. */
static const double RANK_COST = 0.01;
/* The leading terms that may stand in for phrases, or bear out a former label. */
enum { CONSIDERED_TERMS = 12 };

typedef struct {
    Str parts[LABEL_PARTS];
    size_t count;
} FormerLabel;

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
        copy[0] = to_lower(copy[0]);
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

static size_t count_words(Str text) {
    size_t words = 1;
    for (size_t at = 0; at < text.length; at++)
        words += text.data[at] == ' ';
    return words;
}

/* Whether each of the candidate's words is one of the cluster's leading terms. Lists them. */
static bool lists_leading_terms(const CorpusProfile *corpus, const ClusterProfile *profile,
                                LabelCandidate *candidate) {
    for (size_t rank = 0; rank < min_size(profile->ranked, CONSIDERED_TERMS); rank++) {
        uint32_t column = profile->columns[profile->ranking[rank]];
        Str term = corpus->features->vocabulary.terms[column];
        if (candidate->column_count < LABEL_WORDS &&
            memmem(candidate->text.data, candidate->text.length, term.data, term.length))
            candidate->columns[candidate->column_count++] = column;
    }
    return candidate->column_count == candidate->words;
}

/* The members who wrote a part of the former label may not be in this sample, though it is as true as ever.
 */
static void recall_former(const CorpusProfile *corpus, ClusterProfile *profile, const FormerLabel *former) {
    unsigned found = 0;
    double merit = -INFINITY;
    for (size_t i = 0; i < profile->candidate_count; i++) {
        found |= profile->candidates[i].former;
        merit = fmax(merit, profile->candidates[i].merit);
    }
    for (size_t part = 0; part < former->count && profile->candidate_count; part++) {
        LabelCandidate candidate = {former->parts[part], merit, .words = count_words(former->parts[part]),
                                    .former = 1U << part};
        if (found & candidate.former || !lists_leading_terms(corpus, profile, &candidate))
            continue;
        size_t place = profile->candidate_count < LABEL_CANDIDATES ? profile->candidate_count++
                                                                   : LABEL_CANDIDATES - 1 - part;
        profile->candidates[place] = candidate;
    }
}

/* The share of the members that have its rarest word. */
static float support_of(const PhraseTable *table, const Phrase *phrase) {
    float support = 1;
    for (size_t place = phrase->start; place < phrase->start + phrase->length; place++)
        if (word_at(table, place)->role == ROLE_CONTENT)
            support = fminf(support, root_at(table, place)->share);
    return support;
}

static void rule_out_unsupported(const PhraseTable *table, float *promise) {
    const Phrase *phrases = BUFFER_ITEMS(&table->phrases, Phrase);
    size_t count = BUFFER_COUNT(&table->phrases, Phrase);
    float best = 0;
    for (size_t i = 0; i < count; i++)
        if (promise[i] > -INFINITY)
            best = fmaxf(best, support_of(table, &phrases[i]));
    float least = fminf(LEAST_SUPPORT, best / 2);
    for (size_t i = 0; i < count; i++)
        if (support_of(table, &phrases[i]) < (promise[i] == INFINITY ? FORMER_SUPPORT * least : least))
            promise[i] = -INFINITY;
}

Status phrase_labels_propose(const Run *run, const CorpusProfile *corpus, ClusterProfile *profile) {
    SCOPED(phrase_table_free) PhraseTable table = {0};
    TRY(phrase_table_make(run, corpus, profile, &table));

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
        else if (worth == 0 || !has_writers(phrase->texts, phrase->share) ||
                 phrase_has_loose_end(&table, phrase))
            promise[i] = -INFINITY;
        else
            promise[i] = (float)phrase_promise(&table, phrase, worth);
    }
    rule_out_unsupported(&table, promise);
    TRY(sort_descending(promise, count, order));
    for (size_t rank = 0; rank < min_size(count, LABEL_CANDIDATES) && promise[order[rank]] > -INFINITY;
         rank++) {
        const Phrase *phrase = &phrases[order[rank]];
        LabelCandidate *candidate = &profile->candidates[profile->candidate_count++];
        *candidate = candidate_of(&table, phrase, &former);
        candidate->merit = phrase_merit(&table, phrase, list_terms(&table, phrase, candidate));
        candidate->merit_alone = phrase_merit_alone(&table, phrase, candidate->column_count);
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
        *candidate = (LabelCandidate){.text = term,
                                      .merit = -RANK_COST * (double)rank,
                                      .columns = {column},
                                      .column_count = 1,
                                      .words = count_words(term),
                                      .reach = (float)(profile->holders[place] / profile->total_weight)};
        match_former(&former, term, candidate);
    }
}
