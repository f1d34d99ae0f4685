/* print_pieces TOKENIZER_JSON LIMIT given|lowered|meaning PREFIX
 *
 * Reads texts, each ended by the byte 0xff, and prints each one's ids on a line. The last line has the CPU
 * seconds of loading, the MB that the tokenizer holds, and the CPU seconds of tokenizing. */
#include "kindred/encoder/encoder.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

static double cpu_seconds(void) {
    return (double)clock() / CLOCKS_PER_SEC;
}

static double allocated_megabytes(void) {
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd) / 1e6;
}

static Status read_parts(Arena *arena, FILE *file, Buffer *parts) {
    char *part = NULL;
    size_t capacity = 0;
    for (ssize_t length; file && (length = getdelim(&part, &capacity, 0xff, file)) > 0;) {
        Str copy;
        parts->failed |=
            str_copy(arena, (Str){part, length - (part[length - 1] == '\xff')}, &copy) != STATUS_OK;
        BUFFER_PUSH(parts, Str, copy);
    }
    free(part);
    if (file)
        fclose(file);
    return buffer_status(parts);
}

static Status print_pieces(char **arguments) {
    SCOPED(arena_free) Arena arena = {0};
    SCOPED(buffer_free) Buffer json = {0}, texts = {0};
    TRY(read_parts(&arena, fopen(arguments[1], "rb"), &json));
    TRY(read_parts(&arena, stdin, &texts));

    SCOPED(piece_tokenizer_free) PieceTokenizer *tokenizer = NULL;
    double start = cpu_seconds(), before = allocated_megabytes();
    TRY(piece_tokenizer_parse(json.length ? *BUFFER_ITEMS(&json, Str) : STR(""), &tokenizer));
    if (strcmp(arguments[3], "lowered") == 0)
        TRY(piece_tokenizer_lower_case(tokenizer));
    double loaded = cpu_seconds(), megabytes = allocated_megabytes() - before;

    Encoder encoder = {
        .most_pieces = strtoul(arguments[2], NULL, 10), .prefix = arguments[4], .tokenizer = tokenizer};
    PieceLists pieces;
    TRY(encoder_tokenize(&(Run){0}, &arena, &encoder, BUFFER_ITEMS(&texts, Str), BUFFER_COUNT(&texts, Str),
                         strcmp(arguments[3], "meaning") == 0 ? TEXT_FOR_MEANING : TEXT_AS_GIVEN, &pieces));
    double done = cpu_seconds();
    for (size_t t = 0; t < pieces.count; t++) {
        for (size_t at = pieces.starts[t]; at < pieces.starts[t + 1]; at++)
            printf("%u ", pieces.ids[at]);
        putchar('\n');
    }
    printf("%f %f %f\n", loaded - start, megabytes, done - loaded);
    return STATUS_OK;
}

int main(int count, char **arguments) {
    if (count == 5 && print_pieces(arguments) == STATUS_OK)
        return 0;
    fprintf(stderr, "%s: %s\n", error_last()->code, error_last()->detail);
    return 1;
}
