/* One pass from the newest document back, which ends for a cluster once all its label's words are found. That
 * usually takes a few documents. */
#include "vetting.h"

#include "amendment.h"
#include "kindred/text/tokenizer.h"

#include <stdio.h>

enum { DOCUMENTS_AT_ONCE = 256 };

/* A word that has not been found yet. */
typedef struct Word {
    Filter filter;
    size_t cluster; /* whose label it is in */
    struct Word *next;
} Word;

typedef struct {
    Tokenizer *tokenizer;
    Word **sought; /* by the cluster that holds the documents, which is the heir of a merged one */
    size_t count;
    int32_t holders[DOCUMENTS_AT_ONCE];
    int64_t sequences[DOCUMENTS_AT_ONCE];
    size_t first; /* those two fill from the end, so that they ascend */
} Search;

void vetting_doubt(Monitor *monitor, int32_t cluster) {
    int32_t holder = cluster_heir(monitor_clusters(monitor), cluster);
    if (holder >= 0 && (size_t)holder < BUFFER_COUNT(&monitor->vetted, bool))
        BUFFER_ITEMS(&monitor->vetted, bool)[holder] = false;
}

void vetting_doubt_all(Monitor *monitor) {
    buffer_free(&monitor->vetted);
}

/* Spaces and commas, and what would mean something to a filter. */
static bool parts_words(char letter) {
    return (unsigned char)letter <= ' ' || strchr(",\"*", letter);
}

static Status seek_words(Arena *arena, Search *search, const MonitorCluster *clusters, size_t id) {
    Str label = label_str(&clusters[id].own_label);
    Word **sought = &search->sought[cluster_heir(clusters, (int32_t)id)];
    for (size_t begin = 0, end = 0; begin < label.length; begin = ++end) {
        while (end < label.length && !parts_words(label.data[end]))
            end++;
        /* A number in brackets only tells two labels apart. */
        if (end == begin || (label.data[begin] == '(' && end == label.length))
            continue;
        Word *word;
        TRY(ALLOC(arena, word, 1));
        *word = (Word){FILTER_ALL, id, *sought};
        char quoted[LABEL_BYTES + 3];
        snprintf(quoted, sizeof quoted, "\"%.*s\"", (int)(end - begin), label.data + begin);
        TRY(filter_set_words(arena, &word->filter, str_from(quoted)));
        *sought = word;
        search->count++;
    }
    return STATUS_OK;
}

static void strike_in(Search *search, Word **link, Str text) {
    while (*link)
        if (filter_matches(&(*link)->filter, &(Document){.text = text})) {
            *link = (*link)->next;
            search->count--;
        } else {
            link = &(*link)->next;
        }
}

static Status strike_found(void *context, size_t index, const StoredDocument *stored) {
    Search *search = context;
    const Document *document = &stored->document;
    Word **words = &search->sought[search->holders[search->first + index]];
    strike_in(search, words, document->text);
    for (size_t i = 0; *words && i < document->term_count; i++)
        strike_in(search, words, document->counts[i].term);
    if (!*words || !document->text.length)
        return STATUS_OK;
    /* Labels are made of tokens, and a filter does not see "café" in "caf&eacute;" or "wifi" in "_wifi_". */
    const Token *tokens;
    size_t count;
    TRY(tokenizer_split(search->tokenizer, document->text, &tokens, &count));
    for (size_t i = 0; *words && i < count; i++) {
        strike_in(search, words, tokens[i].written);
        if (!str_equal(tokens[i].written, token_text(search->tokenizer, &tokens[i])))
            strike_in(search, words, token_text(search->tokenizer, &tokens[i]));
    }
    return STATUS_OK;
}

static Status search_documents(const Monitor *monitor, Search *search) {
    SCOPED(model_close) Model now = {0};
    EntryList left = entries_in(&monitor->ledger.entries);
    TRY(model_open_refit(monitor->service, monitor->record.corpus_id, 0, &now));
    while (left.count && search->count) {
        for (search->first = DOCUMENTS_AT_ONCE; left.count && search->first;) {
            const MonitorEntry *entry = &left.items[--left.count];
            int32_t holder = cluster_heir(monitor_clusters(monitor), entry->cluster);
            if (holder < 0 || !search->sought[holder])
                continue;
            search->holders[--search->first] = holder;
            search->sequences[search->first] = entry->sequence;
        }
        TRY(documents_pick(now.read, &now.corpus, search->sequences + search->first,
                           DOCUMENTS_AT_ONCE - search->first, strike_found, search));
    }
    return STATUS_OK;
}

static Status drop_labels(Monitor *monitor, const Search *search) {
    SCOPED(amendment_free) Amendment amendment = {0};
    TRY(amendment_begin(monitor, &amendment));
    for (size_t holder = 0; holder < monitor_cluster_count(monitor); holder++)
        for (const Word *word = search->sought[holder]; word; word = word->next) {
            MonitorCluster *cluster = &amendment_clusters(&amendment)[word->cluster];
            cluster->own_label = (Label){0};
            if (cluster->state == CLUSTER_LIVE)
                monitor->deleted_at = monitor->record.progress.sequence;
        }
    return amendment_commit(monitor, &amendment);
}

Status vetting_run(Monitor *monitor) {
    if (!monitor->vetting_due)
        return STATUS_OK;
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(tokenizer_free) Tokenizer tokenizer = {.social = true};
    size_t count = monitor_cluster_count(monitor);
    Search search = {&tokenizer};
    TRY(ALLOC(&scratch, search.sought, count));
    for (size_t id = 0; id < count; id++) {
        size_t holder = (size_t)cluster_heir(monitor_clusters(monitor), (int32_t)id);
        if (holder >= BUFFER_COUNT(&monitor->vetted, bool) || !BUFFER_ITEMS(&monitor->vetted, bool)[holder])
            TRY(seek_words(&scratch, &search, monitor_clusters(monitor), id));
    }
    if (search.count)
        TRY(search_documents(monitor, &search));
    if (search.count)
        TRY(drop_labels(monitor, &search));
    vetting_doubt_all(monitor);
    for (size_t id = 0; id < count; id++)
        BUFFER_PUSH(&monitor->vetted, bool, true);
    TRY(buffer_status(&monitor->vetted));
    monitor->vetting_due = false;
    return STATUS_OK;
}
