/* How a token is spelt once it has been found. */
#include "scanner.h"

static void shorten_repeats(Buffer *folded, size_t offset) {
    Str text = buffer_str(folded);
    UChar32 previous = 0;
    size_t repeats = 0;
    folded->length = offset;
    for (size_t at = offset; at < text.length;) {
        Character next = character_at(text, at);
        repeats = next.code == previous && next.class == CLASS_LETTER ? repeats + 1 : 1;
        previous = next.code;
        for (; at < next.end; at++)
            if (repeats <= 3)
                folded->data[folded->length++] = text.data[at];
    }
}

Status emit(Scanner *scanner, TokenKind kind, Str written) {
    Buffer *folded = &scanner->tokenizer->folded;
    size_t offset = folded->length;
    if (written.length > 4 * LONGEST_WORD) {
        scanner->joined = false;
        return STATUS_OK;
    }
    char *target = buffer_extend(folded, written.length);
    if (!target)
        return buffer_status(folded);
    unsigned char seen = 0, previous = 0;
    size_t doubles = 0;
    for (size_t at = 0; at < written.length; at++) {
        unsigned char byte = (unsigned char)written.data[at];
        seen |= byte;
        byte |= is_ascii_letter(byte) ? 0x20 : 0;
        doubles += byte == previous;
        target[at] = (char)(previous = byte);
    }
    if (seen >= 0x80) {
        folded->length = offset;
        TRY(fold_unicode(scanner->tokenizer, written, true));
    }
    if (seen >= 0x80 || doubles >= 3)
        shorten_repeats(folded, offset);
    push(scanner, kind, written, offset);
    return STATUS_OK;
}

void emit_verbatim(Scanner *scanner, TokenKind kind, Str written) {
    Buffer *folded = &scanner->tokenizer->folded;
    size_t offset = folded->length;
    buffer_append_str(folded, written);
    push(scanner, kind, written, offset);
}
