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

Status roster_make(const Run *run, Transaction *read, const Corpus *corpus, const Str *ids, size_t count,
                   const Interner *index, Arena *arena, Roster *roster) {
    SCOPED(arena_free) Arena scratch = {0};
    Dataset present;
    int64_t *sequences;
    TRY(documents_load(read, corpus, &(Scan){.date_by_arrival = true, .run = run},
                       &(DatasetParts){.timestamps = true}, &scratch, &present, &sequences));
    *roster = (Roster){0};
    TRY(ALLOC(arena, roster->sequences.items, count));
    TRY(ALLOC(arena, roster->members, count));
    TRY(ALLOC(arena, roster->times, count));
    for (size_t member = 0; member < count; member++)
        roster->times[member] = TIME_NONE;
    for (size_t i = 0, next = 0; i < present.count; i++) {
        uint32_t member = next < count && str_equal(present.ids[i], ids[next]) ? (uint32_t)next
                          : index ? interner_find(index, present.ids[i])
                                  : INTERNER_ABSENT;
        if (member == INTERNER_ABSENT)
            continue;
        roster->members[roster->sequences.count] = member;
        roster->sequences.items[roster->sequences.count++] = sequences[i];
        roster->times[member] = present.timestamps[i];
        next = member + 1;
    }
    return STATUS_OK;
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
