#include "kindred/model/label_check.h"

/* Words end at spaces, commas and the characters that are special in a filter's `q`. */
static bool parts_words(char letter) {
    return (unsigned char)letter <= ' ' || strchr(",\"*", letter);
}

Status label_seek(Arena *arena, Str label, size_t cluster, SoughtPhrase **sought) {
    SCOPED(buffer_free) Buffer query = {0};
    for (size_t begin = 0, end = 0; begin < label.length; begin = ++end) {
        while (end < label.length && !parts_words(label.data[end]))
            end++;
        /* A number in brackets only tells two labels apart. */
        if (end > begin && (label.data[begin] != '(' || end < label.length))
            buffer_printf(&query, "\"%.*s\" ", (int)(end - begin), label.data + begin);
        TRY(buffer_status(&query));
        if (!query.length || (end + 1 < label.length && label.data[end] != ','))
            continue;
        SoughtPhrase *phrase;
        TRY(ALLOC(arena, phrase, 1));
        *phrase = (SoughtPhrase){FILTER_ALL, cluster, *sought};
        TRY(filter_set_words(arena, &phrase->words, buffer_str(&query)));
        *sought = phrase;
        query.length = 0;
    }
    return STATUS_OK;
}

static Status strike_in(SoughtPhrase **link, Str text) {
    while (*link) {
        bool found;
        TRY(filter_matches(&(*link)->words, &(Document){.text = text}, &found));
        if (found)
            *link = (*link)->next;
        else
            link = &(*link)->next;
    }
    return STATUS_OK;
}

Status label_strike(SoughtPhrase **sought, const Document *document) {
    for (size_t i = 0; *sought && i < document->term_count; i++)
        TRY(strike_in(sought, document->counts[i].term));
    return strike_in(sought, document->text);
}
