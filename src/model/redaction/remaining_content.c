#include "remaining_content.h"

#include "kindred/base/numbers.h"
#include "kindred/base/random.h"
#include "kindred/document/derived.h"
#include "kindred/document/erased.h"
#include "kindred/document/field.h"
#include "kindred/features/meaning.h"
#include "kindred/store/bundles.h"

enum { BATCH_DOCUMENTS = 16384, BATCH_BYTES = 16 << 20 };

/* Documents are read at random in three rounds: up to about these many of each cluster, then the rest. */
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

Status redaction_is_needed(OpenResult *open, bool *needed) {
    const Corpus *corpus = &open->at.corpus;
    int64_t redacted = open->result.redacted;
    *needed = redacted < corpus->erased;
    if (!*needed && redacted < corpus->edited) {
        SCOPED(arena_free) Arena scratch = {0};
        SCOPED(json_free) cJSON *resource = NULL;
        ModelSpec spec;
        TRY(read_spec(&open->result, &scratch, &resource, &spec));
        *needed = quotes_fields(&spec);
    }
    return *needed ? live_members_in_doubt(open, needed) : STATUS_OK;
}

static Status load_arrays(RemainingContent *content, const char *prefix, Bundle *bundle) {
    const OpenResult *open = content->open;
    return bundles_load(open->at.read, open->result.bundle, prefix, bundle);
}

static ClusterContent *cluster_of(const RemainingContent *content, size_t member) {
    int32_t label = content->labels ? content->labels[member] : CLUSTER_NONE;
    return &content->clusters[label == CLUSTER_NONE ? content->k : (size_t)label];
}

static Status load_clusters(RemainingContent *content) {
    Bundle stored = {.arena = &content->arena};
    Str *labels = NULL;
    if (!result_is_vectorization(&content->open->result)) {
        TRY(load_arrays(content, "members.clusters", &stored));
        TRY(load_arrays(content, "summary.labels", &stored));
        TRY(BUNDLE_GET(&stored, "members.clusters", content->labels, content->ids->count));
        TRY(strings_unpack(&stored, "summary.labels", &content->arena, &labels, &content->k));
    }
    TRY(ALLOC(&content->arena, content->clusters, content->k + 1));
    for (size_t cluster = 0; labels && cluster < content->k; cluster++)
        content->clusters[cluster].label = labels[cluster];
    return STATUS_OK;
}

static Status find_doubts_and_order(RemainingContent *content) {
    const Corpus *corpus = &content->open->at.corpus;
    const MemberLocations *locations = content->locations;
    int64_t redacted = content->open->result.redacted;
    size_t count = content->all.remaining = content->all.unread = locations->sequences.count;
    bool any_edited = redacted < (quotes_fields(&content->spec) ? corpus->edited : corpus->revised);
    for (uint32_t member = 0; member < content->ids->count; member++)
        if (locations->times[member] == TIME_NONE && !is_erased(interner_get(content->ids, member)))
            content->all.in_doubt = cluster_of(content, member)->in_doubt = true;
    TRY(ALLOC(&content->arena, content->turns, count));
    TRY(ALLOC(&content->arena, content->queue, count));
    for (size_t place = 0; place < count; place++) {
        ClusterContent *cluster = cluster_of(content, locations->members[place]);
        cluster->unread = ++cluster->remaining;
        if (any_edited || locations->sequences.items[place] > redacted)
            content->all.in_doubt = cluster->in_doubt = true;
    }
    for (size_t place = 0; content->all.in_doubt && place < count; place++) {
        double rank = random_uniform(&(Random){place}) *
                      (double)cluster_of(content, locations->members[place])->remaining;
        content->turns[place] =
            (uint64_t)((rank >= FIRST_ROUND) + (rank >= SECOND_ROUND)) << ROUND_SHIFT | place;
    }
    return content->all.in_doubt ? sort_by_key(content->turns, count, content->queue) : STATUS_OK;
}

static Status transform(const RemainingContent *content, const StoredDocument *documents, size_t count,
                        Arena *arena, Loaded *loaded) {
    Run run = service_run(content->open->at.service);
    return load_features(&run, arena,
                         &(DocumentSource){.fetched = documents, count, content->open->at.service},
                         content->vectorizer, loaded);
}

