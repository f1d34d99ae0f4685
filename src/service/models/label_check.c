#include "label_check.h"

/* Spaces and commas, and what would mean something to a filter. */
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

static void strike_in(SoughtPhrase **link, Str text) {
    while (*link)
        if (filter_matches(&(*link)->words, &(Document){.text = text}))
            *link = (*link)->next;
        else
            link = &(*link)->next;
}

static void append_word(Buffer *words, Str word) {
    buffer_append_str(words, word);
    buffer_append_str(words, STR(" "));
}

Status label_strike(SoughtPhrase **sought, Tokenizer *tokenizer, const Document *document) {
    strike_in(sought, document->text);
    if (!*sought)
        return STATUS_OK;
    /* Labels are made of tokens, which may be spelt otherwise than the text is. */
    SCOPED(buffer_free) Buffer words = {0};
    const Token *tokens;
    size_t count = 0;
    if (document->text.length)
        TRY(tokenizer_split(tokenizer, document->text, &tokens, &count));
    append_word(&words, document->text);
    for (size_t i = 0; i < count; i++) {
        append_word(&words, tokens[i].written);
        append_word(&words, token_text(tokenizer, &tokens[i]));
    }
    for (size_t i = 0; i < document->term_count; i++)
        append_word(&words, document->counts[i].term);
    TRY(buffer_status(&words));
    strike_in(sought, buffer_str(&words));
    return STATUS_OK;
}
