#include "ledger.h"

#include "kindred/base/sort.h"

size_t entries_seek(EntryList entries, int64_t sequence) {
    size_t low = 0;
    while (low < entries.count) {
        size_t middle = low + (entries.count - low) / 2;
        if (entries.items[middle].sequence < sequence)
            low = middle + 1;
        else
            entries.count = middle;
    }
    return low;
}

static void count_in(Ledger *ledger, const MonitorCluster *clusters, const MonitorEntry *entry) {
    census_add(&ledger->census, cluster_heir(clusters, entry->cluster), entry->time);
    if (!entry->undated)
        BUFFER_PUSH(&ledger->dated.added, int64_t, entry->time);
}

static void count_out(Ledger *ledger, const MonitorCluster *clusters, const MonitorEntry *entry) {
    census_remove(&ledger->census, cluster_heir(clusters, entry->cluster), entry->time);
    if (!entry->undated)
        BUFFER_PUSH(&ledger->dated.removed, int64_t, entry->time);
}

Status ledger_load(Transaction *read, int64_t monitor, const MonitorCluster *clusters, size_t cluster_count,
                   Ledger *ledger) {
    TRY(monitor_pages_load(read, monitor, &ledger->entries));
    EntryList entries = entries_in(&ledger->entries);
    for (size_t i = 0; i < entries.count; i++) {
        if (entries.items[i].cluster >= (int64_t)cluster_count)
            return FAIL(STATUS_DAMAGED, "damaged",
                        "A document is in a cluster that the monitor does not have.");
        count_in(ledger, clusters, &entries.items[i]);
    }
    return ledger_settle(ledger);
}

void ledger_free(Ledger *ledger) {
    buffer_free(&ledger->entries);
    buffer_free(&ledger->dirty);
    census_free(&ledger->census);
    series_free(&ledger->dated);
    *ledger = (Ledger){0};
}

static void note_page(Buffer *pages, int64_t sequence) {
    size_t count = BUFFER_COUNT(pages, int64_t);
    if (!count || BUFFER_ITEMS(pages, int64_t)[count - 1] != sequence / MONITOR_PAGE_SPAN)
        BUFFER_PUSH(pages, int64_t, sequence / MONITOR_PAGE_SPAN);
}

/* Overwrites the entries that have a place already, and returns how many have none. */
static size_t overwrite(Ledger *ledger, const MonitorCluster *clusters, EntryList given) {
    EntryList entries = entries_in(&ledger->entries);
    size_t unplaced = given.count;
    for (size_t i = 0, place;
         i < given.count && (place = entries_seek(entries, given.items[i].sequence)) < entries.count; i++) {
        MonitorEntry *entry = &entries.items[place];
        if (entry->sequence != given.items[i].sequence)
            continue;
        if (entry->cluster == ENTRY_GONE)
            ledger->gone--;
        else
            count_out(ledger, clusters, entry);
        *entry = given.items[i];
        unplaced--;
    }
    return unplaced;
}

void ledger_put(Ledger *ledger, const MonitorCluster *clusters, EntryList given) {
    for (size_t i = 0; i < given.count; i++) {
        count_in(ledger, clusters, &given.items[i]);
        note_page(&ledger->dirty, given.items[i].sequence);
    }
    size_t old = BUFFER_COUNT(&ledger->entries, MonitorEntry), unplaced = overwrite(ledger, clusters, given);
    if (!unplaced || !buffer_extend(&ledger->entries, unplaced * sizeof *given.items))
        return;
    /* Merged from the back, which for new documents moves no others. */
    MonitorEntry *entries = BUFFER_ITEMS(&ledger->entries, MonitorEntry);
    while (unplaced) {
        const MonitorEntry *next = &given.items[given.count - 1];
        if (old && entries[old - 1].sequence >= next->sequence) {
            given.count -= entries[old - 1].sequence == next->sequence;
            old--;
            entries[old + unplaced] = entries[old];
        } else {
            given.count--;
            entries[old + --unplaced] = *next;
        }
    }
}

/* `place` is a guess, and is left just after what is found. */
static MonitorEntry *find_entry(EntryList entries, int64_t sequence, size_t *place) {
    if (*place >= entries.count || entries.items[*place].sequence != sequence)
        *place = entries_seek(entries, sequence);
    if (*place == entries.count || entries.items[*place].sequence != sequence)
        return NULL;
    MonitorEntry *entry = &entries.items[(*place)++];
    return entry->cluster == ENTRY_GONE ? NULL : entry;
}

const MonitorEntry *ledger_find(const Ledger *ledger, int64_t sequence) {
    return find_entry(entries_in(&ledger->entries), sequence, &(size_t){0});
}

