#include "evidence.h"

#include "kindred/base/numbers.h"
#include "kindred/base/random.h"
#include "kindred/base/sort.h"
#include "kindred/document/erased.h"
#include "kindred/document/field.h"
#include "kindred/store/bundles.h"

enum { BATCH_DOCUMENTS = 16384, BATCH_BYTES = 16 << 20 };

/* The first round reads about this many of each cluster, at random, the second that many, the third the rest.
 */
enum { FIRST_ROUND = 64, SECOND_ROUND = 512, ROUND_SHIFT = 32 };

static Status read_spec(const Result *result, Arena *arena, cJSON **resource, ModelSpec *spec) {
    *spec = (ModelSpec){0};
    TRY(json_parse(str_from(result->summary), resource));
    return result_is_vectorization(result)
               ? model_spec_read_features(arena, json_get(*resource, "spec"), NULL, spec)
               : model_spec_read_stored(arena, *resource, spec);
}

static bool quotes_fields(const ModelSpec *spec) {
    return spec->features.options.source == SOURCE_FIELDS || spec->group_field;
}

Status evidence_is_needed(Survivors *survivors, bool *needed) {
    const Corpus *corpus = survivors->corpus;
    int64_t redacted = survivors->result->redacted;
    *needed = redacted < corpus->erased;
    if (!*needed && redacted < corpus->edited) {
        SCOPED(arena_free) Arena scratch = {0};
        SCOPED(json_free) cJSON *resource = NULL;
        ModelSpec spec;
        TRY(read_spec(survivors->result, &scratch, &resource, &spec));
        *needed = quotes_fields(&spec);
    }
    return *needed ? survivors_in_doubt(survivors, needed) : STATUS_OK;
}

static Status load_arrays(Evidence *evidence, const char *prefix, Bundle *bundle) {
    const Survivors *survivors = evidence->survivors;
    return bundles_load(*survivors->read, survivors->result->bundle, prefix, bundle);
}

static ClusterEvidence *cluster_of(const Evidence *evidence, size_t member) {
    int32_t label = evidence->labels ? evidence->labels[member] : CLUSTER_NONE;
    return &evidence->clusters[label == CLUSTER_NONE ? evidence->k : (size_t)label];
}

static Status load_clusters(Evidence *evidence) {
    Bundle stored = {.arena = &evidence->arena};
    Str *labels = NULL;
    if (!result_is_vectorization(evidence->survivors->result)) {
        TRY(load_arrays(evidence, "members.clusters", &stored));
        TRY(load_arrays(evidence, "summary.labels", &stored));
        TRY(BUNDLE_GET(&stored, "members.clusters", evidence->labels, evidence->ids->count));
        TRY(ids_unpack(&stored, "summary.labels", &evidence->arena, &labels, &evidence->k));
    }
    TRY(ALLOC(&evidence->arena, evidence->clusters, evidence->k + 1));
    for (size_t cluster = 0; labels && cluster < evidence->k; cluster++)
        evidence->clusters[cluster].label = labels[cluster];
    return STATUS_OK;
}

static Status find_doubts_and_order(Evidence *evidence) {
    const Corpus *corpus = evidence->survivors->corpus;
    const Roster *roster = evidence->roster;
    int64_t redacted = evidence->survivors->result->redacted;
    size_t count = evidence->all.remaining = evidence->all.unread = roster->sequences.count;
    bool any_edited = redacted < (quotes_fields(&evidence->spec) ? corpus->edited : corpus->revised);
    for (uint32_t member = 0; member < evidence->ids->count; member++)
        if (roster->times[member] == TIME_NONE && !is_erased(interner_get(evidence->ids, member)))
            evidence->all.in_doubt = cluster_of(evidence, member)->in_doubt = true;
    TRY(ALLOC(&evidence->arena, evidence->turns, count));
    TRY(ALLOC(&evidence->arena, evidence->queue, count));
    for (size_t place = 0; place < count; place++) {
        ClusterEvidence *cluster = cluster_of(evidence, roster->members[place]);
        cluster->unread = ++cluster->remaining;
        if (any_edited || roster->sequences.items[place] > redacted)
            evidence->all.in_doubt = cluster->in_doubt = true;
    }
    for (size_t place = 0; evidence->all.in_doubt && place < count; place++) {
        double rank = random_uniform(&(Random){place}) *
                      (double)cluster_of(evidence, roster->members[place])->remaining;
        evidence->turns[place] =
            (uint64_t)((rank >= FIRST_ROUND) + (rank >= SECOND_ROUND)) << ROUND_SHIFT | place;
    }
    return evidence->all.in_doubt ? sort_by_key(evidence->turns, count, evidence->queue) : STATUS_OK;
}

