/* The normalizers of `tokenizers`, with its quirks, since a model knows only the pieces that it gives. */
#include "tokenizer.h"

#include "kindred/base/numbers.h"

#include <unicode/unorm2.h>

enum { DOTTED_CAPITAL_I = 0x130, DOT_ABOVE = 0x307, LONGEST_DECOMPOSITION = 8 };
enum { LONGEST_REPLACEMENT = 64, LONGEST_MAPPED_GRAPHEME = 5 };

static bool is_in_unicode(UChar32 code, uint8_t version) {
    UVersionInfo age;
    u_charAge(code, age);
    return age[0] <= version;
}

uint32_t bert_category(UChar32 code) {
    switch (code) { /* these have changed since */
    case 0x166d:
    case 0x111c9:
        return U_GC_PO_MASK;
    case 0x1734:
    case 0x1171e:
        return U_GC_MN_MASK;
    case 0x1885:
    case 0x1886:
        return U_GC_LO_MASK;
    case 0xa9bd:
        return U_GC_MC_MASK;
    default:
        return is_in_unicode(code, 8) ? U_GET_GC_MASK(code) : U_GC_CN_MASK;
    }
}

static bool is_chinese(UChar32 code) {
    static const UChar32 ranges[][2] = {{0x3400, 0x4dbf},   {0x4e00, 0x9fff},   {0xf900, 0xfaff},
                                        {0x20000, 0x2a6df}, {0x2a700, 0x2b81f}, {0x2b920, 0x2ceaf},
                                        {0x2f800, 0x2fa1f}};
    for (size_t i = 0; i < COUNT_OF(ranges) && code >= ranges[i][0]; i++)
        if (code <= ranges[i][1])
            return true;
    return false;
}

static void append_cased(BertRules rules, UChar32 code, Buffer *output) {
    uint8_t bytes[2 * U8_MAX_LENGTH];
    size_t length = 0;
    UChar32 cased = rules.lower ? u_tolower(code) : code;
    U8_APPEND_UNSAFE(bytes, length, cased);
    if (rules.lower && code == DOTTED_CAPITAL_I)
        U8_APPEND_UNSAFE(bytes, length, DOT_ABOVE);
    buffer_append(output, bytes, length);
}

static void append_unaccented(BertRules rules, UChar32 code, Buffer *output) {
    UErrorCode error = U_ZERO_ERROR;
    const UNormalizer2 *nfd = unorm2_getNFDInstance(&error);
    if (U_FAILURE(error)) {
        output->failed = true;
        return;
    }
    UChar parts[LONGEST_DECOMPOSITION];
    int32_t length = unorm2_getDecomposition(nfd, code, parts, LONGEST_DECOMPOSITION, &error);
    if (length < 0 || U_FAILURE(error) || !is_in_unicode(code, 9)) {
        length = 0;
        U16_APPEND_UNSAFE(parts, length, code);
    }
    for (int32_t at = 0; at < length;) {
        U16_NEXT(parts, at, length, code);
        if (bert_category(code) != U_GC_MN_MASK)
            append_cased(rules, code, output);
    }
}

static size_t append_bert_character(BertRules rules, Str text, size_t at, Buffer *output) {
    UChar32 code = take_character(text, &at);
    bool control = bert_category(code) & (U_GC_CC_MASK | U_GC_CF_MASK | U_GC_CO_MASK) || code == 0xfffd;
    if (rules.clean && control && code != '\t' && code != '\n' && code != '\r')
        return at;
    if (rules.clean && is_whitespace(code))
        code = ' ';
    bool spaced = rules.space_chinese && is_chinese(code);
    buffer_append(output, " ", spaced);
    (rules.strip_accents ? append_unaccented : append_cased)(rules, code, output);
    buffer_append(output, " ", spaced);
    return at;
}

/* Where a trie unit's children start, in the layout of Darts-clone. */
static size_t unit_offset(uint32_t unit) {
    return (size_t)(unit >> 10) << ((unit & 0x200) >> 6);
}

