#include "sample.h"

#include "../values/prose.h"
#include "timestamps.h"

/* A column that is empty in the first few records is too sparse to be the id or the time. */
enum { MOST_RECORDS = 1000, MOST_CELLS = 100000, FEW_RECORDS = 8, LONGEST_TOKEN = 256, SHORTEST_CODE = 4 };

static Status find_column(const Ingest *ingest, Sample *sample, Str name, Str leaf, SampledColumn **column) {
    uint32_t number;
    TRY(buffer_reserve(&sample->columns, sizeof **column));
    TRY(interner_add(&sample->names, name, &number));
    if (number == BUFFER_COUNT(&sample->columns, SampledColumn)) {
        name = interner_get(&sample->names, number);
        bool is_nested = leaf.data;
        leaf = is_nested ? leaf : name;
        SampledColumn added = {.name = name,
                               .is_nested = is_nested,
                               .leaf = {name.data + name.length - leaf.length, leaf.length},
                               .meaning = name_meaning(leaf),
                               .is_corpus_field =
                                   schema_find(ingest->request.schema, name) != INTERNER_ABSENT,
                               .is_named_as_id = name_suggests(leaf, SUGGESTS_ID),
                               .is_named_as_time = name_suggests(leaf, SUGGESTS_TIME)};
        buffer_append(&sample->columns, &added, sizeof added);
    }
    *column = &BUFFER_ITEMS(&sample->columns, SampledColumn)[number];
    return STATUS_OK;
}

static bool has_digit(Str value) {
    for (size_t at = 0; at < value.length; at++)
        if (count_digits(value, at))
            return true;
    return false;
}

/* Without a name to say so, a number is no time, and nor is 4.12.10, which may be a version. */
static bool observe_time(const Ingest *ingest, SampledColumn *column, Str value, bool is_number) {
    WrittenTime written;
    bool is_named = column->is_named_as_time || column->meaning.role == ROLE_TIME;
    if (is_named && is_number && ingest->report->input != INPUT_NAMES[INPUT_JSON] &&
        is_spreadsheet_day(value))
        return true;
    if (is_number)
        return is_named && reads_as_time(ingest, value);
    if (!written_time_parse(value, &written))
        return false;
    column->clocks += written.has_clock;
    if (written.needs_order)
        dates_observe(&column->dates, value);
    return written.has_clock || !written.needs_order || written.year_is_last || is_named ||
           memchr(value.data, '/', value.length);
}

Status sample_add(const Ingest *ingest, Sample *sample, Str name, Str leaf, Str value) {
    SampledColumn *column;
    if (sample->cells++ >= 2 * MOST_CELLS || sample->names.count > 2 * ingest->request.limits.fields)
        return STATUS_OK;
    TRY(find_column(ingest, sample, name, leaf, &column));
    value = cell_trim(value);
    if (cell_absence(value) != PRESENT || text_is_empty(value))
        return STATUS_OK;
    NumberStyle style = cell_number_style(value);
    bool is_whole = style == WHOLE_NUMBER || cell_is_digits(cell_without_point(value));
    bool is_time = column->filled - column->times < FEW_RECORDS + column->times &&
                   observe_time(ingest, column, value, style != NOT_A_NUMBER);
    column->filled++;
    column->times += is_time;
    column->numbers += style != NOT_A_NUMBER;
    column->decimals += style != NOT_A_NUMBER && !is_whole;
    if (style != NOT_A_NUMBER && !is_whole)
        return STATUS_OK;
    if (value.length <= LONGEST_TOKEN && !memchr(value.data, ' ', value.length)) {
        column->tokens++;
        column->codes += value.length >= SHORTEST_CODE && has_digit(value);
    }
    uint64_t hash = str_hash(value, str_hash(name, 0));
    size_t known = sample->values.count;
    uint32_t number;
    TRY(interner_add(&sample->values, (Str){(const char *)&hash, sizeof hash}, &number));
    column->repeats += number < known;
    if (number < known || style != NOT_A_NUMBER || is_time)
        return STATUS_OK;
    Wording wording = wording_of(value);
    column->words += wording.words;
    column->phrases += wording.is_phrase;
    column->sentences += wording.is_sentence;
    return STATUS_OK;
}

