#include "training.h"

#include <cJSON.h>
#include <limits.h>
#include <stdio.h>
#include <zlib.h>

/* Few, but the only examples of what customers write to a brand. */
enum { OWN_COPIES = 8 };
enum { RUN_OF_TWEETS = 500 };

static const char *const data_sets[] = {[TWEETS] = "tweeteval_sentiment",
                                        [FOREIGN_TWEETS] = "umsab",
                                        [COMMENTS] = "goemotions_sentiment",
                                        [REVIEWS] = "dynasent_devtest"};

Status file_read_parts(Arena *arena, const char *path, const char *separators, Buffer *parts) {
    SCOPED(buffer_free) Buffer bytes = {0};
    char block[1 << 16], *text;
    gzFile file = gzopen(path, "rb");
    for (int length; file && (length = gzread(file, block, sizeof block)) > 0;)
        buffer_append(&bytes, block, (size_t)length);
    if (gzclose(file) != Z_OK)
        return FAIL(STATUS_INVALID, "unreadable", "Cannot read %s.", path);
    BUFFER_PUSH(&bytes, uint64_t, 0); /* a NUL, and what word_key() may read */
    TRY(BUFFER_FINISH(&bytes, arena, text));
    for (char *part; (part = strtok_r(text, separators, &text));)
        BUFFER_PUSH(parts, Str, str_from(part));
    return buffer_status(parts);
}

static void free_row(cJSON **row) {
    cJSON_Delete(*row);
}

static Str member(const cJSON *row, const char *key) {
    return str_from(cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(row, key)));
}

static Status read_data_set(Arena *arena, const char *folder, Source source, Buffer *training,
                            Buffer *validation) {
    SCOPED(buffer_free) Buffer lines = {0};
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s.jsonl.gz", folder, data_sets[source]);
    TRY(file_read_parts(arena, path, "\n", &lines));
    for (size_t i = 0; i < BUFFER_COUNT(&lines, Str); i++) {
        SCOPED(free_row) cJSON *row = cJSON_Parse(BUFFER_ITEMS(&lines, Str)[i].data);
        /* umsab's English is taken from tweeteval. */
        if (str_equal(member(row, "split"), STR("test")) || str_equal(member(row, "lang"), STR("en")))
            continue;
        Example example = {.polarity = POLARITY_NEGATIVE, .source = source};
        while (!str_equal(member(row, "label"), str_from(polarity_name(example.polarity))))
            if (++example.polarity == POLARITY_COUNT)
                return FAIL(STATUS_INVALID, "unreadable", "Line %zu of %s has no label.", i + 1, path);
        TRY(str_copy(arena, member(row, "text"), &example.text));
        /* The reviews have only a `dev` split. */
        bool trains = source == REVIEWS ? i % 5 : str_equal(member(row, "split"), STR("train"));
        /* Tweets come topic by topic, so whole runs are held out too: users' topics will be new. */
        trains &= source != TWEETS || i / RUN_OF_TWEETS % 5;
        BUFFER_PUSH(trains ? training : validation, Example, example);
    }
    return STATUS_OK;
}

/* A line starts with -, = or +. Every fifth is for validation. */
static Status read_own_mentions(Arena *arena, Buffer *training, Buffer *validation) {
    SCOPED(buffer_free) Buffer lines = {0};
    TRY(file_read_parts(arena, "tools/sentiment/mentions.txt", "\n", &lines));
    for (size_t i = 0; i < BUFFER_COUNT(&lines, Str); i++) {
        const char *line = BUFFER_ITEMS(&lines, Str)[i].data;
        Polarity polarity = *line == '-'   ? POLARITY_NEGATIVE
                            : *line == '+' ? POLARITY_POSITIVE
                                           : POLARITY_NEUTRAL;
        for (size_t copy = 0; copy < OWN_COPIES; copy++)
            BUFFER_PUSH(i % 5 ? training : validation, Example,
                        ((Example){str_from(line + 2), polarity, OWN_MENTIONS}));
    }
    return buffer_status(training);
}

/* The comments count for less, since their labels are emotions grouped by polarity. */
static void weigh(Examples examples) {
    size_t counts[SOURCE_COUNT][POLARITY_COUNT] = {0}, totals[SOURCE_COUNT] = {0};
    for (Example *example = examples.items; example < examples.items + examples.count; example++) {
        counts[example->source][example->polarity]++;
        totals[example->source]++;
    }
    for (Example *example = examples.items; example < examples.items + examples.count; example++)
        example->weight = (example->source == COMMENTS ? 0.35F : 1) * (float)totals[example->source] /
                          (float)(3 * counts[example->source][example->polarity]);
}

Status examples_read(Arena *arena, const char *folder, Examples *training, Examples *validation) {
    SCOPED(buffer_free) Buffer trained = {0}, held_out = {0};
    for (Source source = 0; source < COUNT_OF(data_sets); source++)
        TRY(read_data_set(arena, folder, source, &trained, validation ? &held_out : &trained));
    TRY(read_own_mentions(arena, &trained, validation ? &held_out : &trained));
    training->count = BUFFER_COUNT(&trained, Example);
    TRY(BUFFER_FINISH(&trained, arena, training->items));
    weigh(*training);
    if (!validation)
        return STATUS_OK;
    validation->count = BUFFER_COUNT(&held_out, Example);
    return BUFFER_FINISH(&held_out, arena, validation->items);
}
