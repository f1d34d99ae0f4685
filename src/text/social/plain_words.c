/* A short cut through ASCII words, spaces and punctuation, which are most of any corpus. It gives the tokens
 * that the full rules would, and takes a word at a time, since a loop over letters mispredicts its end. */
#include "scanner.h"

#include "kindred/base/kernel.h"

enum { BLOCK = 64, LONGEST_PLAIN = TOKEN_READABLE };

enum {
    IN_WORD = 1, /* may be part of a word or a name */
    OPENS = 2,   /* matters before such a byte */
    LINKS = 4,  /* after a word and before anything but a space, may make a link, initials or "don't" of it */
    CLOSES = 8, /* matters after a word, whatever follows */
};

static const unsigned char roles[256] = {
    ['a' ... 'z'] = IN_WORD | CLOSES,
    ['A' ... 'Z'] = IN_WORD | CLOSES,
    ['0' ... '9'] = IN_WORD | CLOSES,
    [0x80 ... 0xff] = IN_WORD | CLOSES,
    ['_'] = IN_WORD | LINKS,
    ['#'] = OPENS | CLOSES,
    ['@'] = OPENS | LINKS,
    ['-'] = OPENS | LINKS,
    ['\''] = OPENS | LINKS,
    ['.'] = LINKS,
    [':'] = LINKS,
    ['+'] = LINKS,
};

/* Sets a bit for each byte that is not a letter, or is the first of four equal ones. */
KERNEL static void mark_stops(const unsigned char *bytes, size_t blocks, unsigned char *stops) {
    for (size_t block = 0; block < blocks; block++, bytes += BLOCK) {
        unsigned char flags[BLOCK];
        for (size_t i = 0; i < BLOCK; i++) {
            unsigned char changes =
                (bytes[i] ^ bytes[i + 1]) | (bytes[i] ^ bytes[i + 2]) | (bytes[i] ^ bytes[i + 3]);
            flags[i] = ((unsigned char)((bytes[i] | 0x20) - 'a') >= 26) | !(unsigned char)(changes & ~0x20);
        }
        for (size_t i = 0; i < BLOCK; i += 8) {
            uint64_t eight;
            memcpy(&eight, flags + i, sizeof eight);
            *stops++ = (unsigned char)(eight * 0x0102040810204080ULL >> 56); /* gathers their low bits */
        }
    }
}

Status plain_words_prepare(Scanner *scanner) {
    Buffer *room = &scanner->tokenizer->marked;
    size_t length = scanner->text.length, blocks = length / BLOCK + 1, padded = length + 2 * BLOCK;
    room->length = 0;
    unsigned char *bytes = buffer_extend(room, padded + (blocks + 1) * BLOCK / 8);
    if (!bytes)
        return buffer_status(room);
    if (length)
        memcpy(bytes, scanner->text.data, length);
    memset(bytes + length, 0, 2 * BLOCK);
    mark_stops(bytes, blocks, bytes + padded);
    memset(bytes + padded + blocks * BLOCK / 8, 0, BLOCK / 8);
    scanner->padded = bytes;
    scanner->stops = bytes + padded;
    return STATUS_OK;
}

/* Falls short, at a letter, in a long word and in one that has a letter four times running. */
static inline size_t plain_length(const unsigned char *stops, size_t at) {
    uint64_t bits;
    memcpy(&bits, stops + at / 8, sizeof bits);
    return (size_t)__builtin_ctzll(bits >> at % 8 | 1ULL << (LONGEST_PLAIN - 1));
}

static inline void lower_letters(const unsigned char *restrict letters, char *restrict folded) {
#pragma omp simd
    for (size_t i = 0; i < LONGEST_PLAIN; i++)
        folded[i] = (char)(letters[i] | 0x20);
}

Status scan_plain_words(Scanner *scanner) {
    Tokenizer *tokenizer = scanner->tokenizer;
    const Str text = scanner->text;
    size_t at = scanner->at, offset = tokenizer->folded.length, room = text.length - at + TOKEN_READABLE;
    if (tokenizer->folded.capacity - offset < room)
        TRY(buffer_reserve(&tokenizer->folded, room));
    const unsigned char *bytes = scanner->padded, *stops = scanner->stops;
    char *folded = tokenizer->folded.data;
    bool joined = scanner->joined;
    while (at < text.length) {
        if (!is_ascii_letter(bytes[at])) {
            unsigned role = roles[bytes[at]];
            if ((role & IN_WORD) | ((role & OPENS) && (roles[bytes[at + 1]] & IN_WORD)))
                break;
            joined &= bytes[at++] == ' ';
            continue;
        }
        size_t length = plain_length(stops, at), end = at + length;
        if (roles[bytes[end]] & (CLOSES | LINKS * (bytes[end + 1] > ' ')))
            break;
        Token *token = buffer_extend(&tokenizer->tokens, sizeof *token);
        if (!token)
            return buffer_status(&tokenizer->tokens);
        *token = (Token){{text.data + at, length}, (uint32_t)offset, (uint32_t)length, TOKEN_WORD, joined};
        lower_letters(bytes + at, folded + offset);
        offset += length;
        /* What ends a plain word is a space or mere punctuation. */
        joined = bytes[end] == ' ';
        at = end + 1;
    }
    tokenizer->folded.length = offset;
    scanner->at = at;
    scanner->joined = joined;
    return STATUS_OK;
}