static Status load_vectorizer(RemainingContent *content) {
    Arena *arena = &content->arena;
    const char *prefix = vectorizer_prefix(&content->open->result);
    Bundle stored = {.arena = arena}, state = {.arena = arena};
    const Features *learnt = &content->learnt;
    TRY(load_arrays(content, prefix, &stored));
    TRY(bundle_part(&stored, prefix, &state));
    TRY(vectorizer_load(&content->spec.features.options, &state, &content->vectorizer));
    if ((content->encoder = vectorizer_encoder(content->vectorizer)))
        TRY(ALLOC(arena, content->pieces, piece_tokenizer_size(content->encoder->tokenizer)));
    vectorizer_drop_meaning(content->vectorizer);
    Loaded none;
    TRY(transform(content, NULL, 0, arena, &none));
    content->learnt = none.features;
    TRY(ALLOC(arena, content->level_starts, learnt->category_count + 1));
    content->level_starts[0] = learnt->vocabulary.count;
    for (size_t i = 0; i < learnt->category_count; i++)
        content->level_starts[i + 1] = content->level_starts[i] + learnt->categories[i].level_count;
    return STATUS_OK;
}

Status remaining_open(OpenResult *open, RemainingContent *content) {
    Arena *arena = &content->arena;
    content->open = open;
    TRY(read_spec(&open->result, arena, &content->resource, &content->spec));
    TRY(live_members_index(open, &content->ids));
    TRY(live_members_locate(open, &content->locations));
    TRY(load_clusters(content));
    TRY(find_doubts_and_order(content));
    if (!content->all.in_doubt)
        return STATUS_OK;
    TRY(load_vectorizer(content));
    size_t bytes = content->level_starts[content->learnt.category_count] / 8 + 1;
    for (size_t i = 0; i < content->k; i++) {
        ClusterContent *cluster = &content->clusters[i];
        if (!cluster->in_doubt)
            continue;
        TRY(ALLOC(arena, cluster->held, bytes));
        TRY(label_seek(arena, cluster->label, i, &cluster->sought));
    }
    return ALLOC(arena, content->all.held, bytes);
}

void remaining_close(RemainingContent *content) {
    interner_free(&content->words);
    interner_free(&content->stems);
    json_free(&content->resource);
    vectorizer_free(&content->vectorizer);
    arena_free(&content->arena);
}

static void note_item(RemainingContent *content, ClusterContent *cluster, size_t item) {
    content->all.held[item / 8] |= (uint8_t)(1 << item % 8);
    if (cluster->held)
        cluster->held[item / 8] |= (uint8_t)(1 << item % 8);
}

static Status note_words(RemainingContent *content, const Dataset *dataset) {
    SCOPED(word_table_free) WordTable table = {0};
    Run run = service_run(content->open->at.service);
    TRY(word_table_read(&run, content->learnt.lexicon->social, dataset->texts, dataset->count, &table));
    return index_strings(BUFFER_ITEMS(&table.words.strings, Str), table.words.count, &content->words);
}

static Status note_pieces(RemainingContent *content, const Dataset *dataset, Arena *scratch) {
    Run run = service_run(content->open->at.service);
    PieceLists pieces;
    TRY(encoder_tokenize(&run, scratch, content->encoder, dataset->texts, dataset->count, TEXT_FOR_MEANING,
                         &pieces));
    for (size_t at = 0; at < pieces.starts[pieces.count]; at++)
        content->pieces[pieces.ids[at]] = true;
    return STATUS_OK;
}

static Status note_features(RemainingContent *content, const StoredDocument *documents,
                            ClusterContent **clusters, size_t count) {
    SCOPED(arena_free) Arena scratch = {0};
    Loaded loaded;
    Status status = transform(content, documents, count, &scratch, &loaded);
    /* Documents that the vectorizer no longer takes, such as vectors of another length, vouch for nothing. */
    if (status != STATUS_OK)
        return status_is_invalid(status) ? STATUS_OK : status;
    Features features = loaded.features;
    const Matrix *counts = &features.term_counts;
    for (size_t row = 0; row < features.rows; row++) {
        ClusterContent *cluster = clusters[features.row_documents[row]];
        for (size_t at = counts->starts[row]; at < counts->starts[row + 1]; at++)
            note_item(content, cluster, counts->indices[at]);
        for (size_t i = 0; i < features.category_count; i++)
            if (features.categories[i].codes[row] >= 0)
                note_item(content, cluster,
                          content->level_starts[i] + (size_t)features.categories[i].codes[row]);
    }
    if (content->encoder)
        TRY(note_pieces(content, &loaded.dataset, &scratch));
    return content->learnt.lexicon ? note_words(content, &loaded.dataset) : STATUS_OK;
}

static Status note_label(RemainingContent *content, ClusterContent *cluster, const Document *document) {
    char digits[NUMBER_TEXT_SIZE];
    const char *group_field = content->spec.group_field;
    const Field *group = NULL;
    Field derived;
    if (group_field)
        TRY(document_value(document, str_from(group_field), &derived, &group));
    if (group && str_equal(field_text(group, digits), cluster->label))
        cluster->sought = NULL;
    return label_strike(&cluster->sought, document);
}

