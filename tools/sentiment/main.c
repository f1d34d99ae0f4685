/* train-sentiment DATA_FOLDER ENCODERS_FOLDER [validate], from the top of the tree.
 *
 * With `validate` it holds out the validation splits, prints its scores on them, and writes nothing. */
#include "../../src/sentiment/judge.h"
#include "kindred/encoder/encoders.h"
#include "training.h"

#include <stdio.h>

static Status save(const char *name, const void *bytes, size_t size) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "src/sentiment/weights/%s.bin", name);
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(bytes, size, 1, file) == 1;
    return file && !fclose(file) && written ? STATUS_OK : FAIL(STATUS_INVALID, "unwritable", "%s: %m.", path);
}

static Status print_validation(const char *name, Judge *judge, Examples examples) {
    static const char *const names[] = {"tweets", "foreign tweets", "comments", "reviews", "mentions"};
    double all[SOURCE_COUNT][POLARITY_COUNT] = {0}, right[SOURCE_COUNT][POLARITY_COUNT] = {0};
    for (const Example *example = examples.items; example < examples.items + examples.count; example++) {
        Sentiment sentiment;
        TRY(judge_texts(judge, &example->text, 1, &sentiment));
        all[example->source][example->polarity]++;
        right[example->source][example->polarity] += sentiment.polarity == example->polarity;
        all[example->source][POLARITY_NONE] += sentiment.polarity == POLARITY_NONE;
    }
    printf("Macro recall by %s:", name);
    for (Source source = 0; source < COUNT_OF(names); source++) {
        double recall = 0;
        for (Polarity polarity = POLARITY_NEGATIVE; polarity < POLARITY_COUNT; polarity++)
            recall += right[source][polarity] / all[source][polarity] / 3;
        printf("  %s %.3f (%.0f unjudged)", names[source], recall, all[source][POLARITY_NONE]);
    }
    putchar('\n');
    return STATUS_OK;
}

static Status make_pieces(const char *folder, const char *name, Examples examples, PieceModel *model) {
    char path[PATH_MAX];
    Encoder *encoder;
    snprintf(path, sizeof path, "%s/%s", folder, name);
    TRY(encoder_open(path, name, &encoder));
    if (encoder->dimensions != EMBEDDING_WIDTH)
        return FAIL(STATUS_INVALID, "unreadable", "%s does not have %d dimensions.", path, EMBEDDING_WIDTH);
    model->encoder = encoder;
    return train_pieces(examples, encoder, &model->weights);
}

static Status save_pieces(const char *name, const PieceModel *model) {
    PieceFile file = {.weights = model->weights};
    memcpy(file.fingerprint, model->encoder->fingerprint, sizeof file.fingerprint);
    return save(name, &file, sizeof file);
}

static Status make_weights(const char *data, const char *encoders, bool validates) {
    SCOPED(arena_free) Arena arena = {0};
    static WordWeights words;
    static Judge judge;
    judge.words = &words;
    Examples training, validation;
    TRY(examples_read(&arena, data, &training, validates ? &validation : NULL));
    TRY(train_words(training, &words));
    TRY(validates ? print_validation("words", &judge, validation) : save("words", &words, sizeof words));
    TRY(make_pieces(encoders, MULTILINGUAL_ENCODER, training, &judge.multilingual));
    TRY(validates ? print_validation("the multilingual encoder", &judge, validation)
                  : save_pieces("multilingual", &judge.multilingual));
    TRY(make_pieces(encoders, ENGLISH_ENCODER, training, &judge.english));
    return validates ? print_validation("both encoders", &judge, validation)
                     : save_pieces("english", &judge.english);
}

int main(int count, char **arguments) {
    bool validates = count == 4 && strcmp(arguments[3], "validate") == 0,
         understood = count == 3 || validates;
    if (understood && make_weights(arguments[1], arguments[2], validates) == STATUS_OK)
        return 0;
    fprintf(stderr, "%s\n",
            understood ? error_last()->detail : "train-sentiment DATA_FOLDER ENCODERS_FOLDER [validate]");
    return 1;
}