void ledger_remove(Ledger *ledger, const MonitorCluster *clusters, const int64_t *sequences, size_t count) {
    for (size_t i = 0, place = 0; i < count; i++) {
        MonitorEntry *entry = find_entry(entries_in(&ledger->entries), sequences[i], &place);
        if (!entry)
            continue;
        count_out(ledger, clusters, entry);
        note_page(&ledger->dirty, entry->sequence);
        entry->cluster = ENTRY_GONE;
        ledger->gone++;
    }
}

/* Its time may have been edited since the revision was made. */
static MonitorEntry with_revision(MonitorEntry entry, const MonitorEntry *revision) {
    entry.cluster = revision->cluster;
    entry.score = revision->score;
    return entry;
}

void ledger_revise(Ledger *ledger, const MonitorCluster *clusters, EntryList revised) {
    for (size_t i = 0, place = 0; i < revised.count; i++) {
        MonitorEntry *entry = find_entry(entries_in(&ledger->entries), revised.items[i].sequence, &place);
        if (!entry)
            continue;
        census_move(&ledger->census, cluster_heir(clusters, entry->cluster),
                    cluster_heir(clusters, revised.items[i].cluster), entry->time);
        *entry = with_revision(*entry, &revised.items[i]);
    }
}

void ledger_merge(Ledger *ledger, int32_t from, int32_t into) {
    for (size_t i = 0; i < series_size(census_series(&ledger->census, from)); i++)
        census_move(&ledger->census, from, into, series_at(census_series(&ledger->census, from), i));
}

Status ledger_settle(Ledger *ledger) {
    EntryList entries = entries_in(&ledger->entries);
    if (4 * ledger->gone > entries.count) {
        size_t kept = 0;
        for (size_t i = 0; i < entries.count; i++)
            if (entries.items[i].cluster != ENTRY_GONE)
                entries.items[kept++] = entries.items[i];
        ledger->entries.length = kept * sizeof *entries.items;
        ledger->gone = 0;
    }
    TRY(buffer_status(&ledger->entries));
    TRY(buffer_status(&ledger->dirty));
    TRY(series_settle(&ledger->dated));
    return census_settle(&ledger->census);
}

static size_t fill_page(EntryList entries, EntryList revised, int64_t page, MonitorEntry *items) {
    size_t count = 0, next = entries_seek(revised, page * MONITOR_PAGE_SPAN);
    for (size_t i = entries_seek(entries, page * MONITOR_PAGE_SPAN);
         i < entries.count && entries.items[i].sequence / MONITOR_PAGE_SPAN == page; i++) {
        while (next < revised.count && revised.items[next].sequence < entries.items[i].sequence)
            next++;
        bool is_revised = next < revised.count && revised.items[next].sequence == entries.items[i].sequence;
        if (entries.items[i].cluster != ENTRY_GONE)
            items[count++] =
                is_revised ? with_revision(entries.items[i], &revised.items[next]) : entries.items[i];
    }
    return count;
}

Status ledger_save(const Ledger *ledger, EntryList revised, Transaction *write, int64_t monitor) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(buffer_free) Buffer pages = {0};
    buffer_append_str(&pages, buffer_str(&ledger->dirty));
    for (size_t i = 0; i < revised.count; i++)
        note_page(&pages, revised.items[i].sequence);
    TRY(buffer_status(&pages));
    const uint64_t *numbers = BUFFER_ITEMS(&pages, uint64_t);
    size_t count = BUFFER_COUNT(&pages, uint64_t);
    uint32_t *order;
    MonitorEntry *items;
    TRY(ALLOC(&scratch, order, count));
    TRY(ALLOC(&scratch, items, MONITOR_PAGE_SPAN));
    TRY(sort_by_key(numbers, count, order));
    for (size_t i = 0; i < count; i++) {
        int64_t page = (int64_t)numbers[order[i]];
        if (!i || numbers[order[i]] != numbers[order[i - 1]])
            TRY(monitor_pages_put(write, monitor, page, items,
                                  fill_page(entries_in(&ledger->entries), revised, page, items)));
    }
    return STATUS_OK;
}

Status ledger_select(const Ledger *ledger, TimeSpan span, Buffer *selected) {
    EntryList entries = entries_in(&ledger->entries);
    size_t count = series_count(&ledger->census.all, span);
    MonitorEntry *items = buffer_extend(selected, count * sizeof *items);
    if (!items)
        return FAIL_NO_MEMORY();
    /* From the newest back, which in a stream ends where the span begins. */
    for (size_t i = entries.count; count > 0 && i-- > 0;)
        if (entries.items[i].cluster != ENTRY_GONE && span_holds(span, entries.items[i].time))
            items[--count] = entries.items[i];
    return STATUS_OK;
}