static Status read_more(RemainingContent *content) {
    SCOPED(arena_free) Arena scratch = {0};
    const OpenResult *open = content->open;
    const uint32_t *places = content->queue + (content->all.remaining - content->all.unread);
    size_t most = min_size(BATCH_DOCUMENTS, corpus_documents_within(&open->at.corpus, BATCH_BYTES)),
           count = 1;
    while (count < min_size(most, content->all.unread) &&
           content->turns[places[count]] >> ROUND_SHIFT == content->turns[*places] >> ROUND_SHIFT)
        count++;
    int64_t *sequences;
    ClusterContent **clusters;
    StoredDocument *found;
    TRY(ALLOC(&scratch, sequences, count));
    TRY(ALLOC(&scratch, clusters, count));
    TRY(ALLOC(&scratch, found, count));
    for (size_t i = 0; i < count; i++) {
        sequences[i] = content->locations->sequences.items[places[i]];
        clusters[i] = cluster_of(content, content->locations->members[places[i]]);
        clusters[i]->unread--;
    }
    content->all.unread -= count;
    TRY(documents_fetch_numbered(open->at.read, &open->at.corpus, sequences, count, &scratch, found));
    for (size_t i = 0; i < count; i++)
        if (clusters[i]->sought)
            TRY(note_label(content, clusters[i], &found[i].document));
    return note_features(content, found, clusters, count);
}

static Status has_item(RemainingContent *content, size_t number, size_t item, bool *held) {
    const ClusterContent *cluster = number == ANY_CLUSTER ? &content->all : &content->clusters[number];
    while (!(*held = !cluster->in_doubt || cluster->held[item / 8] >> item % 8 & 1) && cluster->unread)
        TRY(read_more(content));
    return STATUS_OK;
}

Status remaining_has_term(RemainingContent *content, size_t cluster, size_t column, bool *held) {
    return has_item(content, cluster, column, held);
}

Status remaining_has_level(RemainingContent *content, size_t cluster, size_t category, size_t level,
                           bool *held) {
    return has_item(content, cluster, content->level_starts[category] + level, held);
}

Status remaining_has_word(RemainingContent *content, Str word, bool *held) {
    while (!(*held = interner_find(&content->words, word) != INTERNER_ABSENT) && content->all.unread)
        TRY(read_more(content));
    return STATUS_OK;
}

Status remaining_has_piece(void *context, uint32_t id, bool *held) {
    RemainingContent *content = context;
    bool exists = id < piece_tokenizer_size(content->encoder->tokenizer);
    while (!(*held = exists && content->pieces[id]) && content->all.unread)
        TRY(read_more(content));
    return STATUS_OK;
}

Status remaining_has_label(RemainingContent *content, size_t cluster, bool *held) {
    while (!(*held = !content->clusters[cluster].sought) && content->clusters[cluster].unread)
        TRY(read_more(content));
    return STATUS_OK;
}

/* The shortest word of each stem. */
static Status list_spellings(RemainingContent *content) {
    Run run = service_run(content->open->at.service);
    Str *stems;
    TRY(lexicon_stems(&run, &content->arena, content->learnt.lexicon, &content->words, &stems));
    TRY(ALLOC(&content->arena, content->spellings, content->words.count));
    for (uint32_t i = 0, stem; i < content->words.count; i++) {
        TRY(interner_add(&content->stems, stems[i], &stem));
        Str word = interner_get(&content->words, i), *best = &content->spellings[stem];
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

Status remaining_spell(RemainingContent *content, size_t column, Str *term) {
    SCOPED(buffer_free) Buffer spelt = {0};
    Str words = *term = content->learnt.vocabulary.terms[column];
    for (Str stems = content->learnt.vocabulary.stems[column]; content->learnt.lexicon && words.length;) {
        Str word = take_word(&words), stem = take_word(&stems);
        bool held;
        TRY(remaining_has_word(content, word, &held));
        if (!held && !content->spellings)
            TRY(list_spellings(content));
        uint32_t other = held ? INTERNER_ABSENT : interner_find(&content->stems, stem);
        buffer_append_str(&spelt, spelt.length ? STR(" ") : STR(""));
        buffer_append_str(&spelt, held ? word : other == INTERNER_ABSENT ? stem : content->spellings[other]);
    }
    TRY(buffer_status(&spelt));
    return spelt.length ? str_copy(&content->arena, buffer_str(&spelt), term) : STATUS_OK;
}