static Status transform(const Evidence *evidence, const StoredDocument *documents, size_t count, Arena *arena,
                        Dataset *dataset, Features *features) {
    SCOPED(dataset_builder_free) DatasetBuilder *builder = NULL;
    Run run = service_run(evidence->survivors->service);
    DatasetParts parts = vectorizer_parts(evidence->vectorizer);
    TRY(dataset_builder_create(&parts, count, &builder));
    for (size_t i = 0; i < count; i++)
        TRY(dataset_builder_add(builder, &documents[i].document));
    TRY(dataset_builder_finish(builder, arena, dataset));
    return vectorizer_transform(&run, arena, evidence->vectorizer, dataset, features);
}

static Status load_vectorizer(Evidence *evidence) {
    Arena *arena = &evidence->arena;
    const char *prefix = vectorizer_prefix(evidence->survivors->result);
    Bundle stored = {.arena = arena}, state = {.arena = arena};
    const Features *learnt = &evidence->learnt;
    TRY(load_arrays(evidence, prefix, &stored));
    TRY(bundle_part(&stored, prefix, &state));
    TRY(vectorizer_load(&evidence->spec.features.options, &state, &evidence->vectorizer));
    TRY(transform(evidence, NULL, 0, arena, &(Dataset){0}, &evidence->learnt));
    TRY(ALLOC(arena, evidence->level_starts, learnt->category_count + 1));
    evidence->level_starts[0] = learnt->vocabulary.count;
    for (size_t i = 0; i < learnt->category_count; i++)
        evidence->level_starts[i + 1] = evidence->level_starts[i] + learnt->categories[i].level_count;
    return STATUS_OK;
}

Status evidence_open(Survivors *survivors, Evidence *evidence) {
    Arena *arena = &evidence->arena;
    evidence->survivors = survivors;

    TRY(read_spec(survivors->result, arena, &evidence->resource, &evidence->spec));
    TRY(survivors_index(survivors, &evidence->ids));
    TRY(survivors_roster(survivors, &evidence->roster));
    TRY(load_clusters(evidence));
    TRY(find_doubts_and_order(evidence));
    if (!evidence->all.in_doubt)
        return STATUS_OK;
    TRY(load_vectorizer(evidence));
    size_t bytes = evidence->level_starts[evidence->learnt.category_count] / 8 + 1;
    for (size_t i = 0; i < evidence->k; i++) {
        ClusterEvidence *cluster = &evidence->clusters[i];
        if (!cluster->in_doubt)
            continue;
        TRY(ALLOC(arena, cluster->held, bytes));
        TRY(label_seek(arena, cluster->label, i, &cluster->sought));
    }
    return ALLOC(arena, evidence->all.held, bytes);
}

void evidence_close(Evidence *evidence) {
    interner_free(&evidence->words);
    interner_free(&evidence->stems);
    json_free(&evidence->resource);
    vectorizer_free(&evidence->vectorizer);

    arena_free(&evidence->arena);
}

static void note_item(Evidence *evidence, ClusterEvidence *cluster, size_t item) {
    evidence->all.held[item / 8] |= (uint8_t)(1 << item % 8);
    if (cluster->held)
        cluster->held[item / 8] |= (uint8_t)(1 << item % 8);
}

static Status note_words(Evidence *evidence, const Dataset *dataset) {
    SCOPED(word_table_free) WordTable table = {0};
    Run run = service_run(evidence->survivors->service);
    TRY(word_table_read(&run, evidence->learnt.lexicon->social, dataset->texts, dataset->count, &table));
    for (uint32_t word = 0, number; word < table.words.count; word++)
        TRY(interner_add(&evidence->words, interner_get(&table.words, word), &number));
    return STATUS_OK;
}

static Status note_features(Evidence *evidence, const StoredDocument *documents, ClusterEvidence **clusters,
                            size_t count) {
    SCOPED(arena_free) Arena scratch = {0};
    Dataset dataset;
    Features features;
    Status status = transform(evidence, documents, count, &scratch, &dataset, &features);
    /* Documents that the vectorizer no longer takes, such as vectors of another length, vouch for nothing. */
    if (status != STATUS_OK)
        return status == STATUS_INVALID ? STATUS_OK : status;
    const Matrix *counts = &features.term_counts;
    for (size_t row = 0; row < features.rows; row++) {
        ClusterEvidence *cluster = clusters[features.row_documents[row]];
        for (size_t at = counts->starts[row]; at < counts->starts[row + 1]; at++)
            note_item(evidence, cluster, counts->indices[at]);
        for (size_t i = 0; i < features.category_count; i++)
            if (features.categories[i].codes[row] >= 0)
                note_item(evidence, cluster,
                          evidence->level_starts[i] + (size_t)features.categories[i].codes[row]);
    }
    return evidence->learnt.lexicon ? note_words(evidence, &dataset) : STATUS_OK;
}

static Status note_label(Evidence *evidence, ClusterEvidence *cluster, const Document *document) {
    char digits[NUMBER_TEXT_SIZE];
    const char *group_field = evidence->spec.group_field;
    const Field *group = group_field ? document_field(document, str_from(group_field)) : NULL;
    if (group && str_equal(field_text(group, digits), cluster->label))
        cluster->sought = NULL;
    return label_strike(&cluster->sought, document);
}

