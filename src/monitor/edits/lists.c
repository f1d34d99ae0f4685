/* Listing a monitor's edits and its given themes. */
#include "../monitor_view.h"
#include "../theme_list.h"
#include "kindred/base/numbers.h"

static const char *const edit_type_names[] = {"merge", "split", "move"};

/* The view's snapshot may be of a moment after its clusters, and then holds some that it has no label for. */
static Status open_labels(Service *service, Str name, View **view, Str **labels, int64_t *monitor) {
    TRY(monitor_open_view(service, name, view));
    view_release(*view);
    *monitor = ((MonitorView *)*view)->monitor->record.id;
    return (*view)->functions->labels(*view, labels);
}

static cJSON *edit_json(const MonitorEdit *edit, const Str *labels) {
    cJSON *object = json_object();
    json_add_id(object, "id", edit->id);
    json_add_text(object, "type", edit_type_names[edit->type]);
    json_add_number(object, "cluster", edit->cluster < 0 ? NAN : (double)edit->cluster);
    json_add_str(object, "label", edit->cluster < 0 ? (Str){0} : labels[edit->cluster]);
    cJSON *related = json_add_array(object, "related");
    for (int32_t i = 0; i < edit->related_count; i++)
        json_add_integer(related, NULL, edit->related + i);
    json_add_integer(object, "count", (int64_t)edit->count);
    json_add_time(object, "created_at", edit->created_at);
    return object;
}

Status service_list_edits(Service *service, Str name, Listing *listing) {
    SCOPED(view_close) View *view = NULL;
    MonitorEdit *edits;
    Str *labels;
    int64_t monitor, start = (int64_t)listing_start(listing);
    size_t count;
    TRY(open_labels(service, name, &view, &labels, &monitor));
    TRY(monitor_edits_list(view->at->read, monitor, &view->at->arena, &edits, &count));
    listing_columns(listing, CHOICES("id", "type", "cluster", "label"));
    for (const MonitorEdit *edit = edits; edit < edits + count; edit++) {
        if ((start && edit->id > start) || edit->cluster >= (int64_t)view->cluster_count)
            continue;
        if (!listing_row(listing, (size_t)edit->id))
            break;
        row_members(listing, edit_json(edit, labels));
    }
    return STATUS_OK;
}

/* Cut between characters. */
static Str as_example(Str text) {
    size_t length = min_size(text.length, MOST_EXAMPLE_BYTES);
    while (length && length < text.length && (text.data[length] & 0xc0) == 0x80)
        length--;
    return (Str){text.data, length};
}

/* Two themes may name copies of one text, which a list may hold only once. `taken` has all the examples so
 * far. */
static Status turn_documents_to_examples(Snapshot *at, StrMap *taken, GivenTheme *theme) {
    StoredDocument *found;
    Str *examples;
    TRY(ALLOC(&at->arena, found, theme->documents.count));
    TRY(ALLOC(&at->arena, examples, theme->examples.count + theme->documents.count));
    TRY(documents_fetch(at->read, &at->corpus, theme->documents.items, theme->documents.count, &at->arena,
                        found));
    for (size_t i = 0; i < theme->examples.count; i++)
        examples[i] = theme->examples.items[i];
    theme->examples.items = examples;
    for (size_t i = 0; i < theme->documents.count; i++) {
        Str text = as_example(found[i].document.text);
        bool is_new;
        TRY(given_themes_note_example(taken, text, &is_new));
        if (is_new)
            examples[theme->examples.count++] = text;
    }
    theme->documents.count = 0;
    return STATUS_OK;
}

Status service_list_themes(Service *service, Str name, Listing *listing) {
    SCOPED(view_close) View *view = NULL;
    SCOPED(str_map_free) StrMap taken = {0};
    ThemeList list;
    Str *labels;
    int64_t monitor;
    TRY(open_labels(service, name, &view, &labels, &monitor));
    TRY(theme_list_load(view->at->read, monitor, THEMES_IN_FORCE, &view->at->arena, &list));
    GivenTheme *themes = list.given.themes;
    for (size_t i = 0; i < list.given.count; i++)
        for (size_t j = 0; j < themes[i].examples.count; j++)
            TRY(given_themes_note_example(&taken, themes[i].examples.items[j], &(bool){0}));
    listing_columns(listing, CHOICES("label"));
    for (size_t i = 0; i < list.given.count; i++) {
        size_t id = (size_t)list.records[i].cluster;
        TRY(turn_documents_to_examples(view->at, &taken, &themes[i]));
        if (id < listing_start(listing) || id >= view->cluster_count)
            continue;
        if (!listing_row(listing, id))
            break;
        cJSON *object = json_object();
        themes[i].label = labels[id];
        given_theme_echo(object, &themes[i]);
        row_members(listing, object);
    }
    return STATUS_OK;
}
