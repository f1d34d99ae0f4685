/* Which zone a time without an offset is in: that of its abbreviation, of `tz` or of a column of zones. */
#include "timestamps.h"

/* More than tzdata has. */
enum { ZONE_LIMIT = 1024 };

/* -300 may be minutes or hours and minutes, and either side of Greenwich. */
static bool is_unclear_offset(Str name) {
    return name.length == 4 && cell_is_digits((Str){name.data + 1, 3});
}

/* Leaves `*zone` NULL for a name that is no zone's. */
static Status find_zone(Ingest *ingest, Str name, const Zone **zone) {
    MapValue *known = str_map_find(&ingest->zones, name);
    if (!known && ingest->zones.keys.count < ZONE_LIMIT) {
        Zone *opened = NULL;
        TRY(str_map_add(&ingest->zones, name, (MapValue){0}, &known));
        if (!is_unclear_offset(name))
            TRY(zone_open(name, &opened));
        known->pointer = opened;
    }
    *zone = known ? known->pointer : NULL;
    return STATUS_OK;
}

/* A bare offset in `tz` is for the whole upload, so it yields to an abbreviation's usual meaning. */
static bool abbreviation_offset(const Ingest *ingest, const ZoneAbbreviation *abbreviation, const Zone *zone,
                                int64_t local, int64_t *offset) {
    if (zone && zone_abbreviation_offset(zone, abbreviation->name, local, offset))
        return true;
    bool shared = abbreviation->meaning == ABBREVIATION_SHARED;
    bool in_doubt = shared || (abbreviation->meaning == ABBREVIATION_USUAL && zone != ingest->zone);
    int64_t given = in_doubt && zone && zone_is_fixed(zone) ? zone_offset(zone, local) : 0;
    *offset = given ? given : abbreviation->minutes * INT64_C(60000);
    return given || !shared;
}

Status record_set_local_time(Ingest *ingest, const TimeValue *time, const ZoneAbbreviation *abbreviation,
                             int64_t local) {
    const Zone *zone = ingest->zone;
    /* Beside `created_utc`, a zone is the author's and not the time's. */
    if (time->zone.length && cell_absence(time->zone) == PRESENT && !name_says_utc(time->column)) {
        const ZoneAbbreviation *in_column = zone_abbreviation_find(time->zone);
        abbreviation = abbreviation ? abbreviation : in_column;
        if (!zone && !in_column)
            TRY(find_zone(ingest, time->zone, &zone));
        if (!zone && !abbreviation && !*ingest->unknown_zone)
            str_copy_valid(ingest->unknown_zone, sizeof ingest->unknown_zone, time->zone);
    }
    int64_t offset = 0;
    ingest->column_is_ambiguous =
        abbreviation && !abbreviation_offset(ingest, abbreviation, zone, local, &offset);
    if (ingest->column_is_ambiguous)
        return FAIL_FIELD(
            STATUS_INVALID, "ambiguous_zone", "tz",
            "`%.*s` is in %s, which is short for several time zones. Name the one that is meant with "
            "`tz=`, as a place such as `America/Chicago` or an offset such as `-06:00`.",
            STR_ARG(time->value), abbreviation->name);
    ingest->assumed_utc |= !zone && !abbreviation;
    ingest->document.timestamp = zone && !abbreviation ? zone_to_utc(zone, local) : local - offset;
    return STATUS_OK;
}

void time_zones_warn(Ingest *ingest) {
    if (*ingest->unknown_zone)
        ingest_warn(ingest,
                    "`%s` is not understood as a time zone, so the times beside it were read as UTC. For "
                    "another zone, use `tz=`.",
                    ingest->unknown_zone);
    else if (ingest->assumed_utc)
        ingest_warn(ingest, "Times without an offset were read as UTC. For another zone, use `tz=`.");
}
