#include "phrase_table.h"

#include <math.h>

/* A phrase needs one word at least this distinctive, as a share of the best. */
static const float ANCHOR_WORTH = 0.03F;

/* Small words in a row. More make a sentence, in any language. */
enum { MOST_SMALL_WORDS = 2 };

/* One writer is enough for a phrase only if the text stands for this share of the cluster. */
static const float LONE_WRITER_SHARE = 0.15F;

/* What a use inside a signature or a quotation counts for. */
static const float QUOTED = 0.1F;

/* A word with a capital in this share of its uses inside sentences is a name. */
static const double NAME_CAPITALS = 0.7;

/* A name that this share of the other clusters have, such as a ticker, is the subject of them all. */
static const float BRAND_SHARE = 0.6F;

void phrase_table_free(PhraseTable *table) {
    label_words_free(&table->sample);
    interner_free(&table->keys);
    buffer_free(&table->phrases);
    buffer_free(&table->uses);
}

static Str key_of(const PhraseTable *table, size_t start, size_t length, uint32_t roots[LABEL_WORDS]) {
    for (size_t i = 0; i < length; i++)
        roots[i] = word_at(table, start + i)->root;
    return (Str){(const char *)roots, length * sizeof *roots};
}

static Status note_use(PhraseTable *table, uint32_t start, uint32_t length) {
    const Occurrence *first = &table->occurrences[start];
    uint32_t roots[LABEL_WORDS], id;
    TRY(interner_add(&table->keys, key_of(table, start, length, roots), &id));
    if (id == BUFFER_COUNT(&table->phrases, Phrase))
        buffer_append(&table->phrases, &(Phrase){start, length}, sizeof(Phrase));
    TRY(buffer_status(&table->phrases));
    Phrase *phrase = &BUFFER_ITEMS(&table->phrases, Phrase)[id];
    buffer_append(&table->uses, &(Use){start, phrase->last_use}, sizeof(Use));
    phrase->last_use = (uint32_t)BUFFER_COUNT(&table->uses, Use);
    if (phrase->last_text != first->text + 1) {
        phrase->last_text = first->text + 1;
        phrase->texts++;
        phrase->writers += !first->quoted;
        phrase->share += table->sample.delegates[first->text].share * (first->quoted ? QUOTED : 1);
    }
    return buffer_status(&table->uses);
}

bool keeps_capital(const LabelRoot *root) {
    return root->capital > NAME_CAPITALS * root->inner;
}

/* German gives a capital to every noun. */
static bool is_name(const PhraseTable *table, const LabelRoot *root) {
    return keeps_capital(root) && table->language != LANGUAGE_german;
}

/* From 0 to 1. Hashtags are names too, and not everyone gives a name its capital. */
double name_likelihood(const PhraseTable *table, const LabelRoot *root) {
    double capitals = table->language == LANGUAGE_german ? 0 : root->capital / (root->inner + 1.0);
    return fmin(1, fmax(capitals, (double)root->tags / root->uses) / NAME_CAPITALS);
}

bool has_writers(uint32_t texts, float share) {
    return texts > 1 || share >= LONE_WRITER_SHARE;
}

static Status count_phrases(PhraseTable *table) {
    size_t count = BUFFER_COUNT(&table->sample.occurrences, Occurrence);
    for (uint32_t start = 0; start < count; start++) {
        Role first = word_at(table, start)->role;
        bool can_start = first == ROLE_CONTENT || first == ROLE_OPENER || first == ROLE_NEGATION;
        bool anchored = false;
        for (uint32_t end = start, small = 0;
             can_start && small <= MOST_SMALL_WORDS && end < count && end < start + LABEL_WORDS; end++) {
            Role role = word_at(table, end)->role;
            const LabelRoot *root = root_at(table, end);
            bool names_all = root->share_outside > BRAND_SHARE && is_name(table, root);
            if (role == ROLE_BARRED || role == ROLE_CLAUSAL || names_all ||
                !has_writers(root->texts, root->share) || (end > start && !table->occurrences[end].joined))
                break;
            small = role == ROLE_CONTENT ? 0 : small + 1;
            anchored |= role == ROLE_CONTENT && root->worth >= ANCHOR_WORTH;
            if (anchored && (role == ROLE_CONTENT || role == ROLE_PARTICLE))
                TRY(note_use(table, start, end - start + 1));
        }
    }
    return STATUS_OK;
}

Status phrase_table_make(const Run *run, const CorpusProfile *corpus, const ClusterProfile *profile,
                         PhraseTable *table) {
    table->language = corpus->features->lexicon->language;
    TRY(label_words_read(run, corpus, profile, &table->sample));
    table->occurrences = BUFFER_ITEMS(&table->sample.occurrences, Occurrence);
    return count_phrases(table);
}

const Phrase *phrase_find(const PhraseTable *table, size_t start, size_t length) {
    uint32_t roots[LABEL_WORDS], id = interner_find(&table->keys, key_of(table, start, length, roots));
    return id == INTERNER_ABSENT ? NULL : &BUFFER_ITEMS(&table->phrases, Phrase)[id];
}
