/* Option tables. One row gives an option's type, default, bounds and help; validation, echoed specs,
 * --help and the dashboard's forms all come from it. A table ends with {0}. */
#pragma once

#include "kindred/base/str.h"

/* Each type's C member, and its value when unset. */
typedef enum {
    OPTION_INTEGER, /* int64_t; OPTION_UNSET. With `choices`, it may be OPTION_WORD() of one. */
    OPTION_NUMBER,  /* double; NAN */
    OPTION_BOOLEAN, /* int; OPTION_UNSET */
    OPTION_CHOICE,  /* int, an index into `choices`; OPTION_UNSET */
    OPTION_TEXT,    /* const char *; NULL */
    OPTION_LIST,    /* TextList; as text, comma-separated */
    OPTION_RANGE,   /* int64_t[2], low and high; as text, "1,2" */
} OptionType;

enum { OPTION_UNSET = -1 };

/* From an index into `choices` to an integer option's value, and back. */
#define OPTION_WORD(choice) (-2 - (choice))

/* A list of strings, or instead one of the option's `choices`. */
typedef struct {
    int choice;         /* OPTION_UNSET for a list */
    const char **items; /* NULL when unset or a choice */
    size_t count;
} TextList;

typedef struct {
    const char *name;
    OptionType type;
    size_t offset;        /* of the member */
    const char *fallback; /* the default, as text; NULL leaves it unset, for the data to decide */
    const char *help;
    double min, max;            /* inclusive; for integers, numbers and ranges */
    const char *const *choices; /* ends with NULL */
} Option;

#define CHOICES(...) ((const char *const[]){__VA_ARGS__, NULL})

static inline void *option_member(const Option *option, const void *values) {
    return (char *)values + option->offset;
}

Status options_reset(Arena *arena, const Option *table, void *values);

/* Copies the rows of `more` to the end of table[capacity], which is all zeros past its own and has room. */
void options_append(Option *table, size_t capacity, const Option *more);

/* Fails with the names that would be right. */
Status options_find(const Option *table, const char *name, const Option **option);

/* Fails with the option's name, its range and the value given. */
Status option_parse(Arena *arena, const Option *option, const char *text, void *values);

/* The failure for a value of the wrong kind; `given` is how the user wrote it. */
Status option_refuse(const Option *option, const char *given);

bool option_is_set(const Option *option, const void *values);
