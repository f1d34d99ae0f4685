#include "label_options.h"

#include "kindred/base/numbers.h"

#include <math.h>

/* Phrases that are nearer than this say the same, and are not joined. A lone word adds less still. */
static const float SYNONYMS = 0.5F, LONE_SYNONYMS = 0.28F;

/* Phrases whose reaches add up to more than this speak for the same members, and are not joined either. */
static const float SAME_MEMBERS = 1.45F;

/* Added to the merit of two lone words, and of a joined label with a part that has no affinity at all. */
static const double TWO_WORDS = -0.015, STRAY_PART = -0.05;

/* Any phrase draws a few members by chance, so a further part must draw more than this many. */
static const double CHANCE_MEMBERS = 3;

/* The former label's bonus. The second is over the root of the cluster's size, as chance is. */
static const double FAMILIAR = 0.15, FAMILIAR_TO_FEW = 0.6;

static const LabelCandidate *part_of(const Filing *filing, const LabelOption *option, size_t part) {
    return &filing->profile->candidates[option->parts[part]];
}

static size_t former_parts(const Filing *filing) {
    Str parts[LABEL_PARTS];
    return label_split(former_label(filing->corpus, filing->profile), parts);
}

bool option_is_former(const Filing *filing, const LabelOption *option) {
    unsigned found = 0;
    for (size_t part = 0; part < option->count; part++) {
        if (!part_of(filing, option, part)->former)
            return false;
        found |= part_of(filing, option, part)->former;
    }
    return found == (1U << former_parts(filing)) - 1;
}

/* A reader remembers the worst part. */
static double merit_of(const Filing *filing, const LabelOption *option) {
    double worst = INFINITY, sum = 0, affinity = 1;
    size_t terms = 0;
    for (size_t part = 0; part < option->count; part++) {
        const LabelCandidate *phrase = part_of(filing, option, part);
        worst = fmin(worst, phrase->merit);
        affinity = fmin(affinity, filing->affinities[option->parts[part]]);
        sum += phrase->merit;
        terms += phrase->column_count;
    }
    if (option->count == 1)
        return sum + part_of(filing, option, 0)->merit_alone;
    return (worst + sum / option->count) / 2 + TWO_WORDS * (terms == 2) + STRAY_PART * pow(1 - affinity, 2) -
           CHANCE_MEMBERS * (option->count - 1) / fmax(1, filing->profile->total_weight);
}

static void add_option(OptionRanking *ranking, LabelOption option) {
    const Filing *filing = ranking->filing;
    double bonus = option_is_former(filing, &option)
                       ? FAMILIAR + FAMILIAR_TO_FEW / sqrt(fmax(1, filing->profile->total_weight))
                       : 0;
    ranking->scores[ranking->count] =
        (float)(merit_of(filing, &option) + bonus) + filing_worth(filing, &option);
    ranking->options[ranking->count++] = option;
}

static bool take_word(Str *text, Str *word) {
    const char *space = memchr(text->data, ' ', text->length);
    *word = (Str){text->data, space ? (size_t)(space - text->data) : text->length};
    *text = (Str){text->data + word->length + !!space, text->length - word->length - !!space};
    return word->length || space;
}

/* A term may itself be a phrase, and "food great" adds nothing to "great food". */
static bool overlap(const LabelCandidate *a, const LabelCandidate *b) {
    bool shared = false;
    for (size_t i = 0; i < a->column_count; i++)
        for (size_t j = 0; j < b->column_count; j++)
            shared |= a->columns[i] == b->columns[j];
    for (Str text = a->text, word; take_word(&text, &word);)
        for (Str rest = b->text, other; take_word(&rest, &other);)
            shared |= str_equal(word, other);
    return shared;
}

static bool can_join(const Filing *filing, const LabelOption *option, uint32_t phrase) {
    const LabelCandidate *next = &filing->profile->candidates[phrase];
    size_t words = next->words;
    for (size_t part = 0; part < option->count; part++) {
        const LabelCandidate *held = part_of(filing, option, part);
        words += held->words;
        if (words > LABEL_WORDS || held->reach + next->reach > SAME_MEMBERS || overlap(held, next) ||
            filing_likeness(filing, option->parts[part], phrase) >
                (held->words == 1 || next->words == 1 ? LONE_SYNONYMS : SYNONYMS))
            return false;
    }
    return true;
}

