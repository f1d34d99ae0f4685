/* Which terms become columns, in the order of their stems. Thresholds and IDF are scikit-learn's. */
#include "vectorizer.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"

#include <math.h>

enum { PRUNE_FROM_TEXTS = 1000, CHECK_EVERY = 1 << 16, PREFETCH_AHEAD = 8 };

typedef struct {
    uint32_t documents, last_bag;
} Tally;

/* In place of a tally's last bag, once all are counted: the term stays, however rare. */
static const uint32_t KEPT = UINT32_MAX;

typedef struct {
    Str stem; /* first, for str_sort_items() */
    uint32_t term;
} Candidate;

typedef struct {
    const Bags *bags;
    Tally **parts; /* by chunk, then by term */
} Tallying;

static Status tally_part(void *context, Chunk chunk) {
    const Tallying *tallying = context;
    const Bags *bags = tallying->bags;
    Tally *tallies = tallying->parts[chunk.index];
    claim_pages((char *)tallies, bags->term_count * sizeof *tallies);
    for (uint32_t bag = (uint32_t)chunk.begin; bag < chunk.end; bag++)
        for (size_t at = bags->starts[bag]; at < bags->starts[bag + 1]; at++) {
            Tally *tally = &tallies[bags->terms[at]];
            tally->documents += tally->last_bag != bag + 1;
            tally->last_bag = bag + 1;
        }
    return STATUS_OK;
}

static Status tally_terms(const Run *run, const Bags *bags, Tally *tallies) {
    SCOPED(arena_free) Arena scratch = {0};
    Tallying tallying = {bags};
    /* The further parts take no more memory than the bags do. */
    size_t affordable =
        bags->starts[bags->count] * sizeof *bags->terms / ((bags->term_count + 1) * sizeof(Tally));
    size_t parts = min_size(run_threads(run), 1 + affordable);
    TRY(ALLOC(&scratch, tallying.parts, parts));
    tallying.parts[0] = tallies;
    for (size_t part = 1; part < parts; part++)
        TRY(ALLOC(&scratch, tallying.parts[part], bags->term_count));
    TRY(parallel_for(run, bags->count, bags->count / parts + 1, tally_part, &tallying));
    for (size_t part = 1; part < parts; part++)
        for (size_t term = 0; term < bags->term_count; term++)
            tallies[term].documents += tallying.parts[part][term].documents;
    for (size_t at = bags->starts[bags->count]; at < bags->starts[bags->count + bags->kept]; at++)
        tallies[bags->terms[at]].last_bag = KEPT;
    return STATUS_OK;
}

typedef struct {
    double fewest, most;
} Bounds;

static bool is_within(Tally tally, Bounds bounds) {
    return (tally.last_bag == KEPT) | ((tally.documents >= bounds.fewest) & (tally.documents <= bounds.most));
}

static size_t count_within(const Bags *bags, const Tally *tallies, Bounds bounds) {
    size_t count = 0;
    for (size_t term = 0; term < bags->term_count; term++)
        count += is_within(tallies[term], bounds);
    return count;
}

/* A word used once links no two texts, so it goes by default, unless many texts have nothing else. */
static bool can_spare_rare_terms(const Bags *bags, const Tally *tallies, double most) {
    size_t emptied = 0;
    for (size_t bag = 0; bag < bags->count; bag++) {
        size_t at = bags->starts[bag], end = bags->starts[bag + 1];
        while (at < end &&
               (tallies[bags->terms[at]].documents < 2 || tallies[bags->terms[at]].documents > most))
            at++;
        emptied += at == end && end > bags->starts[bag];
    }
    return bags->distinct_texts >= PRUNE_FROM_TEXTS && 2 * emptied < bags->distinct_texts &&
           count_within(bags, tallies, (Bounds){2, most});
}

static Bounds find_bounds(const Bags *bags, const Tally *tallies, size_t documents,
                          const Vectorizer *vectorizer) {
    const FeatureOptions *options = &vectorizer->options;
    Bounds bounds = {fmax(fmax(1, (double)options->min_docs), options->min_df * (double)documents),
                     fmin((double)documents, options->max_df * (double)documents)};
    bool unset = options->min_docs == OPTION_UNSET && isnan(options->min_df);
    if (unset && vectorizer->lexicon.social && can_spare_rare_terms(bags, tallies, bounds.most))
        bounds.fewest = 2;
    return bounds;
}

static Status explain_no_terms(const Bags *bags, const Tally *tallies, size_t documents, Bounds bounds,
                               const Vectorizer *vectorizer) {
    const FeatureOptions *options = &vectorizer->options;
    uint32_t commonest = 0;
    for (size_t term = 0; term < bags->term_count; term++)
        commonest = tallies[term].documents > commonest ? tallies[term].documents : commonest;
    if (commonest >= bounds.fewest)
        return FAIL_FIELD(STATUS_NO_FEATURES, "no_terms", "max_df",
                          "`max_df` of %g leaves no term: each that is common enough to keep is in more than "
                          "%.0f of the %zu documents. Raise `max_df`.",
                          options->max_df, floor(bounds.most), documents);
    if (commonest) {
        const char *name = options->min_docs > commonest ? "min_docs" : "min_df";
        return FAIL_FIELD(
            STATUS_NO_FEATURES, "no_terms", name,
            "`%s` leaves no term: it asks for %.0f of the %zu documents, and the commonest term "
            "is in %u. Lower `%s`.",
            name, ceil(bounds.fewest), documents, commonest, name);
    }
    if (vectorizer->source == SOURCE_COUNTS)
        return FAIL_FIELD(STATUS_NO_FEATURES, "no_terms", "source",
                          "No document has a count above zero. Upload `counts`, or choose another `source`.");
    if (bags->word_count)
        return FAIL_FIELD(STATUS_NO_FEATURES, "no_terms", "ngrams",
                          "`ngrams` leaves no term: no text has %d words to join. Lower its first number.",
                          (int)options->ngrams[0]);
    if (bags->table.words.count)
        return FAIL_FIELD(STATUS_NO_FEATURES, "no_terms", "stop_words",
                          "`stop_words` leaves no term: every word is one. Set it to `none` to keep them.");
    return FAIL_FIELD(STATUS_NO_FEATURES, "no_terms", "tokenizer",
                      "The `tokenizer` finds no word: the texts hold only links, handles, numbers or signs. "
                      "Upload texts with words, or choose another tokenizer.");
}

