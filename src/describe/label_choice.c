/* Gives each cluster its best candidate that is still free. The cluster with the best of all picks first. */
#include "description_steps.h"

typedef struct {
    const CorpusProfile *corpus;
    Interner taken; /* labels in lower case, and the sets of their terms */
    Buffer text, key;
} Labelling;

static void labelling_free(Labelling *labelling) {
    interner_free(&labelling->taken);
    buffer_free(&labelling->text);
    buffer_free(&labelling->key);
}

/* Given names may differ in case alone. */
static Str text_key(Labelling *labelling, Str text) {
    if (labelling->corpus->input->names)
        return text;
    labelling->key.length = 0;
    for (size_t at = 0; at < text.length; at++)
        BUFFER_PUSH(&labelling->key, char, to_lower(text.data[at]));
    return buffer_str(&labelling->key);
}

static bool is_taken(const Labelling *labelling, Str key) {
    return interner_find(&labelling->taken, key) != INTERNER_ABSENT;
}

/* The same for "flight delayed" and "delayed flights". */
static Str terms_key(const LabelCandidate *candidate, uint64_t *sum) {
    *sum = 0;
    for (size_t i = 0; i < candidate->column_count; i++)
        *sum += str_hash((Str){(const char *)&candidate->columns[i], sizeof(uint32_t)}, 0);
    return (Str){(const char *)sum, sizeof *sum};
}

/* If none is free, the best. */
static const LabelCandidate *best_free(Labelling *labelling, const ClusterProfile *profile) {
    for (size_t i = 0; i < profile->candidate_count; i++) {
        const LabelCandidate *candidate = &profile->candidates[i];
        uint64_t sum;
        if (!is_taken(labelling, terms_key(candidate, &sum)) &&
            !is_taken(labelling, text_key(labelling, candidate->text)))
            return candidate;
    }
    return profile->candidate_count ? profile->candidates : NULL;
}

static Status choose(Labelling *labelling, size_t cluster) {
    const Str *names = labelling->corpus->input->names;
    const ClusterProfile *profile = &labelling->corpus->profiles[cluster];
    const LabelCandidate *best = best_free(labelling, profile);
    Buffer *text = &labelling->text;
    uint32_t id;
    uint64_t sum;
    text->length = 0;
    if (names && names[cluster].length)
        buffer_append_str(text, names[cluster]);
    else if (best)
        buffer_append_str(text, best->text);
    else if (profile->ranked && labelling->corpus->features->source != SOURCE_FIELDS)
        buffer_append_str(
            text, labelling->corpus->features->vocabulary.terms[profile->columns[profile->ranking[0]]]);
    else
        buffer_printf(text, "cluster %zu", cluster);
    while (!text->failed && !labelling->key.failed &&
           is_taken(labelling, text_key(labelling, buffer_str(text))))
        buffer_printf(text, " (%zu)", cluster);
    TRY(interner_add(&labelling->taken, text_key(labelling, buffer_str(text)), &id));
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
    TRY(ALLOC(&scratch, merits, k));
    TRY(ALLOC(&scratch, order, k));
    for (size_t cluster = 0; cluster < k; cluster++)
        if (corpus->profiles[cluster].candidate_count)
            merits[cluster] = (float)corpus->profiles[cluster].candidates[0].merit;
    TRY(sort_descending(merits, k, order));
    for (size_t turn = 0; turn < k; turn++) {
        TRY(choose(&labelling, order[turn]));
        TRY(str_copy(arena, buffer_str(&labelling.text), &labels[order[turn]]));
    }
    return STATUS_OK;
}
