/* The themes that a user gives, as `params.themes` and `params.discover`. */
#pragma once

#include "kindred/base/interner.h"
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
    bool closed;      /* `discover` is false */
    bool is_standing; /* it was checked when it was given, and documents may have gone since */
} GivenThemes;

/* One {"label", "examples", "documents", "keywords"}. */
Status given_theme_read(Arena *arena, const cJSON *object, GivenTheme *theme);

/* Refuses a list past the limits, and two themes that share a label, example, document or keyword. */
Status given_themes_check(const GivenThemes *given);

/* Whether `params`, which may be NULL, has `discover` false. */
Status given_themes_read_closed(Arena *arena, const cJSON *params, bool *closed);

/* Whether a text can join a list whose examples have all been noted in `taken`, as it then is. */
Status given_themes_note_example(StrMap *taken, Str text, bool *is_new);

/* The first two, for the keys `themes` and `discover` of `params`, which may be NULL or lack them. */
Status given_themes_read(Arena *arena, const cJSON *params, GivenThemes *given);

/* Add what those read. An empty list adds nothing, unless it is closed. */
void given_theme_echo(cJSON *object, const GivenTheme *theme);
void given_themes_echo(cJSON *params, const GivenThemes *given);

/* Makes sequences[ids.count], with 0 for a document that is not there. */
Status documents_locate_all(const Snapshot *at, Arena *arena, StrList ids, int64_t **sequences);

/* Refuses an id that the corpus does not have. */
Status given_themes_find_documents(const Snapshot *at, const GivenThemes *given);

/* Takes the ids that the corpus no longer has out of a model's `spec`. */
Status given_themes_redact(const Snapshot *at, const cJSON *resource);

/* The failure for a theme's document that is not to be had. */
Status given_theme_refuse_document(const GivenTheme *theme, Str id);

/* Every label, keyword and example, theme by theme in that order, as it is to be vectorized. */
Status given_themes_texts(Arena *arena, const GivenThemes *given, StrList *texts);
