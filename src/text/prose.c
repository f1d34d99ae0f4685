#include "kindred/text/prose.h"

#include "cleanup/steps.h"

static size_t skip_spaces(Str text, size_t at) {
    while (at < text.length && byte_at(text, at) <= ' ')
        at++;
    return at;
}

/* 0 if none starts at `at`. */
static size_t handle_end(Str text, size_t at) {
    Character sign = character_at(text, at);
    size_t end = sign.code == '@' || sign.code == u'＠' ? name_end(text, sign.end) : 0;
    return end > sign.end ? end : 0;
}

static size_t retweet_mark_end(Str text) {
    size_t at = skip_spaces(text, 0);
    size_t end = is_at(text, at, STR("RT ")) ? handle_end(text, skip_spaces(text, at + 2)) : 0;
    return end ? skip_spaces(text, end + (byte_at(text, end) == ':')) : at;
}

static void end_word(Buffer *prose, size_t start) {
    if (prose->length > start && (unsigned char)prose->data[prose->length - 1] > ' ')
        buffer_append(prose, " ", 1);
}

static void append_hashtag_words(Str tag, Buffer *prose, size_t start) {
    for (size_t at = 1, end; at < tag.length; at = end) {
        end = tag.data[at] == '_' ? at + 1 : hashtag_word_end(tag, at);
        if (tag.data[at] != '_') {
            end_word(prose, start);
            buffer_append(prose, tag.data + at, end - at);
        }
    }
}

Status text_append_prose(Tokenizer *tokenizer, Str text, size_t enough_words, Buffer *prose) {
    TRY(text_readable(tokenizer, &text));
    size_t start = prose->length, at = retweet_mark_end(text), copied = at, no_link_before = 0, words = 0;
    bool says_something = false;
    while (at < text.length && words <= enough_words) {
        size_t end = at, dropped_end = 0;
        while (is_ascii_alphanumeric(byte_at(text, end)))
            end++;
        if (end > at) {
            bool spaced = byte_at(text, end) == ' ';
            dropped_end = spaced ? 0 : link_end(text, at, &no_link_before);
            says_something |= !dropped_end;
            words += spaced;
            end += spaced;
        } else {
            Character next = character_at(text, at);
            end = next.end;
            if (next.code == '#' && character_at(text, end).class == CLASS_LETTER) {
                end = name_end(text, end);
                copy_until(prose, text, &copied, at, end);
                append_hashtag_words((Str){text.data + at, end - at}, prose, start);
                says_something = true;
            } else if (next.class == CLASS_OTHER) {
                dropped_end = handle_end(text, at);
            } else {
                says_something |= next.class != CLASS_SPACE && next.class != CLASS_MARK;
            }
        }
        if (dropped_end) {
            end = skip_spaces(text, dropped_end);
            copy_until(prose, text, &copied, at, end);
            end_word(prose, start);
        }
        at = end;
    }
    copy_until(prose, text, &copied, at, at);
    if (!says_something)
        prose->length = start;
    return buffer_status(prose);
}
