/* Which columns are the id, the text and the time: by option, else as the corpus remembers, else by name,
 * else by content. A choice by name is left to the format's reader. */
#include "sample.h"

#include "kindred/base/numbers.h"

/* In a corpus that did not record its choice, a column that it has as a field was passed over. */
static bool is_named(const Ingest *ingest, const Sample *sample, Role role) {
    bool is_unrecorded = ingest->request.schema->choices[role].source == CHOICE_UNRECORDED;
    EACH_SAMPLED(column, sample) {
        bool was_passed_over =
            column->is_corpus_field && (is_unrecorded || column->meaning.hint == HINT_PARENT_ID);
        if (sampled_role(sample, column) == role && !was_passed_over)
            return true;
    }
    return false;
}

bool sample_has_known_text(const Ingest *ingest, const Sample *sample) {
    const Choice *text = &ingest->choices[ROLE_TEXT];
    if (text->is_option)
        return role_is_off(ingest, ROLE_TEXT) || sample_has_any_of(sample, text->name);
    return sample_has_remembered(ingest, sample, ROLE_TEXT) || is_named(ingest, sample, ROLE_TEXT);
}

static bool is_chosen(const Ingest *ingest, Str name) {
    bool is_chosen = false;
    for (Role role = 0; role < ROLE_COUNT; role++)
        is_chosen |= str_equal(name, str_from(role_option(ingest, role))) ||
                     names_alike(name, str_from(role_option(ingest, role)));
    for (size_t i = 0; i < ingest->text_name_count; i++)
        is_chosen |= names_alike(name, ingest->text_names[i].name);
    return is_chosen;
}

static double fitness_if_free(const Ingest *ingest, const Sample *sample, const SampledColumn *column,
                              Role role) {
    Role named = sampled_role(sample, column);
    bool is_free =
        !column->is_corpus_field && (named == ROLE_NONE || named == role) && !is_chosen(ingest, column->name);
    return is_free ? column_fitness(ingest, sample, column, role) : 0;
}

/* Nested beside each other, a title and a body are joined as they are at the top of a record. */
static const SampledColumn *sibling(const Sample *sample, const SampledColumn *of, Hint hint) {
    Str parent = {of->name.data, of->name.length - of->leaf.length};
    EACH_SAMPLED(column, sample) {
        if (parent.length && column->meaning.hint == hint && starts_with(column->name, parent) &&
            column->name.length - column->leaf.length == parent.length)
            return column;
    }
    return NULL;
}

/* A `Comment` that few records have, or a `Feedback` of a few stock words, yields to a column with four times
 * as many sentences, unless that is a reply or would stand in for it anyway. */
static bool named_text_is_outdone(const Ingest *ingest, const Sample *sample) {
    size_t named = 0, other = 0;
    EACH_SAMPLED(column, sample) {
        if (sampled_role(sample, column) == ROLE_TEXT) {
            if (is_plainly_text(sample, column) ||
                (column->meaning.hint == HINT_BODY && sample_find(sample, STR("title"))))
                return false;
            named += column->phrases;
        } else if (!column->meaning.hint && !column->is_nested &&
                   !name_suggests(column->name, SUGGESTS_REPLY) &&
                   fitness_if_free(ingest, sample, column, ROLE_TEXT) > 0) {
            other = max_size(other, column->sentences);
        }
    }
    return sample->records >= MANY_RECORDS && other > 4 * named && 4 * other > sample->records;
}

/* As pandas writes a frame by default: one object, with a key for each row. */
static Status refuse_keyed_rows(const SampledColumn *best) {
    return FAIL_FIELD(
        STATUS_INVALID, "invalid_document", "text_field",
        "The input is one object with many texts, such as `%.80s`, each under a key of its own. If they "
        "are rows, write them as a list, as pandas does with orient=\"records\". If it is one "
        "document, name its text with `text_field=`.",
        best->name.data);
}

static bool has_numbered_key(Str path) {
    for (const char *key = path.data, *end; key < path.data + path.length; key = end + 1) {
        end = strchrnul(key, '.');
        if (cell_is_digits((Str){key, (size_t)(end - key)}))
            return true;
    }
    return false;
}

