/* How well a column suits the id, the text or the time, by what it holds. Its name only tips the scale. */
#include "sample.h"

enum { MANY_SENTENCES = 12, LONG_SENTENCE = 7, MANY_NUMBERS = 4, MANY_DECIMALS = 3 };

static Str parent_of(const SampledColumn *column) {
    return (Str){column->name.data, column->name.length - column->leaf.length};
}

/* A text is many different sentences. The answers to choose from may be sentences too, but repeat. Different
 * phrases do where the name suggests a text, or the table has little else; any words do in a corpus whose
 * texts came from some column that it does not have as a field. */
static double text_fitness(const Ingest *ingest, const Sample *sample, const SampledColumn *column) {
    bool is_named = column->meaning.role == ROLE_TEXT;
    bool is_suggested = is_named || name_suggests(column->leaf, SUGGESTS_TEXT);
    bool is_label = !is_suggested && name_suggests(column->leaf, SUGGESTS_LABEL);
    size_t distinct = column->filled - column->repeats;
    bool is_varied =
        2 * distinct > column->filled || (distinct >= MANY_SENTENCES && 4 * distinct >= column->filled);
    bool is_long = column->words >= LONG_SENTENCE * distinct;
    bool has_sentences = column->sentences && 4 * column->sentences >= distinct &&
                         (is_varied || (is_long && column->sentences >= MANY_SENTENCES));
    bool has_phrases =
        column->phrases && 3 * column->phrases >= distinct &&
        (is_suggested ? is_varied || (distinct >= MANY_SENTENCES && 20 * distinct >= column->filled)
                      : is_varied && distinct >= MANY_SENTENCES / 2 &&
                            (sample->is_survey || sample->numeric_columns < MANY_NUMBERS));
    bool is_among_measurements =
        sample->decimal_columns >= MANY_DECIMALS && 2 * sample->decimal_columns >= sample->names.count;
    bool suits = is_among_measurements && !is_named
                     ? has_sentences && is_long && 2 * column->filled >= sample->records
                 : is_label ? has_sentences && is_long && !name_suggests(column->leaf, SUGGESTS_ADDRESS)
                            : (has_sentences || has_phrases) && 20 * column->filled >= sample->records;
    bool is_unrecorded = ingest->request.schema->choices[ROLE_TEXT].source == CHOICE_UNRECORDED;
    if (!suits && (!is_unrecorded || column->codes == column->filled))
        return 0;
    double weight = is_named ? 4 : is_suggested ? 2 : is_label ? 0.5 : 1;
    bool is_anothers =
        name_suggests(parent_of(column), SUGGESTS_OTHER_THING) || name_suggests(column->name, SUGGESTS_REPLY);
    return (double)(column->words + (suits ? 4 * column->sentences : 0)) * (suits ? weight : weight / 16) /
           (is_anothers ? 16 : 1);
}

static bool has_unclear_dates(const Ingest *ingest, const Sample *sample, const DateEvidence *dates) {
    if (ingest->date_order)
        return false;
    return dates->year_is_unsure || (*dates->day_first && *dates->month_first) ||
           (*dates->unsure && !*dates->day_first && !*dates->month_first && !sample->is_cut);
}

/* Of several times, a record's own is when it began. */
static double time_fitness(const Ingest *ingest, const Sample *sample, const SampledColumn *column) {
    if (10 * column->times < 9 * column->filled || 5 * column->times < 4 * sample->records ||
        has_unclear_dates(ingest, sample, &column->dates) ||
        name_suggests(column->name, SUGGESTS_OTHER_TIME) ||
        name_suggests(parent_of(column), SUGGESTS_OTHER_THING))
        return 0;
    bool is_first = column->meaning.role == ROLE_TIME || name_suggests(column->leaf, SUGGESTS_FIRST_TIME);
    bool is_later =
        name_suggests(column->name, SUGGESTS_LATER_TIME) || name_suggests(column->leaf, SUGGESTS_OTHER_THING);
    return 1 +
           (is_later   ? 0
            : is_first ? 8
                       : 4) +
           2 * (column->clocks || column->numbers) + (column->times == sample->records);
}

/* An id is filled, never repeats, is named as one and lies on the way to the text. */
static double id_fitness(const Ingest *ingest, const Sample *sample, const SampledColumn *column) {
    Str text = str_from(ingest->choices[ROLE_TEXT].name);
    if (column->tokens < sample->records || column->repeats || !starts_with(text, parent_of(column)))
        return 0;
    bool is_first = column == BUFFER_ITEMS(&sample->columns, SampledColumn);
    bool are_codes = column->codes == column->tokens;
    bool is_unrecorded = ingest->request.schema->choices[ROLE_ID].source == CHOICE_UNRECORDED;
    if (!column->is_named_as_id)
        return is_unrecorded && are_codes && !column->times ? 0.5 : 0;
    bool is_own = column->meaning.role == ROLE_ID || name_is_id_of(column->leaf, text);
    bool says_id = name_ends_in_id(column->leaf);
    if (column->meaning.hint == HINT_PARENT_ID ||
        (!is_unrecorded && !is_own &&
         (name_suggests(column->leaf, SUGGESTS_OTHER_THING) || !(says_id || are_codes) ||
          !(is_first || sample->records >= MANY_RECORDS))))
        return 0;
    return 1 + 4 * is_own + 2 * is_first + says_id;
}

double column_fitness(const Ingest *ingest, const Sample *sample, const SampledColumn *column, Role role) {
    return (role == ROLE_ID     ? id_fitness
            : role == ROLE_TEXT ? text_fitness
                                : time_fitness)(ingest, sample, column);
}