/* The part that reaches the most members comes first. */
static LabelOption joined(const Filing *filing, LabelOption option, uint32_t phrase) {
    float reach = filing->profile->candidates[phrase].reach;
    size_t place = option.count++;
    for (; place; place--) {
        float before = part_of(filing, &option, place - 1)->reach;
        if (before > reach || (before == reach && option.parts[place - 1] < phrase))
            break;
        option.parts[place] = option.parts[place - 1];
    }
    option.parts[place] = phrase;
    return option;
}

static void add_new_option(OptionRanking *ranking, LabelOption option) {
    for (size_t i = 0; i < ranking->count; i++)
        if (memcmp(&ranking->options[i], &option, sizeof option) == 0)
            return;
    add_option(ranking, option);
}

static void add_former(OptionRanking *ranking) {
    const Filing *filing = ranking->filing;
    LabelOption option = {0};
    size_t words = 0, seen = 0;
    for (uint32_t i = 0; i < filing->profile->candidate_count; i++) {
        const LabelCandidate *phrase = &filing->profile->candidates[i];
        if (phrase->former & ~seen && (words += phrase->words) <= LABEL_WORDS)
            option = joined(filing, option, i);
        seen |= phrase->former;
    }
    if (option.count && option_is_former(filing, &option))
        add_new_option(ranking, option);
}

Status options_rank(OptionRanking *ranking, size_t parts) {
    const Filing *filing = ranking->filing;
    const ClusterProfile *profile = filing->profile;
    size_t phrases = profile->candidate_count;
    float as_parts[LABEL_CANDIDATES];
    uint32_t followers[LABEL_CANDIDATES];
    ranking->count = 0;
    for (uint32_t i = 0; i < phrases; i++) {
        add_option(ranking, (LabelOption){1, {i}});
        as_parts[i] = ranking->scores[i] - (float)profile->candidates[i].merit_alone;
    }
    TRY(sort_descending(as_parts, phrases, followers));
    for (size_t size = 1, first = 0; size < parts; size++) {
        size_t end = ranking->count;
        TRY(sort_descending(size == 1 ? as_parts : ranking->scores + first, end - first, ranking->order));
        for (size_t lead = 0; lead < min_size(LEADERS, end - first); lead++) {
            const LabelOption *leader = &ranking->options[first + ranking->order[lead]];
            for (size_t rank = 0; rank < min_size(FOLLOWERS, phrases); rank++)
                if (can_join(filing, leader, followers[rank]))
                    add_new_option(ranking, joined(filing, *leader, followers[rank]));
        }
        first = end;
    }
    add_former(ranking);
    return sort_descending(ranking->scores, ranking->count, ranking->order);
}

Status option_write(const Filing *filing, const LabelOption *option, LabelCandidate *label) {
    SCOPED(buffer_free) Buffer text = {0};
    *label = (LabelCandidate){.merit = merit_of(filing, option)};
    for (size_t part = 0; part < option->count; part++) {
        const LabelCandidate *phrase = part_of(filing, option, part);
        buffer_append_str(&text, part ? STR(LABEL_JOINT) : STR(""));
        buffer_append_str(&text, phrase->text);
        for (size_t i = 0; i < phrase->column_count; i++)
            label->columns[label->column_count++] = phrase->columns[i];
    }
    TRY(buffer_status(&text));
    if (!option_is_former(filing, option))
        return str_copy(&filing->profile->arena, buffer_str(&text), &label->text);
    label->text = former_label(filing->corpus, filing->profile);
    label->former = (1U << former_parts(filing)) - 1;
    return STATUS_OK;
}

size_t label_split(Str label, Str parts[LABEL_PARTS]) {
    size_t count = 0;
    while (label.length && count < LABEL_PARTS) {
        const char *joint = memmem(label.data, label.length, LABEL_JOINT, strlen(LABEL_JOINT));
        bool last = !joint || count + 1 == LABEL_PARTS;
        size_t length = last ? label.length : (size_t)(joint - label.data),
               used = last ? length : length + strlen(LABEL_JOINT);
        parts[count++] = (Str){label.data, length};
        label = (Str){label.data + used, label.length - used};
    }
    return count;
}
