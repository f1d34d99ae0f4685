/* What the columns of an upload's first records hold. Any format's reader fills one in, and then calls
 * roles_choose() before it reads the upload from its start. */
#pragma once

#include "record.h"

/* What fewer records than this show may be chance. */
enum { MANY_RECORDS = 20 };

typedef struct {
    Str name;
    Str leaf;            /* what follows the last dot of a nested key; else the name */
    NameMeaning meaning; /* of the leaf */
    bool is_nested, is_corpus_field, is_named_as_id, is_named_as_time;

    size_t filled, repeats, numbers, decimals, times, clocks;
    size_t tokens, codes;             /* could be ids; those of them that are long and have a digit */
    size_t words, phrases, sentences; /* among the distinct values */
    DateEvidence dates;
} SampledColumn;

/* Starts as {0}. */
typedef struct {
    Interner names, values;
    Buffer columns;
    size_t records, cells;
    size_t numeric_columns, decimal_columns;
    bool is_survey;
    bool is_cut;     /* more records may follow */
    bool is_settled; /* the format says what each part is, so nothing is to be guessed */
} Sample;

#define EACH_SAMPLED(column, sample)                                                                         \
    for (const SampledColumn *column = BUFFER_ITEMS(&(sample)->columns, SampledColumn);                      \
         column && column < BUFFER_ITEMS(&(sample)->columns, SampledColumn) + (sample)->names.count;         \
         column++)

/* `leaf` is the end of `name` if the key is nested, and otherwise absent. `value` may be empty. */
Status sample_add(const Ingest *ingest, Sample *sample, Str name, Str leaf, Str value);

/* Sets `is_cut` once more records could not change the choice, or enough have been seen. */
void sample_end_record(const Ingest *ingest, Sample *sample);

/* By its exact name, or else by a like one. NULL if there is none. */
const SampledColumn *sample_find(const Sample *sample, Str name);

/* `names` is one name, or several with commas. */
bool sample_has_any_of(const Sample *sample, const char *names);

/* Whether the corpus remembers a column for this choice that the sample has. */
bool sample_has_remembered(const Ingest *ingest, const Sample *sample, Role role);

/* The role that the column has by its name, if its values bear that out. */
Role sampled_role(const Sample *sample, const SampledColumn *column);

/* Whether a column that is named as the text is so beyond doubt: by our own name, or by its many phrases. */
bool is_plainly_text(const Sample *sample, const SampledColumn *column);
void sample_free(Sample *sample);

/* guess_columns.c: above zero if the column could have the role, and the higher the likelier. */
double column_fitness(const Ingest *ingest, const Sample *sample, const SampledColumn *column, Role role);

/* choose_columns.c: fills in `ingest->choices` where no option does. */
Status roles_choose(Ingest *ingest, Sample *sample);

/* Whether the text is known without a guess: by an option, the corpus's memory or its name. */
bool sample_has_known_text(const Ingest *ingest, const Sample *sample);

/* Leaves the upload's choices in the schema, for later uploads. */
void choices_remember(const Ingest *ingest);
