/* Where links and e-mail addresses end. */
#include "../characters.h"

#include <strings.h>

static bool is_link_sign(int byte) {
    return byte == '.' || byte == '-' || byte == '_' || byte == '+' || byte == '@';
}

size_t link_end(Str text, size_t begin, size_t *no_link_before) {
    size_t end = begin, dot = 0, at_sign = 0;
    if (end < *no_link_before)
        return 0;
    for (int byte; is_ascii_alphanumeric(byte = byte_at(text, end)) || is_link_sign(byte); end++) {
        if (byte == '@' && text.data[end - 1] != '.')
            at_sign = end;
        if (byte == '.' && is_ascii_letter(byte_at(text, end + 1)) &&
            is_ascii_letter(byte_at(text, end + 2)) && text.data[end - 1] != '.')
            dot = end;
    }
    *no_link_before = end;
    bool mail = at_sign && dot > at_sign;
    bool scheme = byte_at(text, end) == ':' && byte_at(text, end + 1) == '/';
    /* In "late...http://", the words before the scheme are still words. */
    for (size_t at = end; scheme && at > begin; at--)
        if (!is_ascii_letter(text.data[at - 1])) {
            *no_link_before = at;
            return 0;
        }
    bool host = dot && ((byte_at(text, end) == '/' && end - dot <= 5) ||
                        strncasecmp(text.data + begin, "www.", 4) == 0);
    if (!mail && !scheme && !host)
        return 0;
    while (!mail && byte_at(text, end) > ' ' && byte_at(text, end) < 0x7f)
        end++;
    return end;
}
