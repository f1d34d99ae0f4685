/* Line breaks and tabs that an export wrote as \n, \r and \t. */
#include "steps.h"

static bool is_hex_escape(Str run, size_t letter) {
    return is_one_of(byte_at(run, letter), "uUx") &&
           is_one_of(byte_at(run, letter + 1), "0123456789abcdefABCDEF") &&
           is_one_of(byte_at(run, letter + 2), "0123456789abcdefABCDEF");
}

/* C:\new, \\nas, ..\tests, %HOME%\notes, Users\nora\Music or \text{a}. */
static bool is_path_or_command(Str run) {
    size_t first = find_byte(run, 0, '\\');
    int last = byte_at(run, first - 1), before = byte_at(run, first - 2);
    if ((last == ':' && is_ascii_letter(before) && !is_ascii_alphanumeric(byte_at(run, first - 3))) ||
        (last == '%' && is_ascii_letter(before)) || is_at(run, 0, STR("\\\\")) ||
        (first && first <= 2 && is_one_of(last, ".~") && is_one_of(run.data[0], ".~")) ||
        find_byte(run, first, '{') < run.length)
        return true;
    for (size_t at = first; at < run.length; at = find_byte(run, at + 1, '\\'))
        if (is_ascii_letter(byte_at(run, at + 1)) && !is_one_of(run.data[at + 1], "nrt") &&
            !is_hex_escape(run, at + 1))
            return true;
    return false;
}

/* Before a lower-case letter it may begin a word instead, as in a path or in LaTeX's \times. */
static bool is_escape(Str run, size_t backslash, size_t letter, bool in_path) {
    if (!is_one_of(byte_at(run, letter), "nrt"))
        return false;
    if (!is_ascii_lower_case(byte_at(run, letter + 1)))
        return true;
    return !in_path && (run.data[letter] == 'n' || (backslash && run.data[backslash - 1] != '$'));
}

bool replace_escapes(Str text, Buffer *output) {
    size_t copied = 0, end = 0;
    bool in_path = false;
    for (size_t found; (found = find_byte(text, end, '\\')) < text.length;) {
        Str run = run_around(text, found, end);
        size_t begin = (size_t)(run.data - text.data);
        /* A path goes on past the space in "Program Files". */
        in_path =
            (in_path && begin == end + 1 && !is_ascii_lower_case(run.data[0])) || is_path_or_command(run);
        end = begin + run.length;
        for (size_t at = found - begin, letter; at < run.length; at = find_byte(run, letter, '\\')) {
            for (letter = at; byte_at(run, letter) == '\\';)
                letter++;
            if (!is_escape(run, at, letter, in_path))
                continue;
            copy_until(output, text, &copied, begin + at, begin + letter + 1);
            buffer_append(output, " ", !(run.data[letter] == 'r' && is_at(run, letter + 1, STR("\\n"))));
        }
    }
    return copy_rest(output, text, copied);
}
