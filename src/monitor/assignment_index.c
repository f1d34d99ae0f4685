#include "assignment_index.h"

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

static void count_in(AssignmentIndex *assignments, const MonitorCluster *clusters,
                     const MonitorEntry *entry) {
    time_index_add(&assignments->by_time, cluster_heir(clusters, entry->cluster), entry->time);
    if (!entry->undated)
        BUFFER_PUSH(&assignments->dated.added, int64_t, entry->time);
}

static void count_out(AssignmentIndex *assignments, const MonitorCluster *clusters,
                      const MonitorEntry *entry) {
    time_index_remove(&assignments->by_time, cluster_heir(clusters, entry->cluster), entry->time);
    if (!entry->undated)
        BUFFER_PUSH(&assignments->dated.removed, int64_t, entry->time);
}

Status assignment_index_load(Transaction *read, int64_t monitor, const MonitorCluster *clusters,
                             size_t cluster_count, AssignmentIndex *assignments) {
    TRY(monitor_pages_load(read, monitor, &assignments->entries));
    EntryList entries = entries_in(&assignments->entries);
    for (size_t i = 0; i < entries.count; i++) {
        if (entries.items[i].cluster >= (int64_t)cluster_count)
            return FAIL(STATUS_DAMAGED, "damaged",
                        "A document is in a cluster that the monitor does not have.");
        count_in(assignments, clusters, &entries.items[i]);
    }
    return assignment_index_settle(assignments);
}

void assignment_index_free(AssignmentIndex *assignments) {
    buffer_free(&assignments->entries);
    buffer_free(&assignments->dirty);
    time_index_free(&assignments->by_time);
    series_free(&assignments->dated);
    *assignments = (AssignmentIndex){0};
}

static void note_page(Buffer *pages, int64_t sequence) {
    size_t count = BUFFER_COUNT(pages, int64_t);
    if (!count || BUFFER_ITEMS(pages, int64_t)[count - 1] != sequence / MONITOR_PAGE_SPAN)
        BUFFER_PUSH(pages, int64_t, sequence / MONITOR_PAGE_SPAN);
}

/* Overwrites the entries that have a place already, and returns how many have none. */
static size_t overwrite(AssignmentIndex *assignments, const MonitorCluster *clusters, EntryList given) {
    EntryList entries = entries_in(&assignments->entries);
    size_t unplaced = given.count;
    for (size_t i = 0, place;
         i < given.count && (place = entries_seek(entries, given.items[i].sequence)) < entries.count; i++) {
        MonitorEntry *entry = &entries.items[place];
        if (entry->sequence != given.items[i].sequence)
            continue;
        if (entry->cluster == ENTRY_GONE)
            assignments->gone--;
        else
            count_out(assignments, clusters, entry);
        *entry = given.items[i];
        unplaced--;
    }
    return unplaced;
}

