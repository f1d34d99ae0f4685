#include "column_names.h"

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

#define ADDRESS_WORDS "address|street|location|useragent|agent|path|地址|住所"

static const char *const SUGGESTING_WORDS[] = {
    [SUGGESTS_ID] = "id|uuid|guid|key|ref|reference|number|no|nr|#|编号|单号|番号",
    [SUGGESTS_TEXT] =
        "?|？|text|description|comment|review|feedback|message|body|post|answer|response|remark|note|"
        "summary|title|headline|subject|query|question|utterance|verbatim|narrative|complaint|"
        "内容|评论|评价|反馈|描述|意见|建议",
    [SUGGESTS_LABEL] =
        "name|nickname|author|product|company|category|tag|keyword|名|昵称|商品|" ADDRESS_WORDS,
    [SUGGESTS_ADDRESS] = ADDRESS_WORDS,
    [SUGGESTS_REPLY] = "reply|replies|resolution|solution|owner|developer|回复",
    [SUGGESTS_TIME] = "time|timestamp|date|ts|at|utc|created|ctime|时间|日期",
    [SUGGESTS_FIRST_TIME] = "created|create|creation|opened|submitted|submit|posted|published|received|sent|"
                            "start|started|review|创建|发布|提交|评论",
    [SUGGESTS_LATER_TIME] =
        "updated|update|modified|edited|last|closed|resolved|solved|replied|reply|response|end|"
        "scraped|crawled|更新|回复",
    [SUGGESTS_OTHER_TIME] = "birth|birthday|birthdate|born|dob|due|deadline|expires|expiry|joined|出生",
    [SUGGESTS_OTHER_THING] =
        "user|author|customer|client|account|member|reviewer|owner|sender|requester|assignee|"
        "agent|employee|profile|phone|product|order|parent|reply|thread|channel|用户|商品",
};

static const char COUNT_NAMES[] = "reach|count|followers|following|likes|shares|views|impressions|retweets|"
                                  "replies|comments|engagement|engagements|visitors";

enum { SIMPLE_NAME_SIZE = 64 };

/* Lower-cased, with only letters and digits. Empty when it is too long to be a name that we know. */
static Str simplify(Str name, char simple[SIMPLE_NAME_SIZE]) {
    size_t length = 0;
    for (size_t i = 0; name.length < SIMPLE_NAME_SIZE && i < name.length; i++) {
        char c = name.data[i], lower = (char)(c | 32);
        if (lower >= 'a' && lower <= 'z')
            simple[length++] = lower;
        else if (isdigit((uint8_t)c) || (c & 0x80))
            simple[length++] = c;
    }
    return (Str){simple, length};
}

NameMeaning name_meaning(Str name) {
    char scratch[SIMPLE_NAME_SIZE];
    Str simple = simplify(name, scratch), listed;
    Hint hint = HINT_COUNT - 1;
    while (hint && !word_list_has(HINT_NAMES[hint], simple))
        hint--;
    for (Role role = 0; role < ROLE_COUNT; role++) {
        const char *list = ROLE_NAMES[role];
        for (int place = 0; word_list_next(&list, &listed); place++)
            if (str_equal(listed, simple))
                return (NameMeaning){role, 2 * place + !str_equal(listed, name), hint};
    }
    return (NameMeaning){ROLE_NONE, 0, hint};
}

/* Words end at anything but a letter, and where a capital follows a small letter. */
static bool is_word_edge(Str name, size_t at) {
    if (!at || at == name.length)
        return true;
    uint8_t before = (uint8_t)name.data[at - 1], after = (uint8_t)name.data[at];
    return !isalpha(before) || !isalpha(after) || (islower(before) && isupper(after));
}

bool name_suggests(Str name, Suggestion suggestion) {
    Str word;
    for (const char *list = SUGGESTING_WORDS[suggestion]; word_list_next(&list, &word);)
        for (size_t at = 0, end = word.length; end <= name.length; at++, end++) {
            if ((name.data[at] | 32) != (word.data[0] | 32) || !is_word_edge(name, at) ||
                strncasecmp(name.data + at, word.data, word.length) != 0)
                continue;
            if (is_word_edge(name, end) || (name.data[end] == 's' && is_word_edge(name, end + 1)))
                return true;
        }
    return false;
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
    return word == name.data || strchr(" _.-", word[-1]) || (word[-1] & 0x80 && *word == 'I') ||
           (*word == 'I' && islower((uint8_t)word[-1]));
}

bool name_says_utc(Str name) {
    char scratch[SIMPLE_NAME_SIZE];
    Str simple = simplify(name, scratch);
    return simple.length >= 3 && word_list_has("utc|gmt", (Str){simple.data + simple.length - 3, 3});
}

bool name_is_id_of(Str id, Str text) {
    char first[SIMPLE_NAME_SIZE], second[SIMPLE_NAME_SIZE];
    Str thing = simplify(id, first);
    return thing.length > 2 && starts_with(simplify(text, second), (Str){thing.data, thing.length - 2});
}
