#include "cells.h"

#include "kindred/document/field.h"

#include <ctype.h>
#include <strings.h>

/* Surest first. An id's name that may well point at some other record has HINT_PARENT_ID too. */
static const char *const ROLE_NAMES[ROLE_COUNT] = {
    [ROLE_ID] =
        "id|idstr|tweetid|statusid|resourceid|mentionid|documentid|docid|commentid|reviewid|messageid|"
        "uuid|guid|responseid|postid|respondentid|submissionid|articleid",
    [ROLE_TEXT] = "text|fulltext|tweettext|rawcontent|content|hitsentence|body|message|tweet|posttext|"
                  "messagetext|commenttext|reviewtext|snippet|openingtext|sentence|comment|review|feedback|"
                  "caption|selftext|texte|texto|testo|tekst",
    [ROLE_TIME] =
        "timestamp|createdat|tweetcreated|tweetcreatedat|createdutc|createdtime|createddate|created|"
        "datetime|publishedat|publisheddate|publishdate|published|postedat|timestampms|timestamputc|"
        "dateutc|date|time|datum|zeitstempel|fecha|at|submittedat|recordeddate",
};

static const char *const HINT_NAMES[HINT_COUNT] = {
    [HINT_PARENT_ID] = "responseid|postid|respondentid|submissionid|articleid",
    [HINT_BODY] = "selftext|body|content",
    [HINT_TITLE] = "title|subject",
    [HINT_HEADLINE] = "headline",
    [HINT_ZONE] = "timezone|tz|utcoffset|gmtoffset|timezoneoffset|tzoffset|zeitzone",
    [HINT_LINK] = "url|link|permalink|postlink|posturl",
};

static const char COUNT_NAMES[] = "reach|count|followers|following|likes|shares|views|impressions|retweets|"
                                  "replies|comments|engagement|engagements|visitors";

enum { SIMPLE_NAME_SIZE = 64, NUMBER_SIZE = 64 };

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

bool word_list_has(const char *list, Str word) {
    if (!word.length || !word.data[0])
        return false;
    for (const char *at = list; at && (at = strchr(at, word.data[0])); at++)
        if ((at == list || at[-1] == '|') && str_equal((Str){at, (size_t)(strchrnul(at, '|') - at)}, word))
            return true;
    return false;
}

/* Lower-cased, with only letters and digits. Empty when it is too long to be a name that we know. */
static Str simplify(Str name, char simple[SIMPLE_NAME_SIZE]) {
    size_t length = 0;
    for (size_t i = 0; name.length < SIMPLE_NAME_SIZE && i < name.length; i++) {
        char c = name.data[i], lower = (char)(c | 32);
        if (lower >= 'a' && lower <= 'z')
            simple[length++] = lower;
        else if (is_digit(c) || (c & 0x80))
            simple[length++] = c;
    }
    return (Str){simple, length};
}

Meaning name_meaning(Str name) {
    char scratch[SIMPLE_NAME_SIZE];
    Str simple = simplify(name, scratch), listed;
    Hint hint = HINT_COUNT - 1;
    while (hint && !word_list_has(HINT_NAMES[hint], simple))
        hint--;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        const char *list = ROLE_NAMES[role];
        for (int place = 0; word_list_next(&list, &listed); place++)
            if (str_equal(listed, simple))
                return (Meaning){role, 2 * place + !str_equal(listed, name), hint};
    }
    return (Meaning){ROLE_NONE, 0, hint};
}

bool names_alike(Str a, Str b) {
    char first[SIMPLE_NAME_SIZE], second[SIMPLE_NAME_SIZE];
    Str simple = simplify(a, first);
    return simple.length && str_equal(simple, simplify(b, second));
}

bool name_is_a_count(Str name) {
    char scratch[SIMPLE_NAME_SIZE];
    Str simple = simplify(name, scratch), ending;
    for (const char *list = COUNT_NAMES; word_list_next(&list, &ending);) {
        size_t start = simple.length - ending.length;
        bool fits =
            simple.length >= ending.length && str_equal((Str){simple.data + start, ending.length}, ending);
        /* A whole word: "Follower count", but not "discount". */
        if (fits && (start == 0 || (name.length > ending.length &&
                                    strchr(" _.-", name.data[name.length - ending.length - 1]))))
            return true;
    }
    return false;
}

bool name_ends_in_id(Str name) {
    name.length -= name.length && (name.data[name.length - 1] | 32) == 's';
    if (name.length < 2 || strncasecmp(name.data + name.length - 2, "id", 2) != 0)
        return false;
    const char *word = name.data + name.length - 2;
    return word == name.data || strchr(" _.-", word[-1]) || (*word == 'I' && islower((uint8_t)word[-1]));
}

