/* The labels that a cluster's phrases can make, alone or joined, in order of merit plus worth in filing. */
#pragma once

#include "label_filing.h"

/* This many of the best phrases, and then of the best pairs, are tried with each of the best phrases. */
enum { LEADERS = 4, FOLLOWERS = 40, MOST_OPTIONS = LABEL_CANDIDATES + 2 * LEADERS * FOLLOWERS + 1 };

typedef struct {
    const Filing *filing;
    size_t count;
    LabelOption options[MOST_OPTIONS];
    float scores[MOST_OPTIONS];
    uint32_t order[MOST_OPTIONS]; /* best first */
} OptionRanking;

/* For the cluster whose turn it is in the filing, of up to `parts` candidates each. */
Status options_rank(OptionRanking *ranking, size_t parts);

static inline const LabelOption *option_ranked(const OptionRanking *ranking, size_t rank) {
    return &ranking->options[ranking->order[rank]];
}

bool option_is_former(const Filing *filing, const LabelOption *option);

/* The option as one candidate. */
Status option_write(const Filing *filing, const LabelOption *option, LabelCandidate *label);
