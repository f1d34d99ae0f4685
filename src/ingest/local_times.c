#include "local_times.h"

/* More than tzdata has. */
enum { ZONE_LIMIT = 1024 };

/* -300 may be minutes or hours and minutes, and either side of Greenwich. */
static bool is_unclear_offset(Str name) {
    return name.length == 4 && cell_is_digits((Str){name.data + 1, 3});
}

/* Leaves `*zone` NULL for a name that is no zone's. */
static Status find_zone(Reader *reader, Str name, const Zone **zone) {
    uint32_t number = interner_find(&reader->zone_names, name);
    if (number == INTERNER_ABSENT) {
        if (reader->zone_names.count == ZONE_LIMIT)
            return STATUS_OK;
        BUFFER_PUSH(&reader->zones, Zone *, NULL);
        TRY(buffer_status(&reader->zones));
        TRY(interner_add(&reader->zone_names, name, &number));
        if (!is_unclear_offset(name))
            TRY(zone_open(name, &BUFFER_ITEMS(&reader->zones, Zone *)[number]));
    }
    *zone = BUFFER_ITEMS(&reader->zones, Zone *)[number];
    return STATUS_OK;
}

/* A bare offset in `tz` is for the whole upload, so it yields to an abbreviation's usual meaning. */
static bool abbreviation_offset(const Reader *reader, const ZoneAbbreviation *abbreviation, const Zone *zone,
                                int64_t local, int64_t *offset) {
    if (zone && zone_abbreviation_offset(zone, abbreviation->name, local, offset))
        return true;
    bool shared = abbreviation->meaning == ABBREVIATION_SHARED;
    bool in_doubt = shared || (abbreviation->meaning == ABBREVIATION_USUAL && zone != reader->zone);
    int64_t given = in_doubt && zone && zone_is_fixed(zone) ? zone_offset(zone, local) : 0;
    *offset = given ? given : abbreviation->minutes * INT64_C(60000);
    return given || !shared;
}

Status record_set_local_time(Reader *reader, const TimeValue *time, const ZoneAbbreviation *abbreviation,
                             int64_t local) {
    const Zone *zone = reader->zone;
    /* Beside `created_utc`, a zone is the author's and not the time's. */
    if (time->zone.length && cell_absence(time->zone) == PRESENT && !name_says_utc(time->column)) {
        const ZoneAbbreviation *in_column = zone_abbreviation_find(time->zone);
        abbreviation = abbreviation ? abbreviation : in_column;
        if (!zone && !in_column)
            TRY(find_zone(reader, time->zone, &zone));
        if (!zone && !abbreviation && !*reader->unknown_zone)
            str_copy_valid(reader->unknown_zone, sizeof reader->unknown_zone, time->zone);
    }
    int64_t offset = 0;
    reader->column_is_ambiguous = abbreviation && !abbreviation_offset(reader, abbreviation, zone, local, &offset);
    if (reader->column_is_ambiguous)
        return FAIL_FIELD(
            STATUS_INVALID, "ambiguous_zone", "tz",
            "`%.*s` is in %s, which is short for several time zones. Name the one that is meant with "
            "`tz=`, as a place such as `America/Chicago` or an offset such as `-06:00`.",
            STR_ARG(time->value), abbreviation->name);
    reader->assumed_utc |= !zone && !abbreviation;
    reader->document.timestamp = zone && !abbreviation ? zone_to_utc(zone, local) : local - offset;
    return STATUS_OK;
}
