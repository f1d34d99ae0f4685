/* Gives each cluster one of its candidate labels. The cluster with the best candidate picks first, and
 * words that are already in a label count less. */
#include "description_steps.h"

#include "kindred/base/numbers.h"

/* What is left of a candidate's merit when all its words are in other labels. */
static const double SECOND_HAND = 0.45;

enum { CONSIDERED_TERMS = 10 };

typedef struct {
    const CorpusProfile *corpus;
    Interner taken; /* labels in lower case, and the sets of their terms */
    bool *used;     /* by column */
    Buffer text, key;
} Labelling;

static void labelling_free(Labelling *labelling) {
    interner_free(&labelling->taken);
    buffer_free(&labelling->text);
    buffer_free(&labelling->key);
}

static Str text_key(Labelling *labelling, Str text) {
    labelling->key.length = 0;
    for (size_t at = 0; at < text.length; at++) {
        char letter = text.data[at];
        BUFFER_PUSH(&labelling->key, char, (char)(letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter));
    }
    return buffer_str(&labelling->key);
}

static bool is_taken(Labelling *labelling, Str text) {
    return interner_find(&labelling->taken, text_key(labelling, text)) != INTERNER_ABSENT;
}

/* The same for "flight delayed" and "delayed flights". */
static Str terms_key(const LabelCandidate *candidate, uint64_t *sum) {
    *sum = 0;
    for (size_t i = 0; i < candidate->column_count; i++)
        *sum += str_hash((Str){(const char *)&candidate->columns[i], sizeof(uint32_t)}, 0);
    return (Str){(const char *)sum, sizeof *sum};
}

static const LabelCandidate *best_candidate(Labelling *labelling, const ClusterProfile *profile) {
    const LabelCandidate *best = NULL;
    double best_merit = 0;
    for (size_t i = 0; i < profile->candidate_count; i++) {
        const LabelCandidate *candidate = &profile->candidates[i];
        uint64_t sum;
        double merit = candidate->merit, used = 0;
        for (size_t word = 0; word < candidate->column_count; word++)
            used += labelling->used[candidate->columns[word]] / (double)candidate->column_count;
        merit *= 1 - (1 - SECOND_HAND) * used * used;
        bool repeats = candidate->column_count &&
                       interner_find(&labelling->taken, terms_key(candidate, &sum)) != INTERNER_ABSENT;
        if (merit > best_merit && !repeats && !is_taken(labelling, candidate->text)) {
            best = candidate;
            best_merit = merit;
        }
    }
    return best;
}

/* Counts may be of phrases, and "food great" adds nothing to "great food". */
static bool repeats_a_word(Str list, Str term) {
    for (const char *word = term.data, *last = term.data + term.length, *end; word < last; word = end + 1) {
        end = memchr(word, ' ', (size_t)(last - word));
        end = end ? end : last;
        for (size_t at = 0, length = (size_t)(end - word); length && at + length <= list.length; at++)
            if ((at == 0 || list.data[at - 1] == ' ') && memcmp(list.data + at, word, length) == 0 &&
                (at + length == list.length || strchr(" ,", list.data[at + length])))
                return true;
    }
    return false;
}

/* The top terms, as few as cover it and tell it apart; failing that, a number. */
static Status fallback_label(Labelling *labelling, size_t cluster) {
    const ClusterProfile *profile = &labelling->corpus->profiles[cluster];
    const Features *features = labelling->corpus->features;
    Buffer *text = &labelling->text;
    size_t terms = features->source == SOURCE_FIELDS ? 0 : min_size(profile->ranked, CONSIDERED_TERMS),
           listed = 0;
    double share = 0;
    for (size_t rank = 0;
         rank < terms && listed < LISTED_TERMS && (share < COVERED || is_taken(labelling, buffer_str(text)));
         rank++) {
        Str term = features->vocabulary.terms[profile->columns[profile->ranking[rank]]];
        if (repeats_a_word(buffer_str(text), term))
            continue;
        share += profile->holders[profile->ranking[rank]] / profile->total_weight;
        buffer_append_str(text, listed++ ? STR(", ") : STR(""));
        buffer_append_str(text, term);
    }
    if (!text->length && profile->candidate_count)
        buffer_append_str(text, profile->candidates[0].text);
    if (!text->length)
        buffer_printf(text, "cluster %zu", cluster);
    return buffer_status(text);
}

static Status choose(Labelling *labelling, size_t cluster) {
    const Str *names = labelling->corpus->input->names;
    const LabelCandidate *best = best_candidate(labelling, &labelling->corpus->profiles[cluster]);
    Buffer *text = &labelling->text;
    uint32_t id;
    uint64_t sum;
    text->length = 0;
    if (names && names[cluster].length)
        buffer_append_str(text, names[cluster]);
    else if (best)
        buffer_append_str(text, best->text);
    else
        TRY(fallback_label(labelling, cluster));
    /* Given names may differ in case alone. */
    while (!text->failed && (names ? interner_find(&labelling->taken, buffer_str(text)) != INTERNER_ABSENT
                                   : is_taken(labelling, buffer_str(text))))
        buffer_printf(text, " (%zu)", cluster);
    TRY(interner_add(&labelling->taken, names ? buffer_str(text) : text_key(labelling, buffer_str(text)),
                     &id));
    for (size_t i = 0; best && i < best->column_count; i++)
        labelling->used[best->columns[i]] = true;
    if (best && best->column_count)
        TRY(interner_add(&labelling->taken, terms_key(best, &sum), &id));
    TRY(buffer_status(&labelling->key));
    return buffer_status(text);
}

Status labels_choose(Arena *arena, const CorpusProfile *corpus, Str *labels) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(labelling_free) Labelling labelling = {corpus};
    size_t k = corpus->input->k;
    float *merits;
    uint32_t *order;
    TRY(ALLOC(&scratch, labelling.used, corpus->features->vocabulary.count));
    TRY(ALLOC(&scratch, merits, k));
    TRY(ALLOC(&scratch, order, k));
    for (size_t cluster = 0; cluster < k; cluster++)
        merits[cluster] = (float)corpus->profiles[cluster].candidates[0].merit;
    TRY(sort_descending(merits, k, order));
    for (size_t turn = 0; turn < k; turn++) {
        TRY(choose(&labelling, order[turn]));
        TRY(str_copy(arena, buffer_str(&labelling.text), &labels[order[turn]]));
    }
    return STATUS_OK;
}
