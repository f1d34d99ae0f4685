/* A match is *hot* when it has `at_least` matches in the `within` that ends with it. An episode is a run of
 * hot matches, each less than `within` after the last, and it has one event. */
#include "watch_events.h"

#include "event_documents.h"
#include "kindred/base/sort.h"
#include "monitor_update.h"
#include "watch_matches.h"

#include <stdlib.h>

static bool lists(SequenceList list, int64_t sequence) {
    size_t place = sequence_place(&list, sequence);
    return place < list.count && list.items[place] == sequence;
}

static void forget_matches(WatchState *state, SequenceList gone, EntryList fresh) {
    if (!gone.count && (!fresh.count || fresh.items[0].sequence > state->newest))
        return;
    EntryList matches = entries_in(&state->matches);
    size_t kept = 0;
    for (size_t i = 0; i < matches.count; i++) {
        size_t place = entries_seek(fresh, matches.items[i].sequence);
        if (!lists(gone, matches.items[i].sequence) &&
            (place == fresh.count || fresh.items[place].sequence != matches.items[i].sequence))
            matches.items[kept++] = matches.items[i];
    }
    state->matches.length = kept * sizeof *matches.items;
}

/* Encoding an archive would keep live documents waiting, so a watch by meaning keeps to the window. */
static void enqueue(const Monitor *monitor, WatchGroup *group, EntryList entries) {
    int64_t sight = INT64_MAX;
    for (Watch **watch = group->watches; watch < group->watches + group->count; watch++) {
        if ((*watch)->text && monitor->as_of != TIME_NONE && !group->queue.length)
            (*watch)->state->horizon = later_of((*watch)->state->horizon, monitor_window(monitor).from);
        sight = watch_sight(*watch) < sight ? watch_sight(*watch) : sight;
    }
    size_t before = BUFFER_COUNT(&group->queue, int64_t);
    for (size_t i = 0; i < entries.count; i++)
        if (entries.items[i].cluster != ENTRY_GONE && entries.items[i].time >= sight)
            BUFFER_PUSH(&group->queue, int64_t, entries.items[i].sequence);
    int64_t *queue = BUFFER_ITEMS(&group->queue, int64_t);
    size_t count = BUFFER_COUNT(&group->queue, int64_t), kept = group->done + 1;
    if (!before || before == count || queue[before - 1] < queue[before])
        return;
    qsort(queue + group->done, count - group->done, sizeof *queue, compare_int64);
    for (size_t i = kept; i < count; i++)
        if (queue[i] != queue[kept - 1])
            queue[kept++] = queue[i];
    group->queue.length = kept * sizeof *queue;
}

void watches_note_changes(Monitor *monitor, SequenceList gone, EntryList fresh) {
    WatchList list = monitor->spec.watches;
    for (size_t i = 0; i < list.count; i++)
        forget_matches(list.items[i].state, gone, fresh);
    for (WatchGroup *group = list.groups; group < list.groups + list.group_count; group++)
        if (group->started)
            enqueue(monitor, group, fresh);
}

/* Under `retain`, an episode may have lost its beginning, and would seem to be a new one. */
static int64_t first_horizon(const Monitor *monitor, const Corpus *corpus, const Watch *watch) {
    int64_t horizon = monitor->as_of == TIME_NONE ? INT64_MIN : monitor_window(monitor).from;
    int64_t lost = corpus->retain - WITHINS_BEFORE * watch->within;
    return corpus->retain ? later_of(horizon, clock_now() - later_of(lost, 0)) : horizon;
}

static void start(const Monitor *monitor, const Corpus *corpus, WatchGroup *group) {
    group->started = true;
    for (size_t i = 0; i < group->count; i++)
        group->watches[i]->state->horizon = first_horizon(monitor, corpus, group->watches[i]);
    enqueue(monitor, group, entries_in(&monitor->assignments.entries));
}

static int compare_times(const void *a, const void *b) {
    const MonitorEntry *first = a, *second = b;
    return first->time != second->time ? compare_int64(&first->time, &second->time)
                                       : compare_int64(&first->sequence, &second->sequence);
}

/* Sorts in the new matches, which are at the end. Returns the place of the earliest. */
static size_t sort_matches(const WatchState *state) {
    EntryList matches = entries_in(&state->matches);
    size_t first = matches.count;
    while (first && matches.items[first - 1].time >= state->changed_at)
        first--;
    qsort(matches.items + first, matches.count - first, sizeof *matches.items, compare_times);
    return first;
}

static bool is_hot(const Watch *watch, size_t place) {
    const MonitorEntry *matches = entries_in(&watch->state->matches).items;
    size_t others = (size_t)watch->at_least - 1;
    return place >= others && matches[place].time - matches[place - others].time < watch->within;
}

