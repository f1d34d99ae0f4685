/* What a fit leaves behind for reading. docs/internals/arrays.md lists the arrays that it comes from. */
#pragma once

#include "kindred/cluster/clustering.h"
#include "kindred/describe/description.h"

/* Documents and their clusters, in order of arrival. */
typedef struct {
    size_t count;
    Str *ids;
    Assignments assignments; /* with `reasons` for all */
    size_t k;
    int64_t *sequences, *times; /* in place of ids, for members that are picked anew at each read */
} Members;

/* From rows to documents, giving each that has no row its reason. */
Status members_from_rows(Arena *arena, const Features *features, const Assignments *by_row, size_t k,
                         Members *members);

typedef enum {
    FIT_SUMMARY,     /* FitSummary */
    FIT_MEMBERS,     /* FitMembers */
    FIT_MEMBER_IDS,  /* an Interner that numbers them */
    FIT_DESCRIPTION, /* Description */
    FIT_TREES,       /* FitTrees */
    FIT_VECTORIZER,  /* a Bundle: its state, without deleted words */
} FitPart;

/* Each Str but the labels is a JSON object. */
typedef struct {
    size_t k, trial_count;
    Str *labels, *clusters; /* [k] */
    Str *metrics;           /* [1] */
    Str *selection;         /* [trial_count] */
} FitSummary;

typedef struct {
    Members members;
    int64_t removal_count;   /* corpus_removal_count() when they were read */
    Silhouettes silhouettes; /* whose `rows` are members */
} FitMembers;

typedef struct {
    Tree documents; /* `row_leaves` by member; no leaves for a flat model */
    Tree clusters;
} FitTrees;

typedef enum { OVER_DOCUMENTS, OVER_CLUSTERS } TreeChoice;

extern const char *const tree_choice_names[];

/* The tree that `*over` names: a TreeChoice, or OPTION_UNSET for the finer of those that there are. */
Status trees_choose(const FitTrees *trees, int *over, Tree *tree);
