/* A read's filter, whose bounds may be local times. */
#include "kindred/corpus/filters.h"
#include "kindred/view/reads.h"

Status view_read_filter(View *view, const cJSON *json, Filter *filter) {
    return filter_from_json(&view->at->arena, json, view->waiting ? NULL : &view->at->corpus, filter);
}

/* Whether a bound is a date, with or without a time of day, that names no offset. */
static bool is_local(const char *bound) {
    const size_t date = strlen("2000-01-01");
    return strlen(bound) >= date && bound[4] == '-' && (!bound[date] || !strpbrk(bound + date + 1, "Zz+- "));
}

static Status read_bound(Arena *arena, const Zone *zone, const cJSON *filter, const char *key,
                         int64_t *time) {
    Str text;
    TRY(json_scalar_text(arena, json_get(filter, key), &text));
    TRY(str_copy(arena, text, &text));
    if (text.data && is_local(text.data))
        *time = zone_to_utc(zone, *time);
    return STATUS_OK;
}

Status view_read_local_filter(View *view, const cJSON *json, const Zone *zone, Filter *filter) {
    TRY(view_read_filter(view, json, filter));
    TRY(read_bound(&view->at->arena, zone, json, "from", &filter->from));
    TRY(read_bound(&view->at->arena, zone, json, "to", &filter->to));
    return filter_check(filter);
}
