#include "terminal.h"

#include "kindred/base/numbers.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unicode/uchar.h>
#include <unicode/utf8.h>
#include <unistd.h>

enum { USUAL_WIDTH = 120, BAR_WIDTH = 40, BESIDE_BAR = 22, EMOJI_SELECTOR = 0xFE0F };

size_t terminal_width(int descriptor) {
    struct winsize size;
    if (ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col)
        return size.ws_col;
    const char *columns = getenv("COLUMNS");
    long width = columns ? strtol(columns, NULL, 10) : 0;
    return width > 0 ? (size_t)width : USUAL_WIDTH;
}

static bool is_blanked(UChar32 character) {
    return character < 0 || u_charType(character) == U_CONTROL_CHAR || u_isUWhiteSpace(character) ||
           u_hasBinaryProperty(character, UCHAR_BIDI_CONTROL);
}

static size_t columns_of(UChar32 character) {
    /* Some terminals widen what comes before it. */
    if (character == EMOJI_SELECTOR)
        return 1;
    if (U_GET_GC_MASK(character) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK))
        return 0;
    int kind = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
    return kind == U_EA_WIDE || kind == U_EA_FULLWIDTH ? 2 : 1;
}

size_t terminal_append(Buffer *line, Str text, size_t width) {
    size_t used = 0, cut = line->length, used_at_cut = 0;
    bool after_blank = true;
    for (size_t at = 0; at < text.length && width;) {
        size_t start = at;
        UChar32 character;
        U8_NEXT((const uint8_t *)text.data, at, text.length, character);
        bool is_blank = is_blanked(character);
        if (is_blank && after_blank)
            continue;
        after_blank = is_blank;
        used += is_blank ? 1 : columns_of(character);
        if (used > width) {
            line->length = cut;
            buffer_append_str(line, STR("…"));
            return used_at_cut + 1;
        }
        buffer_append_str(line, is_blank ? STR(" ") : (Str){text.data + start, at - start});
        if (used < width) {
            cut = line->length;
            used_at_cut = used;
        }
    }
    return used;
}

bool progress_is_shown(void) {
    const char *kind = getenv("TERM");
    return isatty(STDERR_FILENO) && !(kind && strcmp(kind, "dumb") == 0);
}

void progress_draw(const RunControl *control) {
    size_t room = terminal_width(STDERR_FILENO);
    size_t width = min_size(BAR_WIDTH, room > BESIDE_BAR ? room - BESIDE_BAR : 0);
    double progress = control->progress;
    char bar[BAR_WIDTH + 1] = "";
    for (size_t i = 0; i < width; i++)
        bar[i] = (double)(i + 1) <= progress * (double)width ? '#' : '.';
    fprintf(stderr, "\r[%s] %3.0f%% %.13s\033[K", bar, 100 * progress, control->stage);
}

void progress_erase(void) {
    static const char erase[] = "\r\033[K";
    UNUSED ssize_t written = write(STDERR_FILENO, erase, sizeof erase - 1);
}