/* Appends what the shortest key that starts `text` stands for, if there is one. */
static bool append_replacement(const CharacterMap *map, Str text, Buffer *output) {
    size_t node = unit_offset(map->units[0]);
    for (size_t at = 0; at < text.length && text.data[at]; at++) {
        uint8_t byte = (uint8_t)text.data[at];
        node ^= byte;
        if (node >= map->unit_count || (map->units[node] & 0x800000ff) != byte)
            return false;
        bool has_leaf = map->units[node] & 0x100;
        node ^= unit_offset(map->units[node]);
        if (has_leaf && node < map->unit_count) {
            size_t start = min_size(map->units[node] & 0x7fffffff, map->replacements.length);
            const char *replacement = map->replacements.data + start;
            size_t room = min_size(map->replacements.length - start, LONGEST_REPLACEMENT);
            buffer_append(output, replacement, strnlen(replacement, room));
            return true;
        }
    }
    return false;
}

/* The rules of UAX 29 that can make a grapheme as short as LONGEST_MAPPED_GRAPHEME. */
static bool joins_grapheme(int32_t before, int32_t after) {
    if (before == U_GCB_CR || before == U_GCB_LF || before == U_GCB_CONTROL)
        return before == U_GCB_CR && after == U_GCB_LF;
    return after == U_GCB_EXTEND || after == U_GCB_ZWJ || after == U_GCB_SPACING_MARK ||
           (before == U_GCB_PREPEND && after != U_GCB_CR && after != U_GCB_LF && after != U_GCB_CONTROL);
}

static size_t grapheme_end(Str text, size_t at) {
    int32_t before = u_getIntPropertyValue(take_character(text, &at), UCHAR_GRAPHEME_CLUSTER_BREAK);
    for (size_t next = at; at < text.length; at = next) {
        int32_t after = u_getIntPropertyValue(take_character(text, &next), UCHAR_GRAPHEME_CLUSTER_BREAK);
        if (!joins_grapheme(before, after))
            break;
        before = after;
    }
    return at;
}

/* A short grapheme is replaced whole, even by a key that is only its start; any other, by characters. */
static size_t append_mapped_grapheme(const CharacterMap *map, Str text, size_t at, Buffer *output) {
    size_t end = grapheme_end(text, at);
    if (end - at <= LONGEST_MAPPED_GRAPHEME &&
        append_replacement(map, (Str){text.data + at, end - at}, output))
        return end;
    for (size_t next = at; at < end; at = next) {
        take_character(text, &next);
        Str character = {text.data + at, next - at};
        if (!append_replacement(map, character, output))
            buffer_append_str(output, character);
    }
    return end;
}

/* Normalizes as little as can be, from `at`, and returns where that ends. */
static size_t append_next(const Normalizer *normalizer, Str text, size_t at, Buffer *output) {
    if (normalizer->kind == NORMALIZE_BERT)
        return append_bert_character(normalizer->bert, text, at, output);
    if (normalizer->kind == NORMALIZE_MAP)
        return append_mapped_grapheme(&normalizer->map, text, at, output);
    if (text.data[at] != ' ' || !at || text.data[at - 1] != ' ')
        buffer_append(output, text.data + at, 1);
    return at + 1;
}

Status normalizer_prepare(Normalizer *normalizer) {
    SCOPED(buffer_free) Buffer output = {0};
    for (size_t code = 0; code < sizeof normalizer->ascii; code++) {
        output.length = 0;
        append_next(normalizer, (Str){&(char){(char)code}, 1}, 0, &output);
        bool stands_alone = code != '\r' && (code != ' ' || normalizer->kind != NORMALIZE_SPACES);
        if (stands_alone && output.length == 1)
            normalizer->ascii[code] = output.data[0];
    }
    return buffer_status(&output);
}

Status normalizer_apply(const Normalizer *normalizer, Str text, Buffer *output) {
    const uint8_t *bytes = (const uint8_t *)text.data;
    for (size_t at = 0; at < text.length;) {
        if (!output->data || output->capacity - output->length < text.length - at)
            TRY(buffer_reserve(output, text.length - at));
        char *target = output->data + output->length;
        size_t begin = at;
        for (; at < text.length && bytes[at] < 0x80 && normalizer->ascii[bytes[at]]; at++)
            *target++ = normalizer->ascii[bytes[at]];
        /* The last of them may carry an accent. */
        at -= at > begin && at < text.length;
        output->length += at - begin;
        if (at < text.length)
            at = append_next(normalizer, text, at, output);
    }
    return buffer_status(output);
}