bool name_says_utc(Str name) {
    char scratch[SIMPLE_NAME_SIZE];
    Str simple = simplify(name, scratch);
    return simple.length >= 3 && word_list_has("utc|gmt", (Str){simple.data + simple.length - 3, 3});
}

bool name_is_id_of(Str id, Str text) {
    char first[SIMPLE_NAME_SIZE], second[SIMPLE_NAME_SIZE];
    Str thing = simplify(id, first);
    return thing.length > 2 && cell_starts(simplify(text, second), (Str){thing.data, thing.length - 2});
}

bool cell_starts(Str text, Str prefix) {
    return text.length >= prefix.length && str_equal((Str){text.data, prefix.length}, prefix);
}

/* The length of the space at one end of `text`: ASCII, no-break or a stray byte-order mark. */
static size_t edge_space(Str text, bool at_end) {
    static const Str spaces[] = {
        {" ", 1},           {"\t", 1},           {"\r", 1},           {"\n", 1},
        {"\xc2\xa0", 2},    {"\xe2\x80\xaf", 3}, {"\xe2\x80\x89", 3}, {"\xe2\x80\x8b", 3},
        {"\xef\xbb\xbf", 3}};
    if (!text.length || (signed char)text.data[at_end ? text.length - 1 : 0] > ' ')
        return 0;
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        size_t length = spaces[i].length;
        if (text.length >= length &&
            memcmp(text.data + (at_end ? text.length - length : 0), spaces[i].data, length) == 0)
            return length;
    }
    return 0;
}

Str cell_trim(Str text) {
    for (size_t space; (space = edge_space(text, false)); text.length -= space)
        text.data += space;
    for (size_t space; (space = edge_space(text, true));)
        text.length -= space;
    return text;
}

static size_t count_digits(Str text, size_t from) {
    size_t at = from;
    while (at < text.length && is_digit(text.data[at]))
        at++;
    return at - from;
}

bool cell_is_digits(Str text) {
    return text.length && count_digits(text, 0) == text.length;
}

Absence cell_absence(Str cell) {
    if (!cell.length)
        return MISSING;
    if (cell.length > 7 || !strchr("Nn#\\?<-.\xe2", cell.data[0]))
        return PRESENT;
    if (word_list_has("NA|N/A|#N/A|#NV|NaN|NULL|\\N|?|<NA>", cell))
        return MISSING;
    return word_list_has("n/a|na|n.a.|nan|NaT|null|None|none|-|--|.|–|—|#DIV/0!|#VALUE!|#NUM!|#REF!", cell)
               ? MISSING_NUMBER
               : PRESENT;
}

bool cell_boolean(Str cell, Field *field) {
    if (cell.length != 4 && cell.length != 5)
        return false;
    bool truth = cell.length == 4;
    if (strncasecmp(cell.data, truth ? "true" : "false", cell.length) != 0)
        return false;
    *field = (Field){.type = FIELD_BOOLEAN, .number = truth};
    return true;
}

static inline bool plain_number(Str text, char mark, Field *field) {
    double number = number_value(text, mark);
    if (isnan(number))
        return false;
    *field = (Field){.type = FIELD_NUMBER, .number = number};
    size_t sign = text.data[0] == '-';
    if (fabs(number) >= 0x1p53 && count_digits(text, sign) == text.length - sign)
        field->text = text;
    return true;
}

bool cell_plain_number(Str text, Field *field) {
    return plain_number(text, '.', field);
}

/* The length of a thousands separator at the start of `text`, or 0. */
static size_t separator_length(Str text, char mark) {
    if (text.length && text.data[0] != mark && text.data[0] && strchr(".,'", text.data[0]))
        return 1;
    return cell_starts(text, STR("’")) ? 3 : edge_space(text, false);
}

/* Rewrites a number with separators as a plain one. Groups have three digits, or in
 * India two before the last. */
static bool parse_grouped(Str cell, char mark, double *number) {
    char plain[NUMBER_SIZE];
    size_t length = 0, first = count_digits(cell, 0), group = 3;
    if (cell.length >= sizeof plain)
        return false;
    Str rest = cell, separator = {0};
    for (size_t digits = first;; group = digits = count_digits(rest, 0)) {
        memcpy(plain + length, rest.data, digits);
        length += digits;
        rest = (Str){rest.data + digits, rest.length - digits};
        Str next = {rest.data, separator_length(rest, mark)};
        if (!next.length)
            break;
        bool fits = separator.data
                        ? str_equal(separator, next) && (group == 3 || (group == 2 && *next.data == ','))
                        : first >= 1 && first <= 3 && cell.data[0] != '0';
        if (!fits)
            return false;
        separator = next;
        rest = (Str){rest.data + next.length, rest.length - next.length};
    }
    memcpy(plain + length, rest.data, rest.length);
    if (rest.length && rest.data[0] == mark)
        plain[length] = '.';
    return group == 3 && (first || (rest.length && rest.data[0] == mark)) &&
           number_parse((Str){plain, length + rest.length}, number);
}