/* The place of the first hot match of the episode, or of one that is in the episode last raised. */
static size_t find_onset(const Watch *watch, size_t onset) {
    const MonitorEntry *matches = entries_in(&watch->state->matches).items;
    for (size_t place = onset; place-- > 0 && !span_holds(watch->state->raised, matches[onset].time) &&
                               matches[onset].time - matches[place].time < watch->within;)
        if (is_hot(watch, place))
            onset = place;
    return onset;
}

static size_t find_last(const Watch *watch, size_t last) {
    EntryList matches = entries_in(&watch->state->matches);
    for (size_t place = last + 1;
         place < matches.count && matches.items[place].time - matches.items[last].time < watch->within;
         place++)
        if (is_hot(watch, place))
            last = place;
    return last;
}

/* The times of a watch's events, loaded when first needed. */
typedef struct {
    const Watch *watch;
    bool loaded;
    Series series;
} Raised;

static void raised_free(Raised *raised) {
    series_free(&raised->series);
}

static bool note_time(void *context, const MonitorEvent *event) {
    Raised *raised = context;
    if (event->type == EVENT_WATCH && str_equal(label_str(&event->watch), str_from(raised->watch->name)))
        BUFFER_PUSH(&raised->series.added, int64_t, event->time);
    return true;
}

static Status load_raised(const Monitor *monitor, const Snapshot *at, Raised *raised) {
    if (raised->loaded)
        return STATUS_OK;
    raised->loaded = true;
    TRY(monitor_events_visit(at->read, monitor->record.id, &(EventSelection){1, INT64_MAX}, note_time,
                             raised));
    return series_settle(&raised->series);
}

static Status add_event(const Watch *watch, size_t onset, MonitorUpdate *update) {
    EntryList matches = entries_in(&watch->state->matches);
    TimeSpan period = window_span(matches.items[onset].time, watch->within);
    size_t first = onset, end = onset;
    while (first && span_holds(period, matches.items[first - 1].time))
        first--;
    while (end < matches.count && span_holds(period, matches.items[end].time))
        end++;
    MonitorEvent event = {EVENT_WATCH,
                          -1,
                          -1,
                          period.to - 1,
                          end - first,
                          .period = watch->within,
                          .watch = label_from(str_from(watch->name))};
    TRY(event_documents_rank(&update->arena, matches.items + first, event.count, &event.documents));
    BUFFER_PUSH(&update->events, MonitorEvent, event);
    return buffer_status(&update->events);
}

static Status find_episodes(const Monitor *monitor, const Snapshot *at, Watch *watch, MonitorUpdate *update) {
    SCOPED(raised_free) Raised raised = {watch};
    WatchState *state = watch->state;
    EntryList matches = entries_in(&state->matches);
    state->changed = false;
    for (size_t place = sort_matches(state); place < matches.count; place++) {
        if (!is_hot(watch, place))
            continue;
        size_t onset = find_onset(watch, place);
        place = find_last(watch, place);
        TimeSpan episode = {matches.items[onset].time, matches.items[place].time + 1};
        if (span_holds(state->raised, episode.from)) {
            state->raised.to = later_of(state->raised.to, episode.to);
            continue;
        }
        state->raised = episode;
        TRY(load_raised(monitor, at, &raised));
        TimeSpan around = {episode.from + 1 - watch->within, episode.to - 1 + watch->within};
        if (episode.from >= state->horizon && !series_count(&raised.series, around))
            TRY(add_event(watch, onset, update));
    }
    return STATUS_OK;
}

/* Episodes are sought only when all the documents have been looked at, since they come in any order. */
static Status attend(Monitor *monitor, WatchGroup *group) {
    SCOPED(snapshot_close) Snapshot at = {0};
    SCOPED(monitor_update_free) MonitorUpdate update = {0};
    TRY(snapshot_open(monitor->service, monitor->record.corpus_id, &at));
    if (!group->started)
        start(monitor, &at.corpus, group);
    TRY(buffer_status(&group->queue));
    if (group->queue.length)
        TRY(watches_match_queued(&at, group));
    for (size_t i = 0; i < group->count && !group->queue.length; i++)
        if (group->watches[i]->state->changed)
            TRY(find_episodes(monitor, &at, group->watches[i], &update));
    if (!update.events.length)
        return STATUS_OK;
    transaction_end(&at.read);
    TRY(monitor_update_begin(monitor, &update));
    return monitor_update_commit(monitor, &update);
}

Status watches_raise_events(Monitor *monitor) {
    WatchList list = monitor->spec.watches;
    for (WatchGroup *group = list.groups; group < list.groups + list.group_count; group++) {
        if (group->unusable || (group->started && !group->queue.length && !group->queue.failed))
            continue;
        Status status = attend(monitor, group);
        if (status == STATUS_OK)
            continue;
        watch_group_reset(group);
        if (!status_is_invalid(status))
            return status;
        /* Its encoder is no longer loaded, which must not stop the monitor. */
        group->unusable = true;
    }
    return STATUS_OK;
}
