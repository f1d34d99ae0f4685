/* Writes two weeks of synthetic mentions as NDJSON, from the patterns in mentions.txt.
 *
 *     generate-mentions PATTERNS [END]      END in seconds since 1970; by default now
 */
#include "kindred/base/buffer.h"
#include "kindred/base/clock.h"
#include "kindred/base/random.h"

#include <cjson/cJSON.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { DAYS = 14, DAY_SECONDS = 86400, HOUR_SECONDS = 3600, MAX_LINES = 256, LINE_SIZE = 512 };

typedef struct {
    char lines[MAX_LINES][LINE_SIZE];
    size_t count;
    Random random;
    time_t end;
    size_t written;
} Generator;

typedef struct {
    char name[32];
    size_t count, negative_percent;
    double first_day, last_day;
    size_t first_pattern, pattern_count;
} Theme;

static const char *expand(Generator *generator, const char *at, Buffer *text);

/* `at` follows a '{'. Returns what follows its '}'. */
static const char *expand_choice(Generator *generator, const char *at, Buffer *text) {
    const char *chosen = at;
    for (size_t depth = 0, seen = 1; *at && (depth || *at != '}'); at++) {
        depth += (*at == '{') - (*at == '}');
        if (!depth && *at == '|' && random_below(&generator->random, ++seen) == 0)
            chosen = at + 1;
    }
    expand(generator, chosen, text);
    return *at ? at + 1 : at;
}

/* `at` is a '$', which stands for itself unless a phrase's name follows. */
static const char *expand_phrase(Generator *generator, const char *at, Buffer *text) {
    size_t length = 1 + strspn(at + 1, "abcdefghijklmnopqrstuvwxyz");
    for (size_t i = 0; i < generator->count; i++)
        if (strncmp(generator->lines[i], at, length) == 0 && generator->lines[i][length] == ' ') {
            expand(generator, generator->lines[i] + length + 1, text);
            return at + length;
        }
    buffer_printf(text, "$");
    return at + 1;
}

static const char *expand(Generator *generator, const char *at, Buffer *text) {
    while (*at && !strchr("|}\n", *at)) {
        if (*at == '{') {
            at = expand_choice(generator, at + 1, text);
        } else if (*at == '$') {
            at = expand_phrase(generator, at, text);
        } else {
            buffer_printf(text, "%c", *at == '%' ? '2' + (int)random_below(&generator->random, 8) : *at);
            at++;
        }
    }
    return at;
}

/* People write less at night, and an incident dies down. */
static time_t pick_time(Generator *generator, const Theme *theme) {
    for (;;) {
        double part = random_uniform(&generator->random);
        if (theme->last_day - theme->first_day < DAYS)
            part *= random_uniform(&generator->random);
        double day = theme->first_day + part * (theme->last_day - theme->first_day);
        time_t time = generator->end - (time_t)((DAYS - day) * DAY_SECONDS);
        if (time % DAY_SECONDS / HOUR_SECONDS >= 6 || random_below(&generator->random, 4) == 0)
            return time;
    }
}

static void write_mention(Generator *generator, const Theme *theme) {
    Random *random = &generator->random;
    SCOPED(buffer_free) Buffer text = {0};
    expand(generator, "$opening", &text);
    expand(generator, generator->lines[theme->first_pattern + random_below(random, theme->pattern_count)],
           &text);

    char id[32], timestamp[32];
    time_t time = pick_time(generator, theme);
    snprintf(id, sizeof id, "synthetic-%zu", ++generator->written);
    strftime(timestamp, sizeof timestamp, "%FT%TZ", gmtime(&time));
    const char *other = theme->negative_percent < 60 && random_below(random, 4) ? "positive" : "neutral";

    cJSON *mention = cJSON_CreateObject();
    cJSON_AddStringToObject(mention, "id", id);
    cJSON_AddStringToObject(mention, "timestamp", timestamp);
    cJSON_AddStringToObject(mention, "text", text.data);
    cJSON_AddStringToObject(mention, "sentiment",
                            random_below(random, 100) < theme->negative_percent ? "negative" : other);
    cJSON_AddNumberToObject(mention, "likes", (int)(1 / (0.005 + 0.995 * random_uniform(random))) - 1);
    cJSON_AddStringToObject(mention, "theme", theme->name);
    char *line = cJSON_PrintUnformatted(mention);
    puts(line);
    free(line);
    cJSON_Delete(mention);
}

static Theme read_theme(const Generator *generator, size_t line) {
    Theme theme = {.first_pattern = line + 1};
    const char *name = generator->lines[line] + 2;
    char *at = strchr(name, ' ');
    snprintf(theme.name, sizeof theme.name, "%.*s", (int)(at - name), name);
    theme.count = strtoul(at, &at, 10);
    theme.negative_percent = strtoul(at, &at, 10);
    theme.first_day = strtod(at, &at);
    theme.last_day = *at == ' ' ? strtod(at, &at) : DAYS;
    while (++line < generator->count && generator->lines[line][0] != '\n')
        theme.pattern_count++;
    return theme;
}

int main(int argc, char **argv) {
    static Generator generator;
    FILE *file = argc > 1 ? fopen(argv[1], "r") : NULL;
    if (!file) {
        fprintf(stderr, "usage: generate-mentions PATTERNS [END]\n");
        return 2;
    }
    while (generator.count < MAX_LINES && fgets(generator.lines[generator.count], LINE_SIZE, file))
        generator.count++;
    fclose(file);
    generator.end = argc > 2 ? strtoll(argv[2], NULL, 10) : clock_now() / 1000;
    for (size_t line = 0; line < generator.count; line++) {
        Theme theme = generator.lines[line][0] == '=' ? read_theme(&generator, line) : (Theme){0};
        for (size_t i = 0; i < theme.count; i++)
            write_mention(&generator, &theme);
    }
    return 0;
}
