#include "roster.h"

Status ids_unpack(const Bundle *bundle, const char *name, Arena *arena, Str **ids, size_t *count) {
    Bundle arrays = {.arena = arena};
    TRY(bundle_part(bundle, name, &arrays));
    const NamedArray *lengths = bundle_find(&arrays, ".lengths");
    *count = lengths ? lengths->count : 0;
    return bundle_get_strings(bundle, name, arena, *count, ids);
}

Status index_ids(const Str *ids, size_t count, Interner *index) {
    for (size_t i = 0; i < count; i++) {
        uint32_t number;
        TRY(interner_add(index, ids[i], &number));
    }
    return STATUS_OK;
}

static Status load_times(const Run *run, Transaction *read, const Corpus *corpus, int64_t after, Arena *arena,
                         Dataset *dataset, int64_t **sequences) {
    return documents_load(read, corpus, &(Scan){.after = after, .date_by_arrival = true, .run = run},
                          &(DatasetParts){.timestamps = true}, arena, dataset, sequences);
}

static Status reserve(Arena *arena, size_t present, Roster *roster) {
    *roster = (Roster){0};
    TRY(ALLOC(arena, roster->sequences.items, present));
    return ALLOC(arena, roster->members, present);
}

static void enter(Roster *roster, Arrival arrival) {
    roster->members[roster->sequences.count] = arrival.member;
    roster->sequences.items[roster->sequences.count++] = arrival.sequence;
    roster->times[arrival.member] = arrival.time;
}

Status roster_make(const Run *run, Transaction *read, const Corpus *corpus, const Str *ids, size_t count,
                   const Interner *index, Arena *arena, Roster *roster) {
    SCOPED(arena_free) Arena scratch = {0};
    Dataset present;
    int64_t *sequences;
    TRY(load_times(run, read, corpus, 0, &scratch, &present, &sequences));
    TRY(reserve(arena, count, roster));
    TRY(ALLOC(arena, roster->times, count));
    for (size_t member = 0; member < count; member++)
        roster->times[member] = TIME_NONE;
    for (size_t i = 0, next = 0; i < present.count; i++) {
        uint32_t member = next < count && str_equal(present.ids[i], ids[next]) ? (uint32_t)next
                          : index ? interner_find(index, present.ids[i])
                                  : INTERNER_ABSENT;
        if (member == INTERNER_ABSENT)
            continue;
        enter(roster, (Arrival){member, sequences[i], present.timestamps[i]});
        next = member + 1;
    }
    return STATUS_OK;
}

Status roster_find_changes(const Run *run, Transaction *read, const Corpus *corpus, int64_t since,
                           const Interner *index, Arena *arena, RosterChanges *changes) {
    SCOPED(arena_free) Arena scratch = {0};
    Removal *removals;
    size_t removal_count;
    Dataset added;
    int64_t *sequences;
    *changes = (RosterChanges){0};
    TRY(documents_removed_since(read, corpus, since, &scratch, &removals, &removal_count,
                                &changes->complete));
    TRY(load_times(run, read, corpus, since, &scratch, &added, &sequences));
    TRY(ALLOC(arena, changes->gone, removal_count));
    TRY(ALLOC(arena, changes->arrivals, added.count));
    for (size_t i = 0; i < removal_count; i++) {
        uint32_t member = interner_find(index, removals[i].id);
        if (member != INTERNER_ABSENT)
            changes->gone[changes->gone_count++] = member;
    }
    for (size_t i = 0; i < added.count; i++) {
        uint32_t member = interner_find(index, added.ids[i]);
        if (member != INTERNER_ABSENT)
            changes->arrivals[changes->arrival_count++] =
                (Arrival){member, sequences[i], added.timestamps[i]};
    }
    return STATUS_OK;
}

Status roster_amend(const Roster *earlier, size_t count, const RosterChanges *changes, Arena *arena,
                    Roster *roster) {
    TRY(reserve(arena, earlier->sequences.count + changes->arrival_count, roster));
    TRY(COPY(arena, roster->times, earlier->times, count));
    for (size_t i = 0; i < changes->gone_count; i++)
        roster->times[changes->gone[i]] = TIME_NONE;
    for (size_t i = 0; i < earlier->sequences.count; i++) {
        uint32_t member = earlier->members[i];
        if (roster->times[member] != TIME_NONE)
            enter(roster, (Arrival){member, earlier->sequences.items[i], roster->times[member]});
    }
    for (size_t i = 0; i < changes->arrival_count; i++)
        enter(roster, changes->arrivals[i]);
    return STATUS_OK;
}

bool roster_has(const Roster *roster, int64_t sequence) {
    size_t place = sequence_place(&roster->sequences, sequence);
    return place < roster->sequences.count && roster->sequences.items[place] == sequence;
}

Status roster_load(const Run *run, Transaction *read, const Corpus *corpus, const Roster *roster,
                   const Filter *filter, const DatasetParts *parts, Arena *arena, Dataset *dataset,
                   uint32_t **members) {
    Scan scan = {.filter = filter, .date_by_arrival = true, .run = run};
    TRY(documents_load_among(read, corpus, &scan, roster->sequences, parts, arena, dataset, members));
    for (size_t row = 0; row < dataset->count; row++)
        (*members)[row] = roster->members[(*members)[row]];
    return STATUS_OK;
}
