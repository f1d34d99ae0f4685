/* Judges a label by filing: a sample of the members each go to the label that is nearest to them, by meaning
 * if they have vectors and by shared terms. A label's worth is the share of its own cluster that it draws,
 * less what it takes from the others. */
#pragma once

#include "description_steps.h"

/* One of a cluster's phrases, with `second` the same as `first`, or a pair of them. */
typedef struct {
    uint32_t first, second;
    float scale; /* takes the sum of the two to the length of one */
} LabelOption;

typedef struct FiledMember FiledMember;

/* Starts with `corpus` alone. */
typedef struct {
    const CorpusProfile *corpus;
    size_t k, size;
    FiledMember *members; /* [size] */
    Matrix vectors;       /* [size]; no columns without an encoder */
    Matrix holders;       /* sparse [terms][size] */
    float common;         /* the mean cosine of two members */
    float *claims;        /* [size][k + 1]: how near each cluster's present label is, and nowhere */

    /* For the cluster whose turn it is. */
    size_t cluster;
    float *nearness;        /* [candidates][size] */
    float *stakes, *bounds; /* [size]: what it gains by being nearer to a member than the bound */
    float *verdicts;        /* [size] */
    Arena arena;
} Filing;

Status filing_begin(Filing *filing, bool by_meaning);

/* `vectors` has a row for each of the cluster's candidates, if filing is by meaning. */
void filing_take_turn(Filing *filing, size_t cluster, const float *vectors);

/* Of that cluster's options, against the labels that the others have adopted. */
float filing_worth(const Filing *filing, LabelOption option);
void filing_adopt(Filing *filing, LabelOption option);
