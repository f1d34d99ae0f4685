/* Judges a label by filing: a sample of the members each go to the label that is nearest to them, by meaning
 * if they have vectors and by shared terms. A label's worth is the share of its own cluster that it draws,
 * less what it takes from the others. */
#pragma once

#include "description_steps.h"

#include "kindred/features/phrase_vectors.h"

/* Some of a cluster's candidates, joined. */
typedef struct {
    uint32_t count, parts[LABEL_PARTS];
} LabelOption;

typedef struct FiledMember FiledMember;

/* Starts with `corpus` alone. */
typedef struct {
    const CorpusProfile *corpus;
    size_t k, size;
    FiledMember *members;  /* [size] */
    Matrix vectors;        /* [size]; no columns without an encoder */
    PhraseVectors phrases; /* all the candidates, cluster by cluster, and then the brand's handles */
    Matrix holders;        /* sparse [terms][size] */
    float common;          /* the mean cosine of two members */
    float offset;          /* the nearness of any label to any member, on average */
    float *claims;         /* [size][k + 1]: how near each cluster's present label is, and nowhere */

    /* For the cluster whose turn it is. */
    size_t cluster, first_phrase;
    ClusterProfile *profile;
    float *nearness;                    /* [candidates][size] */
    float affinities[LABEL_CANDIDATES]; /* how much nearer each is to its members than to others; at most 1 */
    float *stakes, *bounds;             /* [size]: what it gains by being nearer to a member than the bound */
    float *contrasts; /* [size]: weights for a mean over its members, less a mean over all */
    float *verdicts;  /* [size] */
    Arena arena;
} Filing;

Status filing_begin(Filing *filing, bool by_meaning);

void filing_take_turn(Filing *filing, size_t cluster, size_t first_phrase);

/* Of two of its candidates: 1 if they mean the same, and 0 if they are no nearer than two members. */
float filing_likeness(const Filing *filing, uint32_t first, uint32_t second);

/* Of that cluster's options, against the labels that the others have adopted. */
float filing_worth(const Filing *filing, const LabelOption *option);
void filing_adopt(Filing *filing, const LabelOption *option);