static Status guess(Ingest *ingest, const Sample *sample, Role role) {
    const SampledColumn *best = NULL;
    double highest = 0;
    EACH_SAMPLED(column, sample) {
        double fitness = fitness_if_free(ingest, sample, column, role);
        best = fitness > highest ? column : best;
        highest = fitness > highest ? fitness : highest;
    }
    if (!best)
        return STATUS_OK;
    const SampledColumn *title = sibling(sample, best, HINT_TITLE), *body = sibling(sample, best, HINT_BODY);
    bool is_pair = title && body && (best == title || best == body);
    SCOPED(buffer_free) Buffer rivals = {0}, name = {0};
    size_t rival_count = 0;
    EACH_SAMPLED(column, sample) {
        bool is_named_text = role == ROLE_TEXT && column->filled && !column->is_corpus_field &&
                             sampled_role(sample, column) == role;
        if (column != best && !(is_pair && (column == title || column == body)) &&
            (is_named_text || fitness_if_free(ingest, sample, column, role) > 0)) {
            rivals_add(&rivals, column->name);
            rival_count++;
        }
    }
    if (role == ROLE_TEXT && sample->records == 1 && best->is_nested &&
        rival_count >= (has_numbered_key(best->name) ? 1 : MANY_RECORDS))
        return refuse_keyed_rows(best);
    if (is_pair)
        buffer_printf(&name, "%s,", title->name.data);
    buffer_append_str(&name, is_pair ? body->name : best->name);
    TRY(buffer_status(&name));
    TRY(rivals_warn(ingest, role, buffer_str(&name), &rivals));
    return choice_set(ingest, role, buffer_str(&name), CHOICE_GUESSED);
}

static Status choose(Ingest *ingest, const Sample *sample, Role role, bool may_guess) {
    const ColumnChoice *remembered = &ingest->request.schema->choices[role];
    if (ingest->choices[role].name)
        return STATUS_OK;
    if (sample_has_remembered(ingest, sample, role) &&
        (name_means_none(remembered->name) || !is_chosen(ingest, str_from(remembered->name)))) {
        const SampledColumn *column = sample_find(sample, str_from(remembered->name));
        return choice_set(ingest, role, column ? column->name : str_from(remembered->name),
                          remembered->source);
    }
    bool is_open =
        !is_named(ingest, sample, role) || (role == ROLE_TEXT && named_text_is_outdone(ingest, sample));
    return may_guess && is_open ? guess(ingest, sample, role) : STATUS_OK;
}

/* Without a text, the rows are measurements or categories, and every column is one of them. */
Status roles_choose(Ingest *ingest, Sample *sample) {
    bool may_guess = sample->records && !sample->is_settled && !ingest->request.updates;
    EACH_SAMPLED(column, sample) {
        sample->numeric_columns += column->numbers && column->numbers == column->filled;
        sample->decimal_columns += 2 * column->decimals > column->filled;
    }
    TRY(choose(ingest, sample, ROLE_TEXT, may_guess));
    may_guess &= !role_is_off(ingest, ROLE_TEXT);
    if (!ingest->choices[ROLE_TEXT].name) {
        bool has_text = false;
        EACH_SAMPLED(column, sample) {
            has_text |= sampled_role(sample, column) == ROLE_TEXT;
        }
        may_guess &= has_text;
    }
    TRY(choose(ingest, sample, ROLE_TIME, may_guess));
    return choose(ingest, sample, ROLE_ID, may_guess);
}

void choices_remember(const Ingest *ingest) {
    for (size_t i = 0; i < CHOICE_COUNT && !ingest->request.updates; i++) {
        const Choice *made = &ingest->choices[i];
        ColumnChoice *kept = &ingest->request.schema->choices[i];
        const char *name = made->name ? made->name : "";
        bool is_news = made->is_option || (made->name && kept->source <= CHOICE_UNRECORDED) ||
                       (kept->source == CHOICE_UNRECORDED && *reported_name(ingest->report, i));
        if (is_news && strlen(name) < sizeof kept->name) {
            *kept = (ColumnChoice){.source = made->source, .is_new = true};
            memcpy(kept->name, name, strlen(name));
        }
    }
}
