/* Each row's terms, from its text or its counts. Words that share a stem become one term. */
#include "vectorizer.h"

#include "kindred/features/near_duplicates.h"

enum { HASHTAG_DISCOUNT = 8, ANSWER_WORDS = 4, MOST_ANSWERS = 100 };

void bags_free(Bags *bags) {
    word_table_free(&bags->table);
}

static bool is_better_spelling(Str word, uint32_t occurrences, Str best, uint32_t best_occurrences) {
    if (occurrences != best_occurrences)
        return occurrences > best_occurrences;
    return word.length != best.length ? word.length < best.length : str_compare(word, best) < 0;
}

/* Gives the words that share a stem one term. */
static Status merge_words(const Lexicon *lexicon, const Str *word_stems, int32_t *word_terms, Bags *bags) {
    WordTable *table = &bags->table;
    SCOPED(interner_free) Interner stems = {0};
    Str *term_stems, *spellings;
    uint32_t *occurrences;
    TRY(ALLOC(&table->arena, term_stems, table->words.count));
    TRY(ALLOC(&table->arena, spellings, table->words.count));
    TRY(ALLOC(&table->arena, occurrences, table->words.count));
    for (uint32_t word = 0, term; word < table->words.count; word++) {
        word_terms[word] = -1;
        if (!word_stems[word].length)
            continue;
        term = (uint32_t)bags->word_count;
        if (lexicon->social || lexicon->snowball || lexicon->porter)
            TRY(interner_add(&stems, word_stems[word], &term));
        bags->word_count += term == bags->word_count;
        word_terms[word] = (int32_t)term;
        term_stems[term] = word_stems[word];
        Str spelling = interner_get(&table->words, word);
        /* A word reads better than its hashtag. */
        uint32_t uses = table->occurrences[word] / (spelling.data[0] == '#' ? HASHTAG_DISCOUNT : 1);
        if (!spellings[term].data || is_better_spelling(spelling, uses, spellings[term], occurrences[term])) {
            spellings[term] = spelling;
            occurrences[term] = uses;
        }
    }
    bags->term_count = bags->word_count;
    bags->stems = term_stems;
    bags->spellings = spellings;
    return STATUS_OK;
}

/* Takes over the table's sequences. */
static void bags_of_words(const int32_t *word_terms, Bags *bags) {
    size_t *starts = bags->starts = bags->table.starts;
    uint32_t *items = bags->terms = bags->table.items;
    for (size_t bag = 0, at = 0, kept = 0; bag < bags->count; starts[++bag] = kept)
        for (size_t end = starts[bag + 1]; at < end; at++) {
            int32_t term = word_terms[items[at] & ~WORD_ASIDE];
            items[kept] = (uint32_t)term;
            kept += term >= 0;
        }
}

/* Whether the corpus is mostly a few short texts over and over, such as "yes", "no" and "not sure". Copies
 * are neighbours. */
static bool are_stock_answers(const Str *texts, const size_t *word_starts, size_t count) {
    size_t answers = 0, strays = count;
    for (size_t first = 0, end; first < count; first = end) {
        for (end = first + 1; end < count && str_equal(texts[end], texts[first]);)
            end++;
        if (end - first >= REPEAT_COPIES && word_starts[first + 1] - word_starts[first] <= ANSWER_WORDS) {
            answers++;
            strays -= end - first;
        }
    }
    return answers >= 2 && answers <= MOST_ANSWERS && strays * STRAYS_ONE_IN <= count;
}

Status bags_from_texts(const Pass *pass, Bags *bags) {
    const Vectorizer *vectorizer = pass->vectorizer;
    Vectorizer *learner = pass->learner;
    const FeatureOptions *options = &vectorizer->options;
    Arena *scratch = &bags->table.arena;
    Str *texts, *stems;
    int32_t *word_terms;
    size_t rows = pass->features->rows;
    bags->kept = learner ? options->kept_count : 0;
    bags->count = rows + bags->kept;
    TRY(ALLOC(scratch, texts, bags->count));
    for (size_t row = 0; row < bags->count; row++)
        texts[row] = row < rows ? pass->dataset->texts[pass->features->row_documents[row]]
                                : options->kept_texts[row - rows];
    TRY(word_table_read(pass->run, vectorizer->lexicon.social, texts, bags->count, &bags->table));
    if (learner && !options->stop_words.items && are_stock_answers(texts, bags->table.starts, rows))
        learner->lexicon.stop_words = false;
    if (learner)
        TRY(lexicon_fit(pass->run, pass->arena, &bags->table, texts, options->stop_words.items,
                        options->stop_words.count, &learner->lexicon));
    if (pass->encoder)
        TRY(meaning_note_languages(pass, &bags->table));
    for (size_t row = 0; row < rows; row++)
        bags->distinct_texts += !row || !str_equal(texts[row], texts[row - 1]);

    TRY(lexicon_stems(pass->run, scratch, &vectorizer->lexicon, &bags->table.words, &stems));
    TRY(ALLOC(scratch, word_terms, bags->table.words.count));
    TRY(merge_words(&vectorizer->lexicon, stems, word_terms, bags));
    if (options->ngrams[1] > 1)
        TRY(bags_of_ngrams(pass->run, word_terms, options->ngrams, bags));
    else
        bags_of_words(word_terms, bags);
    bags->count = rows;
    return STATUS_OK;
}

Status bags_from_counts(const CountTable *counts, const Features *features, Bags *bags) {
    Arena *scratch = &bags->table.arena;
    size_t total = features->rows ? counts->starts[features->documents] : 0, kept = 0;
    bags->count = features->rows;
    bags->term_count = bags->word_count = counts->name_count;
    bags->stems = bags->spellings = counts->names;
    TRY(ALLOC(scratch, bags->starts, bags->count + 1));
    TRY(ALLOC(scratch, bags->terms, total));
    TRY(ALLOC(scratch, bags->values, total));
    for (size_t row = 0; row < bags->count; bags->starts[++row] = kept) {
        size_t document = features->row_documents[row];
        for (size_t at = counts->starts[document]; at < counts->starts[document + 1]; at++) {
            bags->terms[kept] = counts->terms[at];
            bags->values[kept] = counts->values[at];
            kept += counts->values[at] > 0;
        }
    }
    return STATUS_OK;
}
