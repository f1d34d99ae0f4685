/* N-grams, numbered without hashing: the places of each (n - 1)-gram are grouped, and within a group each
 * distinct next term starts a new n-gram. Only those that survive pruning are ever spelt out. */
#include "vectorizer.h"

#include "kindred/base/sort.h"

enum { BREAK = -1, LONGEST_NGRAM = 5 };

/* `place` is where it has its usual spelling, by Boyer and Moore's majority vote. */
typedef struct {
    uint32_t place;
    uint32_t votes : 29, length : 3;
} Ngram;

/* All the texts in one line, without stop words, and with a BREAK where no n-gram may cross. */
struct Ngrams {
    size_t places;
    int32_t *terms;
    uint32_t *words;
    size_t *starts; /* of the texts */
    Ngram *items;
};

static Status concatenate_texts(const int32_t *word_terms, Bags *bags) {
    WordTable *table = &bags->table;
    struct Ngrams *line = bags->ngrams;
    size_t room = table->texts + LONGEST_NGRAM, place = 0;
    for (size_t at = 0; at < table->starts[table->texts]; at++)
        room += (word_terms[table->items[at] & ~WORD_ASIDE] >= 0) + (table->items[at] >= WORD_ASIDE);
    if (room > INT32_MAX / LONGEST_NGRAM)
        return FAIL_FIELD(STATUS_TOO_LARGE, "too_large", "ngrams",
                          "%zu words are too many for `ngrams`. Use [1, 1], or filter the documents.", room);
    TRY(ALLOC(&table->arena, line->terms, room));
    TRY(ALLOC(&table->arena, line->words, room));
    TRY(ALLOC(&table->arena, line->starts, table->texts + 1));
    for (size_t text = 0; text < table->texts; line->starts[++text] = place) {
        for (int aside = 0; aside <= 1; aside++)
            for (size_t at = table->starts[text]; at < table->starts[text + 1]; at++) {
                uint32_t word = table->items[at] & ~WORD_ASIDE;
                if ((table->items[at] >= WORD_ASIDE) != aside || word_terms[word] < 0)
                    continue;
                if (aside)
                    line->terms[place++] = BREAK;
                line->words[place] = word;
                line->terms[place++] = word_terms[word];
            }
        line->terms[place++] = BREAK;
    }
    line->places = place;
    return STATUS_OK;
}

static void vote(const struct Ngrams *line, Ngram *ngram, uint32_t place) {
    if (!ngram->votes)
        ngram->place = place;
    bool same = true;
    for (size_t i = 0; i < ngram->length; i++)
        same &= line->words[place + i] == line->words[ngram->place + i];
    if (same)
        ngram->votes++;
    else
        ngram->votes--;
}

/* From the term of one word fewer that starts at each place, the term of `length` words. */
static Status lengthen(const Bags *bags, size_t length, const int32_t *shorter, Buffer *found,
                       int32_t *longer) {
    SCOPED(arena_free) Arena scratch = {0};
    const struct Ngrams *line = bags->ngrams;
    Grouping places;
    uint32_t *latest; /* by last word: one more than the newest phrase that ends in it */
    for (size_t place = 0; place < line->places; place++)
        longer[place] = line->terms[place + length - 1] == BREAK ? BREAK : shorter[place];
    TRY(group_by_label(&scratch, longer, line->places, bags->word_count + BUFFER_COUNT(found, Ngram),
                       &places));
    TRY(ALLOC(&scratch, latest, bags->word_count));
    TRY(buffer_reserve(found, places.starts[places.count] * sizeof(Ngram)));
    Ngram *ngrams = BUFFER_ITEMS(found, Ngram);
    uint32_t count = (uint32_t)BUFFER_COUNT(found, Ngram);
    for (size_t group = 0; group < places.count; group++)
        for (size_t at = places.starts[group], first = count; at < places.starts[group + 1]; at++) {
            uint32_t place = places.members[at], *newest = &latest[line->terms[place + length - 1]];
            if (*newest > first) {
                vote(line, &ngrams[*newest - 1], place);
            } else {
                ngrams[count] = (Ngram){place, 1, length & 7};
                *newest = ++count;
            }
            longer[place] = (int32_t)(bags->word_count + *newest - 1);
        }
    found->length = count * sizeof(Ngram);
    return STATUS_OK;
}

Status bags_of_ngrams(const Run *run, const int32_t *word_terms, const int64_t lengths[2], Bags *bags) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(buffer_free) Buffer found = {0};
    Arena *arena = &bags->table.arena;
    TRY(ALLOC(arena, bags->ngrams, 1));
    TRY(concatenate_texts(word_terms, bags));
    struct Ngrams *line = bags->ngrams;
    int32_t *terms[LONGEST_NGRAM + 1] = {NULL, line->terms};
    size_t shortest = (size_t)lengths[0], longest = (size_t)lengths[1], kept = 0;
    for (size_t length = 2; length <= longest; length++) {
        TRY(run_check(run));
        TRY(ALLOC(&scratch, terms[length], line->places));
        TRY(lengthen(bags, length, terms[length - 1], &found, terms[length]));
    }
    bags->term_count += BUFFER_COUNT(&found, Ngram);
    TRY(BUFFER_FINISH(&found, arena, line->items));

    TRY(ALLOC(arena, bags->starts, bags->count + 1));
    TRY(ALLOC(arena, bags->terms, line->places * (longest - shortest + 1)));
    for (size_t bag = 0; bag < bags->count; bags->starts[++bag] = kept)
        for (size_t length = shortest; length <= longest; length++)
            for (size_t place = line->starts[bag]; place < line->starts[bag + 1]; place++) {
                bags->terms[kept] = (uint32_t)terms[length][place];
                kept += terms[length][place] != BREAK;
            }
    return STATUS_OK;
}

void ngram_spell(const Bags *bags, uint32_t term, bool written, Buffer *text) {
    const struct Ngrams *line = bags->ngrams;
    Ngram ngram = line->items[term - bags->word_count];
    Str previous = {0};
    for (size_t place = ngram.place; place < (size_t)ngram.place + ngram.length; place++) {
        Str word =
            written ? interner_get(&bags->table.words, line->words[place]) : bags->stems[line->terms[place]];
        if (previous.data && !(written && text_is_unspaced(previous) && text_is_unspaced(word)))
            buffer_append(text, " ", 1);
        buffer_append_str(text, word);
        previous = word;
    }
}
