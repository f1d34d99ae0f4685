/* Random lines of NDJSON. */
#include "support/unit.h"
#include "support/uploads.h"

#include "kindred/base/buffer.h"
#include "kindred/base/random.h"

/* A body is read a chunk at a time, and well before this many a second thread has started. */
enum { CHUNK = 128 * 1024, MANY_CHUNKS = 11 };

#define PICK(random, list) (list)[random_below((random), COUNT_OF(list))]

static void write_value(Random *random, size_t depth, bool is_object, Buffer *line) {
    static const char *const scalars[] = {"0",
                                          "-0",
                                          "12",
                                          "-1.50",
                                          "1e3",
                                          "2.5E-2",
                                          "1e+400",
                                          "true",
                                          "false",
                                          "null",
                                          "\"\"",
                                          "\"é ]},\"",
                                          "\"a\\nb\"",
                                          "\"\\\"\\\\\"",
                                          "\"\\/\\b\\f\\r\\t.\"",
                                          "\"\\t\\u00e9\""};
    static const char *const keys[] = {"a", "b", "c", "\\td", "", "id", "text", "vector", "counts", "items"};
    static const char *const spaces[] = {"", "", " ", "  "};
    buffer_printf(line, "%s%s", is_object ? "{" : "[", PICK(random, spaces));
    for (size_t i = 0, count = random_below(random, 4); i < count; i++) {
        buffer_printf(line, "%s%s", i ? "," : "", PICK(random, spaces));
        if (is_object)
            buffer_printf(line, "\"%s\"%s: ", PICK(random, keys), PICK(random, spaces));
        if (depth && !random_below(random, 3))
            write_value(random, depth - 1, random_below(random, 2), line);
        else
            buffer_printf(line, "%s%s", PICK(random, scalars), PICK(random, spaces));
    }
    buffer_printf(line, is_object ? "}" : "]");
}

/* The line starts `offset` bytes into the body. A complaint quotes it, so is compared only up to there. */
static const char *outcome(Arena *arena, Str line, size_t offset, const char *query) {
    SCOPED(buffer_free) Buffer body = {0};
    buffer_printf(&body, "{\"text\":\"first\"}\n{\"text\":\"second\"}");
    buffer_printf(&body, "%*s", (int)(offset - body.length), "\n");
    buffer_append_str(&body, line);
    buffer_printf(&body, "\n{\"text\":\"last\"}\n");
    IngestRequest request = {{buffer_str(&body)}, .limits.depth = 3};
    const char *text = upload(arena, request, query, &(IngestReport){0}).data;
    char *quote = strstr(text, " near `");
    if (quote)
        *quote = '\0';
    return text;
}

TEST(a_line_is_read_alike_wherever_a_chunk_ends) {
    static const char strays[] = "{}[]\",: \t\\-+.0e1tn\1\177";
    Random random = random_stream(1, 0);
    size_t accepted = 0, trials = 600;
    for (size_t trial = 0; trial < trials; trial++) {
        SCOPED(arena_free) Arena arena = {0};
        SCOPED(buffer_free) Buffer line = {0};
        write_value(&random, 3, true, &line);
        char *at = line.data + random_below(&random, line.length);
        if (trial % 2)
            *at = PICK(&random, strays);
        const char *query = trial % 3 ? NULL : "on_error=skip";
        size_t chunks = trial % 25 ? 1 : MANY_CHUNKS;
        size_t across = chunks * CHUNK - 1 - random_below(&random, line.length);
        const char *whole = outcome(&arena, buffer_str(&line), 100, query);
        assert_string_equal(whole, outcome(&arena, buffer_str(&line), across, query));
        accepted += !query && *whole == '|';
    }
    assert_in_range(accepted, trials / 20, trials / 2);
}

TEST(counts_of_any_number_are_sorted) {
    Random random = random_stream(2, 0);
    for (uint32_t count = 1; count < 200; count++) {
        SCOPED(arena_free) Arena arena = {0};
        SCOPED(buffer_free) Buffer body = {0}, expected = {0};
        uint32_t order[200];
        for (uint32_t i = 0; i < count; i++)
            order[i] = i;
        random_shuffle(&random, order, count);
        buffer_printf(&expected, "||");
        /* Ten at a time share their first eight bytes. */
        for (uint32_t i = 0; i < count; i++) {
            buffer_printf(&body, "%s\"term%05u\":%u", i ? "," : "{\"counts\":{", order[i], order[i] + 1);
            buffer_printf(&expected, "|term%05u*%u", i, i + 1);
        }
        buffer_printf(&body, "}}\n");
        Str found = upload(&arena, (IngestRequest){{buffer_str(&body)}}, NULL, &(IngestReport){0});
        assert_string_equal(found.data, expected.data);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_line_is_read_alike_wherever_a_chunk_ends),
        cmocka_unit_test(counts_of_any_number_are_sorted),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