void assignment_index_put(AssignmentIndex *assignments, const MonitorCluster *clusters, EntryList given) {
    for (size_t i = 0; i < given.count; i++) {
        count_in(assignments, clusters, &given.items[i]);
        note_page(&assignments->dirty, given.items[i].sequence);
    }
    size_t old = BUFFER_COUNT(&assignments->entries, MonitorEntry),
           unplaced = overwrite(assignments, clusters, given);
    if (!unplaced || !buffer_extend(&assignments->entries, unplaced * sizeof *given.items))
        return;
    /* Merged from the back, which for new documents moves no others. */
    MonitorEntry *entries = BUFFER_ITEMS(&assignments->entries, MonitorEntry);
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

const MonitorEntry *assignment_index_find(const AssignmentIndex *assignments, int64_t sequence) {
    return find_entry(entries_in(&assignments->entries), sequence, &(size_t){0});
}

void assignment_index_remove(AssignmentIndex *assignments, const MonitorCluster *clusters,
                             const int64_t *sequences, size_t count) {
    for (size_t i = 0, place = 0; i < count; i++) {
        MonitorEntry *entry = find_entry(entries_in(&assignments->entries), sequences[i], &place);
        if (!entry)
            continue;
        count_out(assignments, clusters, entry);
        note_page(&assignments->dirty, entry->sequence);
        entry->cluster = ENTRY_GONE;
        assignments->gone++;
    }
}

/* Its time may have been edited since the revision was made. */
static MonitorEntry with_revision(MonitorEntry entry, const MonitorEntry *revision) {
    entry.cluster = revision->cluster;
    entry.score = revision->score;
    entry.steered = revision->steered;
    return entry;
}

void assignment_index_revise(AssignmentIndex *assignments, const MonitorCluster *clusters,
                             EntryList revised) {
    for (size_t i = 0, place = 0; i < revised.count; i++) {
        MonitorEntry *entry =
            find_entry(entries_in(&assignments->entries), revised.items[i].sequence, &place);
        if (!entry)
            continue;
        time_index_move(&assignments->by_time, cluster_heir(clusters, entry->cluster),
                        cluster_heir(clusters, revised.items[i].cluster), entry->time);
        *entry = with_revision(*entry, &revised.items[i]);
    }
}

void assignment_index_regroup(AssignmentIndex *assignments, const MonitorCluster *before,
                              const MonitorCluster *after, size_t count) {
    EntryList entries = entries_in(&assignments->entries);
    bool differ = false;
    for (int32_t id = 0; id < (int32_t)count; id++)
        differ |= cluster_heir(before, id) != cluster_heir(after, id);
    for (size_t i = 0; differ && i < entries.count; i++)
        time_index_move(&assignments->by_time, cluster_heir(before, entries.items[i].cluster),
                        cluster_heir(after, entries.items[i].cluster), entries.items[i].time);
}

Status assignment_index_settle(AssignmentIndex *assignments) {
    EntryList entries = entries_in(&assignments->entries);
    if (4 * assignments->gone > entries.count) {
        size_t kept = 0;
        for (size_t i = 0; i < entries.count; i++)
            if (entries.items[i].cluster != ENTRY_GONE)
                entries.items[kept++] = entries.items[i];
        assignments->entries.length = kept * sizeof *entries.items;
        assignments->gone = 0;
    }
    TRY(buffer_status(&assignments->entries));
    TRY(buffer_status(&assignments->dirty));
    TRY(series_settle(&assignments->dated));
    return time_index_settle(&assignments->by_time);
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

Status assignment_index_save(const AssignmentIndex *assignments, EntryList revised, Transaction *write,
                             int64_t monitor) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(buffer_free) Buffer pages = {0};
    buffer_append_str(&pages, buffer_str(&assignments->dirty));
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
                                  fill_page(entries_in(&assignments->entries), revised, page, items)));
    }
    return STATUS_OK;
}

/* With `clusters`, only those of cluster `id`. `series` has the times of the same entries. */
static Status select_entries(const AssignmentIndex *assignments, const Series *series, TimeSpan span,
                             const MonitorCluster *clusters, int32_t id, Buffer *selected) {
    EntryList entries = entries_in(&assignments->entries);
    size_t count = series_count(series, span);
    MonitorEntry *items = buffer_extend(selected, count * sizeof *items);
    if (!items)
        return FAIL_NO_MEMORY();
    /* From the newest back, which in a stream ends where the span begins. */
    for (size_t i = entries.count; count > 0 && i-- > 0;) {
        const MonitorEntry *entry = &entries.items[i];
        if (span_holds(span, entry->time) &&
            (clusters ? cluster_heir(clusters, entry->cluster) == id : entry->cluster != ENTRY_GONE))
            items[--count] = *entry;
    }
    return STATUS_OK;
}

Status assignment_index_select(const AssignmentIndex *assignments, TimeSpan span, Buffer *selected) {
    return select_entries(assignments, &assignments->by_time.all, span, NULL, 0, selected);
}

Status assignment_index_select_cluster(const AssignmentIndex *assignments, const MonitorCluster *clusters,
                                       int32_t id, TimeSpan span, Buffer *selected) {
    return select_entries(assignments, time_index_series(&assignments->by_time, id), span, clusters, id,
                          selected);
}