/* Codes that only look like numbers: 007, or a telephone number such as +4420794600. */
static inline bool is_code(Str cell, Str size) {
    return (size.length > 1 && is_digit(size.data[1]) && size.data[0] == '0') ||
           (cell.data[0] == '+' && size.length > 8 && !memchr(size.data, '.', size.length));
}

static inline Str without_sign(Str cell) {
    size_t sign = cell.data[0] == '\xe2' && cell_starts(cell, STR("−")) ? 3 : sign_length(cell.data[0]);
    return (Str){cell.data + sign, cell.length - sign};
}

/* This and the next are apart, so that the usual number does not pay for their stack frames. */
__attribute__((noinline)) static bool grouped_number(Str cell, char mark, Field *field) {
    Str size = without_sign(cell);
    double number = 0;
    if (!parse_grouped(size, mark, &number))
        return false;
    *field = (Field){.type = FIELD_NUMBER,
                     .number = size.data > cell.data && cell.data[0] != '+' ? -number : number};
    return true;
}

__attribute__((noinline)) static NumberStyle style_by_value(Str cell) {
    Field point, comma;
    bool as_point = cell_number(cell, DECIMAL_POINT, &point),
         as_comma = cell_number(cell, DECIMAL_COMMA, &comma);
    if (as_point && as_comma)
        return point.number == comma.number ? WHOLE_NUMBER : UNSURE_NUMBER;
    return as_point ? POINT_NUMBER : as_comma ? COMMA_NUMBER : NOT_A_NUMBER;
}

bool cell_number(Str cell, DecimalMark decimal, Field *field) {
    char mark = decimal == DECIMAL_COMMA ? ',' : '.';
    return cell.length && !is_code(cell, without_sign(cell)) &&
           (plain_number(cell, mark, field) || grouped_number(cell, mark, field));
}

NumberStyle cell_style(Str cell) {
    Str size = cell.length ? without_sign(cell) : cell;
    if (!size.length || !(is_digit(size.data[0]) || size.data[0] == '.' || size.data[0] == ',') ||
        is_code(cell, size))
        return NOT_A_NUMBER;
    /* The common shapes need no arithmetic. */
    size_t whole = count_digits(size, 0);
    if (!whole || size.length >= NUMBER_SIZE)
        return style_by_value(cell);
    if (whole == size.length)
        return WHOLE_NUMBER;
    char mark = size.data[whole];
    size_t decimals = mark == '.' || mark == ',' ? count_digits(size, whole + 1) : 0;
    if (!decimals || whole + 1 + decimals != size.length)
        return style_by_value(cell);
    if (decimals == 3 && whole <= 3 && size.data[0] != '0')
        return UNSURE_NUMBER;
    return mark == '.' ? POINT_NUMBER : COMMA_NUMBER;
}

bool cell_is_pair(Str cell) {
    size_t first = count_digits(cell, 0), second = count_digits(cell, first + 1);
    return first >= 4 && second >= 4 && first + 1 + second == cell.length && first <= second + 1 &&
           second <= first + 1 && cell.data[first] == ',' && cell.data[first + 1] != '0';
}

Str cell_bare_id(Str cell) {
    if (cell.length > 2 && cell.data[0] == '"' &&
        memchr(cell.data + 1, '"', cell.length - 1) == cell.data + cell.length - 1)
        return (Str){cell.data + 1, cell.length - 2};
    bool guarded = cell.length > 1 && cell.data[0] == '\'' && count_digits(cell, 1) == cell.length - 1;
    return (Str){cell.data + guarded, cell.length - guarded};
}

Str cell_without_point(Str cell) {
    size_t digits = count_digits(cell, 0);
    return digits && digits + 2 == cell.length && memcmp(cell.data + digits, ".0", 2) == 0
               ? (Str){cell.data, digits}
               : cell;
}

bool cell_is_rounded(Str cell) {
    if (cell.length < 4 || count_digits(cell, 0) != 1)
        return false;
    size_t at = cell.data[1] == '.' || cell.data[1] == ',' ? 2 + count_digits(cell, 2) : 1;
    if (at + 2 >= cell.length || (cell.data[at] | 32) != 'e')
        return false;
    bool plus = cell.data[at + 1] == '+';
    return (plus || at > 1) && at + 1 + plus + count_digits(cell, at + 1 + plus) == cell.length;
}
