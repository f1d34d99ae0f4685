#include "characters.h"

#include <unicode/unorm2.h>
#include <unicode/uscript.h>
#include <unicode/ustring.h>

enum {
    DOT_ABOVE = 0x307,
    ARABIC_TATWEEL = 0x640,
    ZERO_WIDTH_SPACE = 0x200b,
    ZERO_WIDTH_JOINER = 0x200d,
    FIRST_PICTURE = 0x2190, /* the "pictographs" below it are signs such as (c) and TM */
    FIRST_UNSPACED = 0xe00,
};

static bool is_unspaced(UChar32 code) {
    return code >= FIRST_UNSPACED &&
           (u_hasBinaryProperty(code, UCHAR_IDEOGRAPHIC) || uscript_hasScript(code, USCRIPT_HAN) ||
            uscript_hasScript(code, USCRIPT_HIRAGANA) || uscript_hasScript(code, USCRIPT_KATAKANA) ||
            u_getIntPropertyValue(code, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT);
}

static CharacterClass classify(UChar32 code) {
    uint32_t category = U_GET_GC_MASK(code);
    if (category & U_GC_L_MASK)
        return is_unspaced(code) ? CLASS_UNSPACED : CLASS_LETTER;
    if (category & U_GC_ND_MASK)
        return CLASS_DIGIT;
    if (category & U_GC_ZS_MASK || code == ZERO_WIDTH_SPACE)
        return CLASS_SPACE;
    if (category & (U_GC_M_MASK | U_GC_CF_MASK))
        return CLASS_MARK;
    bool picture = u_hasBinaryProperty(code, UCHAR_EXTENDED_PICTOGRAPHIC) ||
                   u_hasBinaryProperty(code, UCHAR_REGIONAL_INDICATOR);
    return picture && code >= FIRST_PICTURE ? CLASS_EMOJI : CLASS_OTHER;
}

Character wide_character_at(Str text, size_t at) {
    UChar32 code;
    U8_NEXT_OR_FFFD((const uint8_t *)text.data, at, text.length, code);
    return (Character){code, classify(code), at};
}

bool text_is_unspaced(Str word) {
    return character_at(word, 0).class == CLASS_UNSPACED;
}

bool text_is_emoji(Str word) {
    return character_at(word, 0).class == CLASS_EMOJI;
}

size_t text_characters(Str text) {
    size_t count = 0;
    for (size_t at = 0; at < text.length; at++)
        count += !U8_IS_TRAIL(text.data[at]);
    return count;
}

void append_character(Buffer *buffer, UChar32 code) {
    uint8_t bytes[U8_MAX_LENGTH];
    size_t length = 0;
    U8_APPEND_UNSAFE(bytes, length, code);
    buffer_append(buffer, bytes, length);
}

size_t emoji_end(Str text, Character first) {
    size_t end = first.end;
    Character next = character_at(text, end);
    if (u_hasBinaryProperty(first.code, UCHAR_REGIONAL_INDICATOR))
        return u_hasBinaryProperty(next.code, UCHAR_REGIONAL_INDICATOR) ? next.end : end;
    for (;; next = character_at(text, end)) {
        if (next.code == ZERO_WIDTH_JOINER) {
            next = character_at(text, next.end);
            if (next.class != CLASS_EMOJI)
                return end;
        } else if (u_getIntPropertyValue(next.code, UCHAR_GRAPHEME_CLUSTER_BREAK) != U_GCB_EXTEND) {
            return end;
        }
        end = next.end;
    }
}

typedef enum { REWRITE_NORMALIZE, REWRITE_LOWER } Rewrite;

/* Replaces the UTF-16 in `wide`, asking again with more room if it grew. */
static Status rewrite(Tokenizer *tokenizer, Rewrite kind) {
    Buffer *from = &tokenizer->wide, *to = &tokenizer->rewritten;
    int32_t length = (int32_t)BUFFER_COUNT(from, UChar), needed = length;
    UErrorCode error;
    do {
        to->length = 0;
        UChar *target = buffer_extend(to, (size_t)needed * sizeof(UChar));
        if (!target)
            return buffer_status(to);
        error = U_ZERO_ERROR;
        needed = kind == REWRITE_LOWER
                     ? u_strToLower(target, needed, BUFFER_ITEMS(from, UChar), length, "", &error)
                     : unorm2_normalize(unorm2_getNFKCInstance(&error), BUFFER_ITEMS(from, UChar), length,
                                        target, needed, &error);
    } while (error == U_BUFFER_OVERFLOW_ERROR);
    if (U_FAILURE(error))
        return FAIL_NO_MEMORY();
    to->length = (size_t)needed * sizeof(UChar);
    Buffer spent = *from;
    *from = *to;
    *to = spent;
    return STATUS_OK;
}

bool is_decoration(UChar32 code, UChar32 previous) {
    return code >= 0x80 && (u_hasBinaryProperty(code, UCHAR_DEFAULT_IGNORABLE_CODE_POINT) ||
                            code == ARABIC_TATWEEL || (code == DOT_ABOVE && previous == 'i'));
}

Status fold_unicode(Tokenizer *tokenizer, Str text, bool normalize) {
    tokenizer->wide.length = 0;
    UChar *wide = buffer_extend(&tokenizer->wide, text.length * sizeof(UChar));
    if (!wide)
        return buffer_status(&tokenizer->wide);
    int32_t length = 0;
    UErrorCode error = U_ZERO_ERROR;
    u_strFromUTF8WithSub(wide, (int32_t)text.length, &length, text.data, (int32_t)text.length, 0xfffd, NULL,
                         &error);
    tokenizer->wide.length = (size_t)length * sizeof(UChar);
    if (normalize)
        TRY(rewrite(tokenizer, REWRITE_NORMALIZE));
    TRY(rewrite(tokenizer, REWRITE_LOWER));

    wide = BUFFER_ITEMS(&tokenizer->wide, UChar);
    UChar32 code, previous = 0;
    for (size_t at = 0; at < BUFFER_COUNT(&tokenizer->wide, UChar); previous = code) {
        U16_NEXT_UNSAFE(wide, at, code);
        if (!normalize || !is_decoration(code, previous))
            append_character(&tokenizer->folded, normalize && code == u'’' ? '\'' : code);
    }
    return buffer_status(&tokenizer->folded);
}