static Status read_more(Evidence *evidence) {
    SCOPED(arena_free) Arena scratch = {0};
    const Survivors *survivors = evidence->survivors;
    const uint32_t *places = evidence->queue + (evidence->all.remaining - evidence->all.unread);
    size_t most = min_size(BATCH_DOCUMENTS, corpus_documents_within(survivors->corpus, BATCH_BYTES)),
           count = 1;
    while (count < min_size(most, evidence->all.unread) &&
           evidence->turns[places[count]] >> ROUND_SHIFT == evidence->turns[*places] >> ROUND_SHIFT)
        count++;
    int64_t *sequences;
    ClusterEvidence **clusters;
    StoredDocument *found;
    TRY(ALLOC(&scratch, sequences, count));
    TRY(ALLOC(&scratch, clusters, count));
    TRY(ALLOC(&scratch, found, count));
    for (size_t i = 0; i < count; i++) {
        sequences[i] = evidence->roster->sequences.items[places[i]];
        clusters[i] = cluster_of(evidence, evidence->roster->members[places[i]]);
        clusters[i]->unread--;
    }
    evidence->all.unread -= count;
    TRY(documents_fetch_numbered(*survivors->read, survivors->corpus, sequences, count, &scratch, found));
    for (size_t i = 0; i < count; i++)
        if (clusters[i]->sought)
            TRY(note_label(evidence, clusters[i], &found[i].document));
    return note_features(evidence, found, clusters, count);
}

static Status has_item(Evidence *evidence, size_t number, size_t item, bool *held) {
    const ClusterEvidence *cluster = number == ANY_CLUSTER ? &evidence->all : &evidence->clusters[number];
    while (!(*held = !cluster->in_doubt || cluster->held[item / 8] >> item % 8 & 1) && cluster->unread)
        TRY(read_more(evidence));
    return STATUS_OK;
}

Status evidence_has_term(Evidence *evidence, size_t cluster, size_t column, bool *held) {
    return has_item(evidence, cluster, column, held);
}

Status evidence_has_level(Evidence *evidence, size_t cluster, size_t category, size_t level, bool *held) {
    return has_item(evidence, cluster, evidence->level_starts[category] + level, held);
}

Status evidence_has_word(Evidence *evidence, Str word, bool *held) {
    while (!(*held = interner_find(&evidence->words, word) != INTERNER_ABSENT) && evidence->all.unread)
        TRY(read_more(evidence));
    return STATUS_OK;
}

Status evidence_has_label(Evidence *evidence, size_t cluster, bool *held) {
    while (!(*held = !evidence->clusters[cluster].sought) && evidence->clusters[cluster].unread)
        TRY(read_more(evidence));
    return STATUS_OK;
}

/* The shortest word of each stem. */
static Status list_spellings(Evidence *evidence) {
    Run run = service_run(evidence->survivors->service);
    Str *stems;
    TRY(lexicon_stems(&run, &evidence->arena, evidence->learnt.lexicon, &evidence->words, &stems));
    TRY(ALLOC(&evidence->arena, evidence->spellings, evidence->words.count));
    for (uint32_t i = 0, stem; i < evidence->words.count; i++) {
        TRY(interner_add(&evidence->stems, stems[i], &stem));
        Str word = interner_get(&evidence->words, i), *best = &evidence->spellings[stem];
        if (!best->data || word.length < best->length ||
            (word.length == best->length && str_compare(word, *best) < 0))
            *best = word;
    }
    return STATUS_OK;
}

static Str take_word(Str *phrase) {
    const char *space = memchr(phrase->data, ' ', phrase->length);
    Str word = {phrase->data, space ? (size_t)(space - phrase->data) : phrase->length};
    size_t taken = word.length + (space != NULL);
    *phrase = (Str){phrase->data + taken, phrase->length - taken};
    return word;
}

Status evidence_spell(Evidence *evidence, size_t column, Str *term) {
    SCOPED(buffer_free) Buffer spelt = {0};
    Str words = *term = evidence->learnt.vocabulary.terms[column];
    for (Str stems = evidence->learnt.vocabulary.stems[column]; evidence->learnt.lexicon && words.length;) {
        Str word = take_word(&words), stem = take_word(&stems);
        bool held;
        TRY(evidence_has_word(evidence, word, &held));
        if (!held && !evidence->spellings)
            TRY(list_spellings(evidence));
        uint32_t other = held ? INTERNER_ABSENT : interner_find(&evidence->stems, stem);
        buffer_append_str(&spelt, spelt.length ? STR(" ") : STR(""));
        buffer_append_str(&spelt, held ? word : other == INTERNER_ABSENT ? stem : evidence->spellings[other]);
    }
    TRY(buffer_status(&spelt));
    return spelt.length ? str_copy(&evidence->arena, buffer_str(&spelt), term) : STATUS_OK;
}