const SampledColumn *sample_find(const Sample *sample, Str name) {
    const SampledColumn *found = NULL;
    EACH_SAMPLED(column, sample) {
        if (str_equal(column->name, name) || (!found && names_alike(column->name, name)))
            found = column;
    }
    return found;
}

Role sampled_role(const Sample *sample, const SampledColumn *column) {
    NameMeaning meaning = column->meaning;
    bool is_ours = meaning.rank <= 1;
    if (column->is_nested)
        return ROLE_NONE;
    if (meaning.role == ROLE_TEXT)
        is_ours |= column->filled ? column->numbers < column->filled
                                  : meaning.hint == HINT_BODY && sample_find(sample, STR("title"));
    else if (meaning.role == ROLE_TIME)
        is_ours |= column->times && 2 * column->times >= column->filled;
    else
        is_ours |= meaning.hint != HINT_PARENT_ID || (column->filled && !column->repeats);
    return is_ours ? meaning.role : ROLE_NONE;
}

bool is_plainly_text(const Sample *sample, const SampledColumn *column) {
    return column->meaning.rank <= 1 ||
           (sample->records >= FEW_RECORDS && 4 * column->phrases > sample->records);
}

static bool could_still_be(const Sample *sample, const SampledColumn *column, Role role) {
    if (!column->filled)
        return sample->records < FEW_RECORDS;
    return role == ROLE_TIME ? column->times : column->is_named_as_id && !column->repeats;
}

bool sample_has_any_of(const Sample *sample, const char *names) {
    bool found = sample_find(sample, str_from(names));
    for (size_t length; !found && *names; names += length + (names[length] == ',')) {
        length = strcspn(names, ",");
        found = sample_find(sample, cell_trim((Str){names, length}));
    }
    return found;
}

/* A remembered `none` holds where it kept a column as a field, which would otherwise be taken now. */
static bool keeps_a_field(const Ingest *ingest, const Sample *sample, Role role) {
    EACH_SAMPLED(column, sample) {
        if (column->is_corpus_field && sampled_role(sample, column) == role)
            return !sample->is_settled && !(role == ROLE_ID && ingest->request.updates);
    }
    return false;
}

/* A guess yields to a column that now comes under our own name for the role. */
bool sample_has_remembered(const Ingest *ingest, const Sample *sample, Role role) {
    const ColumnChoice *choice = &ingest->request.schema->choices[role];
    if (choice->source <= CHOICE_UNRECORDED)
        return false;
    EACH_SAMPLED(column, sample) {
        if (choice->source == CHOICE_GUESSED && !column->is_corpus_field && !column->meaning.rank &&
            sampled_role(sample, column) == role)
            return false;
    }
    return name_means_none(choice->name) ? keeps_a_field(ingest, sample, role)
                                         : sample_has_any_of(sample, choice->name);
}

static bool is_open(const Ingest *ingest, const Sample *sample, Role role) {
    if (ingest->choices[role].name || sample_has_remembered(ingest, sample, role))
        return false;
    bool is_named = false, has_candidate = role == ROLE_TEXT;
    EACH_SAMPLED(column, sample) {
        if (sampled_role(sample, column) == role && column->meaning.hint != HINT_PARENT_ID)
            is_named |= !column->is_corpus_field &&
                        (role != ROLE_TEXT || sample->is_settled || is_plainly_text(sample, column));
        has_candidate |= could_still_be(sample, column, role);
    }
    ChoiceSource remembered = ingest->request.schema->choices[role].source;
    return !is_named && (remembered > CHOICE_UNRECORDED || (has_candidate && !sample->is_settled) ||
                         (remembered && sample->records < FEW_RECORDS));
}

void sample_end_record(const Ingest *ingest, Sample *sample) {
    size_t records = ++sample->records;
    sample->is_cut = records == MOST_RECORDS || sample->cells >= MOST_CELLS;
    if (records == 1 || records == FEW_RECORDS)
        sample->is_cut |= !is_open(ingest, sample, ROLE_ID) && !is_open(ingest, sample, ROLE_TEXT) &&
                          !is_open(ingest, sample, ROLE_TIME);
}

void sample_free(Sample *sample) {
    interner_free(&sample->names);
    interner_free(&sample->values);
    buffer_free(&sample->columns);
    *sample = (Sample){0};
}
