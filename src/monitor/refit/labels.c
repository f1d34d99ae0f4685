/* Gives a refit's labels to its clusters, unless the ones that users know still suit them. */
#include "kindred/base/numbers.h"
#include "refit.h"

enum { LEADING_TERMS = 3, SUPPORTING_TERMS = 40, SHORT_WORD = 3 };

static bool has_word(Str text, Str word) {
    return memmem(text.data, text.length, word.data, word.length) != NULL;
}

static bool is_supported(Str word, const RankedTerm *terms, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (has_word(terms[i].term, word) || has_word(word, terms[i].stem))
            return true;
    return word.length <= SHORT_WORD;
}

/* A label stays while it holds one of the leading terms, and no word that the cluster has stopped using. */
static Status still_suits(Str label, const Description *description, size_t cluster, bool *suits) {
    SCOPED(arena_free) Arena scratch = {0};
    RankedTerm *terms;
    size_t count;
    TRY(description_terms(&scratch, description, cluster, RANK_DISTINCTIVE, &terms, &count));
    *suits = false;
    for (size_t i = 0; i < min_size(count, LEADING_TERMS); i++)
        *suits |= has_word(label, terms[i].term);
    for (size_t begin = 0, end = 0; *suits && begin < label.length; begin = ++end) {
        while (end < label.length && label.data[end] != ' ' && label.data[end] != ',')
            end++;
        *suits =
            is_supported((Str){label.data + begin, end - begin}, terms, min_size(count, SUPPORTING_TERMS));
    }
    return STATUS_OK;
}

Status refit_relabel(const Refit *refit, MonitorCluster *clusters) {
    SCOPED(arena_free) Arena scratch = {0};
    Description description;
    TRY(description_load(&scratch, &refit->build.bundle, &description));
    for (size_t fitted = 0; fitted < description.k; fitted++) {
        Label *label = &clusters[refit->cluster_ids[fitted]].own_label;
        bool suits;
        TRY(still_suits(label_str(label), &description, fitted, &suits));
        for (size_t other = 0; suits && other < description.k; other++)
            suits = other == fitted || !str_equal(label_str(label), description.clusters[other].label);
        /* Without terms, a model's label is only its number there. */
        if (!suits)
            *label = description.clusters[fitted].term_count ? label_from(description.clusters[fitted].label)
                                                             : (Label){0};
    }
    return STATUS_OK;
}
