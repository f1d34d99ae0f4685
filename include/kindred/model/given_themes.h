/* The themes that a user gives, as `params.themes` and `params.discover`. */
#pragma once

#include "kindred/corpus/snapshot.h"
#include "kindred/render/json.h"

enum {
    MOST_GIVEN_THEMES = 500,
    MOST_GUIDES = 10000, /* examples, documents and keywords, in all */
    MOST_EXAMPLE_BYTES = 10000,
};

typedef struct {
    Str *items;
    size_t count;
} StrList;

typedef struct {
    Str label;
    StrList examples, documents, keywords;
} GivenTheme;

typedef struct {
    GivenTheme *themes;
    size_t count;
    bool closed; /* `discover` is false */
} GivenThemes;

/* One {"label", "examples", "documents", "keywords"}. */
Status given_theme_read(Arena *arena, const cJSON *object, GivenTheme *theme);

/* Refuses a list past the limits, and two themes that share a label, example, document or keyword. */
Status given_themes_check(const GivenThemes *given);

/* Both, for the keys `themes` and `discover` of `params`, which may be NULL or lack them. */
Status given_themes_read(Arena *arena, const cJSON *params, GivenThemes *given);

/* Add what those read. An empty list adds nothing. */
void given_theme_echo(cJSON *object, const GivenTheme *theme);
void given_themes_echo(cJSON *params, const GivenThemes *given);

/* Refuses an id that the corpus does not have. */
Status given_themes_find_documents(const Snapshot *at, const GivenThemes *given);

/* Takes the ids that the corpus no longer has out of a model's `spec`. */
Status given_themes_redact(const Snapshot *at, const cJSON *resource);

/* The failure for a theme's document that is not to be had. */
Status given_theme_refuse_document(const GivenTheme *theme, Str id);

/* Every label, keyword and example, theme by theme in that order, as it is to be vectorized. */
Status given_themes_texts(Arena *arena, const GivenThemes *given, StrList *texts);