/* A single word is borrowed from the bags; a phrase is put together in `arena`. */
static Status spell(Arena *arena, const Bags *bags, uint32_t term, bool written, Buffer *spare, Str *text) {
    if (term < bags->word_count) {
        *text = written ? bags->spellings[term] : bags->stems[term];
        return STATUS_OK;
    }
    spare->length = 0;
    ngram_spell(bags, term, written, spare);
    TRY(buffer_status(spare));
    return str_copy(arena, buffer_str(spare), text);
}

/* Of terms that tie, those first in the alphabet stay. */
static Status keep_most_frequent(const Bags *bags, Candidate *candidates, size_t count, size_t limit) {
    SCOPED(arena_free) Arena scratch = {0};
    double *totals;
    float *frequencies;
    uint32_t *order;
    TRY(ALLOC(&scratch, totals, bags->term_count));
    TRY(ALLOC(&scratch, frequencies, count));
    TRY(ALLOC(&scratch, order, count));
    for (size_t at = 0; at < bags->starts[bags->count]; at++)
        totals[bags->terms[at]] += bags->values ? bags->values[at] : 1;
    for (size_t i = 0; i < count; i++)
        frequencies[i] = (float)totals[candidates[i].term];
    TRY(sort_descending(frequencies, count, order));
    for (size_t rank = limit; rank < count; rank++)
        frequencies[order[rank]] = -1;
    for (size_t i = 0, kept = 0; i < count; i++)
        if (frequencies[i] >= 0)
            candidates[kept++] = candidates[i];
    return STATUS_OK;
}

static Status fill_vocabulary(Arena *arena, const Bags *bags, const Candidate *candidates,
                              const Tally *tallies, size_t documents, Vocabulary *vocabulary) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(buffer_free) Buffer spare = {0};
    TRY(ALLOC(arena, vocabulary->stems, vocabulary->count));
    TRY(ALLOC(arena, vocabulary->terms, vocabulary->count));
    TRY(ALLOC(arena, vocabulary->documents, vocabulary->count));
    TRY(ALLOC(arena, vocabulary->idf, vocabulary->count));
    for (size_t column = 0; column < vocabulary->count; column++) {
        __builtin_prefetch(candidates[min_size(column + PREFETCH_AHEAD, vocabulary->count - 1)].stem.data);
        uint32_t holders = vocabulary->documents[column] = tallies[candidates[column].term].documents;
        vocabulary->idf[column] = (float)(log((1 + (double)documents) / (1.0 + holders)) + 1);
        TRY(str_copy(arena, candidates[column].stem, &vocabulary->stems[column]));
        Str written;
        TRY(spell(&scratch, bags, candidates[column].term, true, &spare, &written));
        vocabulary->terms[column] = vocabulary->stems[column];
        if (!str_equal(written, vocabulary->stems[column]))
            TRY(str_copy(arena, written, &vocabulary->terms[column]));
    }
    return STATUS_OK;
}

Status vocabulary_fit(const Run *run, Arena *arena, const Bags *bags, size_t documents,
                      Vectorizer *vectorizer, int32_t *columns) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(buffer_free) Buffer spare = {0};
    Tally *tallies;
    Candidate *candidates;
    TRY(ALLOC(&scratch, tallies, bags->term_count));
    TRY(tally_terms(run, bags, tallies));
    Bounds bounds = find_bounds(bags, tallies, documents, vectorizer);
    size_t count = count_within(bags, tallies, bounds);
    if (!count && source_is_terms(vectorizer->source))
        return explain_no_terms(bags, tallies, documents, bounds, vectorizer);

    TRY(ALLOC(&scratch, candidates, count));
    for (uint32_t term = 0, kept = 0; term < bags->term_count; term++) {
        if (term % CHECK_EVERY == 0)
            TRY(run_check(run));
        columns[term] = -1;
        if (!is_within(tallies[term], bounds))
            continue;
        candidates[kept].term = term;
        TRY(spell(&scratch, bags, term, false, &spare, &candidates[kept++].stem));
    }
    TRY(str_sort_items(candidates, count, sizeof *candidates));
    int64_t limit = vectorizer->options.max_terms;
    if (limit != OPTION_UNSET && count > (size_t)limit) {
        TRY(keep_most_frequent(bags, candidates, count, (size_t)limit));
        count = (size_t)limit;
    }
    for (size_t column = 0; column < count; column++)
        columns[candidates[column].term] = (int32_t)column;
    vectorizer->vocabulary.count = count;
    return fill_vocabulary(arena, bags, candidates, tallies, documents, &vectorizer->vocabulary);
}

Status vocabulary_look_up(const Bags *bags, const Vectorizer *vectorizer, int32_t *columns) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(buffer_free) Buffer spare = {0};
    for (uint32_t term = 0; term < bags->term_count; term++) {
        Str stem;
        TRY(spell(&scratch, bags, term, false, &spare, &stem));
        uint32_t column = interner_find(&vectorizer->stem_index, stem);
        columns[term] = column == INTERNER_ABSENT ? -1 : (int32_t)column;
    }
    return STATUS_OK;
}
