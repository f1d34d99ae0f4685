/* A page that is copied as text loses the space before each link: "refundpic.twitter.com/x". */
#include "steps.h"

/* Other hosts cannot be told from the word before them. */
static bool starts_link(Str run, size_t at) {
    switch (run.data[at] | 0x20) {
    case 'h':
        return is_at(run, at, STR("http://")) || is_at(run, at, STR("https://"));
    case 'p':
        return is_at(run, at, STR("pic.twitter.com/")) || is_at(run, at, STR("pic.x.com/"));
    case 'b':
        return is_at(run, at, STR("bit.ly/"));
    case 'y':
        return is_at(run, at, STR("youtu.be/"));
    case 'w': /* but not "awww.so" or "awww...so" */
        return is_at(run, at, STR("www.")) && is_ascii_alphanumeric(byte_at(run, at + 4)) &&
               is_ascii_letter(byte_at(run, find_byte(run, at + 4, '.') + 1));
    default:
        return false;
    }
}

bool detach_links(Str text, Buffer *output) {
    size_t copied = 0, floor = 0;
    for (size_t dot = 0; (dot = find_byte(text, dot, '.')) < text.length;) {
        if (!is_ascii_alphanumeric(byte_at(text, ++dot)))
            continue;
        Str run = run_around(text, dot, floor);
        size_t begin = (size_t)(run.data - text.data), at = 0;
        while (at < run.length && !starts_link(run, at))
            at++;
        if (at && at < run.length && !is_one_of(run.data[at - 1], "@/=\"'(<[")) {
            copy_until(output, text, &copied, begin + at, begin + at);
            buffer_append(output, " ", 1);
        }
        dot = floor = begin + run.length;
    }
    return copy_rest(output, text, copied);
}
