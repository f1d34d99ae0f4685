/* A text is cut at added tokens such as "[SEP]". What lies between is normalized and given to the model. */
#include "tokenizer.h"

#include "kindred/base/numbers.h"

/* A long text goes in sections of about this many bytes, so that little is read past the limit. */
enum { SECTION_SIZE = 512 };

static Str without_leading_whitespace(Str text) {
    size_t begin = 0;
    for (size_t next = 0; begin < text.length && is_whitespace(take_character(text, &next));)
        begin = next;
    return begin ? (Str){text.data + begin, text.length - begin} : text;
}

static UChar32 last_character(Str text, size_t *begin) {
    for (*begin = text.length - 1;
         *begin && U8_IS_TRAIL(text.data[*begin]) && text.length - *begin < U8_MAX_LENGTH;)
        --*begin;
    return take_character(text, &(size_t){*begin});
}

static Str without_trailing_whitespace(Str text) {
    for (size_t begin; text.length && is_whitespace(last_character(text, &begin));)
        text.length = begin;
    return text;
}

/* No step looks across a space that follows a letter or digit. */
static bool ends_section(Str text, size_t at) {
    return at >= SECTION_SIZE && text.data[at] == ' ' &&
           u_isalnum(last_character((Str){text.data, at}, &(size_t){0}));
}

static Status append_section(const PieceTokenizer *tokenizer, PieceScratch *scratch, Str text, size_t enough,
                             Buffer *ids) {
    for (size_t i = 0; i < tokenizer->normalizer_count; i++) {
        Buffer *output = &scratch->normalized[i % 2];
        output->length = 0;
        TRY(normalizer_apply(&tokenizer->normalizers[i], text, output));
        text = buffer_str(output);
    }
    if (tokenizer->unigram)
        TRY(unigram_append(tokenizer, scratch, text, enough, ids));
    else
        wordpiece_append(tokenizer, text, enough, ids);
    return buffer_status(ids);
}

static Status append_body(const PieceTokenizer *tokenizer, PieceScratch *scratch, Str text, size_t enough,
                          Buffer *ids) {
    while (text.length && BUFFER_COUNT(ids, uint32_t) < enough) {
        size_t end = 0, added_length = 0;
        uint64_t added = 0;
        for (; end < text.length && !ends_section(text, end); end++)
            if (tokenizer->starts_added[(uint8_t)text.data[end]] &&
                (added_length =
                     vocabulary_match(&tokenizer->added, (Str){text.data + end, text.length - end}, &added)))
                break;
        Str section = {text.data, end};
        if (added & ADDED_STRIPS_LEFT)
            section = without_trailing_whitespace(section);
        TRY(append_section(tokenizer, scratch, section, enough, ids));
        if (added_length)
            BUFFER_PUSH(ids, uint32_t, (uint32_t)added);
        text = (Str){text.data + end + added_length, text.length - end - added_length};
        if (added & ADDED_STRIPS_RIGHT)
            text = without_leading_whitespace(text);
    }
    return STATUS_OK;
}

Status pieces_append(const PieceTokenizer *tokenizer, PieceScratch *scratch, Str text, size_t limit,
                     Buffer *ids) {
    const Frame *opening = &tokenizer->opening, *closing = &tokenizer->closing;
    size_t room = limit - min_size(limit, opening->count + closing->count);
    buffer_append(ids, opening->ids, opening->count * sizeof(uint32_t));
    size_t enough = BUFFER_COUNT(ids, uint32_t) + min_size(room, UINT32_MAX);
    TRY(append_body(tokenizer, scratch, without_leading_whitespace(without_trailing_whitespace(text)), enough,
                    ids));
    ids->length = min_size(ids->length, enough * sizeof(uint32_t));
    buffer_append(ids, closing->ids, closing->count * sizeof(uint32_t));
    return buffer_status(ids);
}

void piece_scratch_free(PieceScratch *scratch) {
    buffer_free(&scratch->normalized[0]);
    buffer_free(&scratch->normalized[1]);
    buffer_free(&scratch->word);
    buffer_free(&scratch->lattice);
    str_map_free(&scratch->known_words);
    buffer_free(&scratch->known_ids);
}
