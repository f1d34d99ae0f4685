/* Runs of Chinese, Japanese, Thai and the like go to ICU's dictionaries. */
#include "scanner.h"

#include "kindred/text/language.h"

#include <unicode/ubrk.h>

static bool is_stray_character(Str word) {
    Character first = character_at(word, 0);
    return first.end == word.length && u_hasBinaryProperty(first.code, UCHAR_IDEOGRAPHIC) &&
           !stop_word_lists(word);
}

/* A word or name that the dictionary lacks comes apart into single characters, so two or three in a row are
 * also taken whole. */
static Status emit_strays(Scanner *scanner, Str strays) {
    size_t count = text_characters(strays);
    if (count == 2 || count == 3)
        TRY(emit(scanner, TOKEN_COMPOUND, strays));
    for (size_t at = 0, end; at < strays.length; at = end) {
        end = character_at(strays, at).end;
        TRY(emit(scanner, TOKEN_WORD, (Str){strays.data + at, end - at}));
    }
    return STATUS_OK;
}

static Status emit_dictionary_words(Scanner *scanner, Str run) {
    Str strays = {run.data, 0};
    TRY(stop_words_prepare());
    UBreakIterator *breaker = scanner->tokenizer->breaker;
    for (int32_t begin = 0, end; (end = ubrk_next(breaker)) != UBRK_DONE; begin = end) {
        Str word = {run.data + begin, (size_t)(end - begin)};
        if (is_stray_character(word)) {
            strays.length += word.length;
            continue;
        }
        TRY(emit_strays(scanner, strays));
        strays = (Str){run.data + end, 0};
        /* NFKC would take Thai and Lao vowels apart. */
        if (u_getIntPropertyValue(character_at(word, 0).code, UCHAR_LINE_BREAK) == U_LB_COMPLEX_CONTEXT)
            emit_verbatim(scanner, TOKEN_WORD, word);
        else
            TRY(emit(scanner, TOKEN_WORD, word));
    }
    return emit_strays(scanner, strays);
}

Status scan_unspaced(Scanner *scanner) {
    Tokenizer *tokenizer = scanner->tokenizer;
    size_t begin = scanner->at;
    for (Character next; (next = character_at(scanner->text, scanner->at)).class == CLASS_UNSPACED ||
                         next.class == CLASS_MARK;)
        scanner->at = next.end;
    Str run = span(scanner, begin, scanner->at);

    UErrorCode error = U_ZERO_ERROR;
    if (!tokenizer->breaker)
        tokenizer->breaker = ubrk_open(UBRK_WORD, "", NULL, 0, &error);
    UText source = UTEXT_INITIALIZER;
    utext_openUTF8(&source, run.data, (int64_t)run.length, &error);
    if (U_SUCCESS(error))
        ubrk_setUText(tokenizer->breaker, &source, &error);
    Status status = U_SUCCESS(error) ? emit_dictionary_words(scanner, run) : FAIL_NO_MEMORY();
    utext_close(&source);
    return status;
}
