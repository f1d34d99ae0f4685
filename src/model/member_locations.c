#include "member_locations.h"

/* About how many documents a scan passes in the time that it takes to find one by its id. */
enum { LOOKUP_COST = 8 };

/* Those of the scan's documents that `index` has. */
static Status find_arrivals(const Snapshot *at, const Scan *scan, const Interner *index, Arena *arena,
                            Arrival **arrivals, size_t *count) {
    SCOPED(arena_free) Arena scratch = {0};
    Dataset found;
    int64_t *sequences;
    TRY(documents_load(at->read, &at->corpus, scan, &(DatasetParts){.timestamps = true}, &scratch, &found,
                       &sequences));
    TRY(ALLOC(arena, *arrivals, found.count));
    for (size_t i = 0; i < found.count; i++) {
        uint32_t member = interner_find(index, found.ids[i]);
        if (member != INTERNER_ABSENT)
            (*arrivals)[(*count)++] = (Arrival){member, sequences[i], found.timestamps[i]};
    }
    return STATUS_OK;
}

static Status reserve(Arena *arena, size_t present, MemberLocations *locations) {
    *locations = (MemberLocations){0};
    TRY(ALLOC(arena, locations->sequences.items, present));
    return ALLOC(arena, locations->members, present);
}

static void enter(MemberLocations *locations, Arrival arrival) {
    locations->members[locations->sequences.count] = arrival.member;
    locations->sequences.items[locations->sequences.count++] = arrival.sequence;
    locations->times[arrival.member] = arrival.time;
}

static Status look_up(const Snapshot *at, const Str *ids, size_t count, MemberLocations *locations) {
    SCOPED(arena_free) Arena scratch = {0};
    int64_t *sequences, *times;
    uint32_t *order;
    TRY(ALLOC(&scratch, sequences, count));
    TRY(ALLOC(&scratch, times, count));
    TRY(ALLOC(&scratch, order, count));
    TRY(documents_locate(at->read, &at->corpus, ids, count, sequences, times));
    TRY(sort_by_key((const uint64_t *)sequences, count, order));
    for (size_t i = 0; i < count; i++)
        if (sequences[order[i]])
            enter(locations, (Arrival){order[i], sequences[order[i]], times[order[i]]});
    return STATUS_OK;
}

Status locations_make(const Snapshot *at, const Str *ids, size_t count, const Interner *index, Arena *arena,
                      MemberLocations *locations) {
    SCOPED(arena_free) Arena scratch = {0};
    Run run = service_run(at->service);
    Dataset present;
    int64_t *sequences;
    TRY(reserve(arena, count, locations));
    TRY(ALLOC(arena, locations->times, count));
    for (size_t member = 0; member < count; member++)
        locations->times[member] = TIME_NONE;
    if (count < at->corpus.documents / LOOKUP_COST)
        return look_up(at, ids, count, locations);
    TRY(documents_load(at->read, &at->corpus, &(Scan){.date_by_arrival = true, .run = &run},
                       &(DatasetParts){.timestamps = true}, &scratch, &present, &sequences));
    for (size_t i = 0, next = 0; i < present.count; i++) {
        uint32_t member = next < count && str_equal(present.ids[i], ids[next]) ? (uint32_t)next
                          : index ? interner_find(index, present.ids[i])
                                  : INTERNER_ABSENT;
        if (member == INTERNER_ABSENT)
            continue;
        enter(locations, (Arrival){member, sequences[i], present.timestamps[i]});
        next = member + 1;
    }
    return STATUS_OK;
}

Status locations_find_changes(const Snapshot *at, int64_t since, const MemberLocations *earlier,
                              const Interner *index, Arena *arena, LocationChanges *changes) {
    SCOPED(arena_free) Arena scratch = {0};
    Run run = service_run(at->service);
    Removal *removals;
    size_t count;
    *changes = (LocationChanges){0};
    TRY(documents_removed_since(at->read, &at->corpus, since, &scratch, &removals, &count,
                                &changes->complete));
    TRY(ALLOC(arena, changes->gone, count));
    for (size_t i = 0; i < count; i++) {
        uint32_t member = locations_find(earlier, removals[i].sequence);
        if (member != INTERNER_ABSENT && !removals[i].revised)
            changes->gone[changes->gone_count++] = member;
    }
    Scan added = {.after = since, .date_by_arrival = true, .run = &run};
    Scan edited = {.date_by_arrival = true, .run = &run, .edited_from = since + 1};
    TRY(find_arrivals(at, &added, index, arena, &changes->arrivals, &changes->arrival_count));
    return find_arrivals(at, &edited, index, arena, &changes->edits, &changes->edit_count);
}

Status locations_amend(const MemberLocations *earlier, size_t count, const LocationChanges *changes,
                       Arena *arena, MemberLocations *locations) {
    TRY(reserve(arena, earlier->sequences.count + changes->arrival_count, locations));
    TRY(COPY(arena, locations->times, earlier->times, count));
    for (const Arrival *edit = changes->edits; edit < changes->edits + changes->edit_count; edit++)
        if (locations_find(earlier, edit->sequence) != INTERNER_ABSENT)
            locations->times[edit->member] = edit->time;
    for (size_t i = 0; i < changes->gone_count; i++)
        locations->times[changes->gone[i]] = TIME_NONE;
    for (size_t i = 0; i < earlier->sequences.count; i++) {
        uint32_t member = earlier->members[i];
        if (locations->times[member] != TIME_NONE)
            enter(locations, (Arrival){member, earlier->sequences.items[i], locations->times[member]});
    }
    for (size_t i = 0; i < changes->arrival_count; i++)
        enter(locations, changes->arrivals[i]);
    return STATUS_OK;
}
