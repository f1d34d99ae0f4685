/* Finished themes: all that is needed to assign a document, whether or not the fit saw it. */
#pragma once

#include "discriminant.h"
#include "kindred/cluster/algorithm.h"
#include "profiles.h"

typedef struct {
    size_t k;
    Profiles profiles;         /* if the content has terms */
    Discriminant discriminant; /* if it has vectors */
    float typical_cosine;      /* the mean, over the sample, of a document's with its theme */
} Themes;

/* From labels[sample.count], below k, for the rows that `space` was made of. `distinct` starts with those;
 * the rest of it is assigned and then teaches the themes the words that the sample lacks. */
Status themes_learn(const Run *run, Arena *arena, const Content *content, RowList distinct,
                    const Space *space, const int32_t *labels, Themes *themes);

/* A row's score is c / (c + typical_cosine), where c is its cosine with its theme, so 0.5 is an ordinary fit
 * in any corpus. A text with no term of any theme is left unassigned. */
Status themes_assign(const Run *run, Arena *arena, const Themes *themes, const Content *content,
                     Assignments *assignments);

/* As the arrays k (u64) and typical_cosine (f32), beside those of the profiles and the discriminant. */
Status themes_save(const Themes *themes, const Content *content, Bundle *bundle);

/* Borrows from the bundle. Fails as damaged unless it suits content like this. */
Status themes_load(const Bundle *bundle, const Content *content, Themes *themes);
