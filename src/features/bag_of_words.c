/* Each row's terms, from its text or its counts. */
#include "vectorizer.h"

#include "kindred/base/parallel.h"
#include "kindred/features/near_duplicates.h"

enum { ANSWER_WORDS = 4, MOST_ANSWERS = 100 };

void bags_free(Bags *bags) {
    word_table_free(&bags->table);
}

typedef struct {
    const int32_t *word_terms;
    Bags *bags;
    size_t *lengths; /* by chunk */
} Bagging;

/* Leaves the chunk's terms where its words began, and the starts inside it counted from there. */
static Status bag_chunk(void *context, Chunk chunk) {
    const Bagging *bagging = context;
    size_t *starts = bagging->bags->starts, at = starts[chunk.begin], kept = 0;
    uint32_t *items = bagging->bags->terms, *terms = items + at;
    for (size_t bag = chunk.begin; bag < chunk.end; bag++) {
        for (size_t end = starts[bag + 1]; at < end; at++) {
            int32_t term = bagging->word_terms[items[at] & ~WORD_ASIDE];
            terms[kept] = (uint32_t)term;
            kept += term >= 0;
        }
        *(bag + 1 < chunk.end ? &starts[bag + 1] : &bagging->lengths[chunk.index]) = kept;
    }
    return STATUS_OK;
}

/* Takes over the table's sequences. */
static Status bags_of_words(const Run *run, const int32_t *word_terms, Bags *bags) {
    size_t *starts = bags->starts = bags->table.starts, kept = 0;
    size_t chunk_size = rows_a_chunk(starts, bags->count);
    Bagging bagging = {word_terms, bags};
    bags->terms = bags->table.items;
    TRY(ALLOC(&bags->table.arena, bagging.lengths, chunk_count(bags->count, chunk_size)));
    TRY(parallel_for(run, bags->count, chunk_size, bag_chunk, &bagging));
    for (size_t first = 0; first < bags->count; first += chunk_size) {
        size_t length = bagging.lengths[first / chunk_size];
        memmove(bags->terms + kept, bags->terms + starts[first], length * sizeof *bags->terms);
        starts[first] = 0;
        for (size_t bag = first; bag < min_size(first + chunk_size, bags->count); bag++)
            starts[bag] += kept;
        kept += length;
    }
    starts[bags->count] = kept;
    return STATUS_OK;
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
    TRY(terms_of_words(pass->run, stems, word_terms, bags));
    if (options->ngrams[1] > 1)
        TRY(bags_of_ngrams(pass->run, word_terms, options->ngrams, bags));
    else
        TRY(bags_of_words(pass->run, word_terms, bags));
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
