/* The forward pass. A batch is some texts' pieces end to end, a row each; only attention minds where a text
 * ends, and every other step treats each row alone. */
#include "attention.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/encoder/encoder.h"
#include "kindred/linalg/vector.h"
#include "network.h"

#include <math.h>

/* oneDNN rearranges the weights for each product, which larger batches pay for better. Past the upper bound
 * that gains little, and each thread needs 10 KB a row. */
enum { LEAST_BATCH_ROWS = 128, MOST_BATCH_ROWS = 512 };

typedef struct {
    float *hidden;      /* [rows][width] */
    float *projections; /* of one text */
    float *contexts;    /* of one text */
    float *row, *attention;
    int32_t *products;
    Activations narrow, wide; /* of `width` and `inner_width` columns */
} Workspace;

typedef struct {
    size_t count, most_rows, longest_text;
    size_t *starts; /* [count + 1]: each one's first text */
} Batches;

typedef struct {
    const Run *run;
    const Network *network;
    const PieceLists *pieces;
    float *vectors;
    Batches batches;
    Workspace *workspaces;
    atomic_size_t rows_done;
} Encoding;

/* x times the normal distribution function, with erfc by Abramowitz and Stegun's formula 7.1.28. */
static KERNEL void apply_gelu(float *values, size_t count) {
    for (size_t i = 0; i < count; i++) {
        float size = fabsf(values[i]), z = (size < 6 ? size : 6) * (float)M_SQRT1_2;
        float high = 0.0001520143F + z * (0.0002765672F + z * 0.0000430638F);
        float base = 1 + z * (0.0705230784F + z * (0.0422820123F + z * (0.0092705272F + z * high)));
        float square = base * base, fourth = square * square, eighth = fourth * fourth;
        values[i] = (values[i] > 0 ? values[i] : 0) - 0.5F * size / (eighth * eighth);
    }
}

static KERNEL void add_and_normalize(const EncoderConfig *config, const LayerNorm *norm, const float *added,
                                     float *restrict values) {
    size_t width = config->width;
    float sum = 0, squares = 0;
#pragma omp simd reduction(+ : sum)
    for (size_t i = 0; i < width; i++) {
        values[i] += added[i];
        sum += values[i];
    }
    float mean = sum / (float)width;
#pragma omp simd reduction(+ : squares)
    for (size_t i = 0; i < width; i++)
        squares += (values[i] - mean) * (values[i] - mean);
    float scale = 1 / sqrtf(squares / (float)width + config->norm_epsilon);
    for (size_t i = 0; i < width; i++)
        values[i] = (values[i] - mean) * scale * norm->gain[i] + norm->bias[i];
}

/* Ends a block for one row, and leaves it quantised for the next. */
static void update_hidden(const EncoderConfig *config, const LayerNorm *norm, const float *added,
                          Workspace *work, size_t row) {
    float *hidden = work->hidden + row * config->width;
    add_and_normalize(config, norm, added, hidden);
    activations_set_row(&work->narrow, row, hidden, config->width);
}

static Status add_output(const EncoderConfig *config, const Linear *linear, const LayerNorm *norm,
                         const Activations *inputs, size_t rows, Workspace *work) {
    TRY(quantized_multiply(inputs, rows, &linear->weights, work->products));
    for (size_t row = 0; row < rows; row++) {
        quantized_restore_row(inputs, row, &linear->weights, work->products, linear->bias, work->row);
        update_hidden(config, norm, work->row, work, row);
    }
    return STATUS_OK;
}

static size_t row_count(const PieceLists *lists) {
    return lists->starts[lists->count] - lists->starts[0];
}

static size_t first_row(const PieceLists *lists, size_t text) {
    return lists->starts[text] - lists->starts[0];
}

static size_t piece_count(const PieceLists *lists, size_t text) {
    return lists->starts[text + 1] - lists->starts[text];
}

static Status embed(const Network *network, const PieceLists *batch, Workspace *work) {
    size_t width = network->config.width;
    for (size_t text = 0; text < batch->count; text++)
        for (size_t position = 0; position < piece_count(batch, text); position++) {
            size_t row = first_row(batch, text) + position;
            TRY(network_piece_embedding(network, batch->ids[batch->starts[text] + position],
                                        work->hidden + row * width));
            update_hidden(&network->config, &network->embedding_norm, network->positions + position * width,
                          work, row);
        }
    return STATUS_OK;
}

static Status attention_block(const EncoderConfig *config, const Layer *layer, const PieceLists *batch,
                              Workspace *work) {
    const Linear *linear = &layer->query_key_value;
    size_t width = config->width;
    TRY(quantized_multiply(&work->narrow, row_count(batch), &linear->weights, work->products));
    for (size_t text = 0; text < batch->count; text++) {
        size_t first = first_row(batch, text), count = piece_count(batch, text);
        for (size_t piece = 0; piece < count; piece++)
            quantized_restore_row(&work->narrow, first + piece, &linear->weights, work->products,
                                  linear->bias, work->projections + piece * 3 * width);
        attend(config, work->projections, count, work->attention, work->contexts);
        for (size_t piece = 0; piece < count; piece++)
            activations_set_row(&work->narrow, first + piece, work->contexts + piece * width, width);
    }
    return add_output(config, &layer->attention_output, &layer->attention_norm, &work->narrow,
                      row_count(batch), work);
}

static Status feed_forward_block(const EncoderConfig *config, const Layer *layer, size_t rows,
                                 Workspace *work) {
    const Linear *linear = &layer->expansion;
    TRY(quantized_multiply(&work->narrow, rows, &linear->weights, work->products));
    for (size_t row = 0; row < rows; row++) {
        quantized_restore_row(&work->narrow, row, &linear->weights, work->products, linear->bias, work->row);
        apply_gelu(work->row, config->inner_width);
        activations_set_row(&work->wide, row, work->row, config->inner_width);
    }
    return add_output(config, &layer->contraction, &layer->output_norm, &work->wide, rows, work);
}

static void pool(const EncoderConfig *config, const PieceLists *batch, const float *hidden, float *vectors) {
    size_t width = config->width;
    memset(vectors, 0, batch->count * width * sizeof *vectors);
    for (size_t text = 0; text < batch->count; text++) {
        size_t count = min_size(piece_count(batch, text), config->pools_first ? 1 : SIZE_MAX);
        for (size_t piece = 0; piece < count; piece++)
            vector_add_scaled(vectors + text * width, 1, hidden + (first_row(batch, text) + piece) * width,
                              width);
        vector_normalize(vectors + text * width, width);
    }
}

static Status encode_batch(void *context, Chunk chunk) {
    Encoding *encoding = context;
    const Network *network = encoding->network;
    const EncoderConfig *config = &network->config;
    const PieceLists *all = encoding->pieces;
    Workspace *work = &encoding->workspaces[chunk.worker];
    size_t first = encoding->batches.starts[chunk.index];
    PieceLists batch = {encoding->batches.starts[chunk.index + 1] - first, all->starts + first, all->ids};
    size_t rows = row_count(&batch);
    TRY(embed(network, &batch, work));
    for (size_t layer = 0; rows && layer < config->layers; layer++) {
        TRY(run_check(encoding->run));
        TRY(attention_block(config, &network->layers[layer], &batch, work));
        TRY(feed_forward_block(config, &network->layers[layer], rows, work));
    }
    pool(config, &batch, work->hidden, encoding->vectors + first * config->width);
    size_t done = atomic_fetch_add(&encoding->rows_done, rows) + rows;
    run_progress(encoding->run, (double)done / (double)max_size(row_count(all), 1));
    return STATUS_OK;
}

static Status allocate_workspace(Arena *arena, const EncoderConfig *config, const Batches *batches,
                                 Workspace *work) {
    size_t rows = batches->most_rows, longest = batches->longest_text;
    size_t width = config->width, widest = max_size(3 * width, config->inner_width);
    TRY(ALLOC(arena, work->hidden, rows * width));
    TRY(ALLOC(arena, work->projections, (longest + ATTENTION_SPARE_ROWS) * 3 * width));
    TRY(ALLOC(arena, work->contexts, longest * width));
    TRY(ALLOC(arena, work->row, widest));
    TRY(ALLOC(arena, work->attention, attention_scratch_floats(config, longest)));
    TRY(ALLOC(arena, work->products, rows * widest));
    TRY(ALLOC(arena, work->narrow.values, rows * width));
    TRY(ALLOC(arena, work->narrow.ranges, rows));
    TRY(ALLOC(arena, work->wide.values, rows * config->inner_width));
    return ALLOC(arena, work->wide.ranges, rows);
}

/* Batches are about equal, and as many for each thread, so that none waits for another's last. */
static Status plan_batches(Arena *arena, const PieceLists *pieces, size_t threads, Batches *batches) {
    size_t rows = row_count(pieces), rounds = max_size(1, chunk_count(rows, threads * MOST_BATCH_ROWS));
    size_t share = max_size(LEAST_BATCH_ROWS, chunk_count(rows, rounds * threads));
    *batches = (Batches){.count = 1};
    TRY(ALLOC(arena, batches->starts, pieces->count + 1));
    for (size_t text = 0; text < pieces->count; text++) {
        if (first_row(pieces, text) / share > first_row(pieces, batches->starts[batches->count - 1]) / share)
            batches->starts[batches->count++] = text;
        size_t held = first_row(pieces, text + 1) - first_row(pieces, batches->starts[batches->count - 1]);
        batches->most_rows = max_size(batches->most_rows, held);
        batches->longest_text = max_size(batches->longest_text, piece_count(pieces, text));
    }
    batches->starts[batches->count] = pieces->count;
    return STATUS_OK;
}

Status encoder_encode(const Run *run, const Encoder *encoder, const PieceLists *pieces, float *vectors) {
    if (!pieces->count)
        return STATUS_OK;
    SCOPED(arena_free) Arena scratch = {0};
    Encoding encoding = {run, encoder->network, pieces};
    encoding.vectors = vectors;
    Batches *batches = &encoding.batches;
    TRY(plan_batches(&scratch, pieces, run_threads(run), batches));
    if (batches->longest_text > encoder->most_pieces)
        return FAIL(STATUS_INVALID, "too_many_pieces", "A text has %zu word pieces, and %s takes %zu.",
                    batches->longest_text, encoder->name, encoder->most_pieces);
    Run batch_run = *run;
    if (batches->count == 1)
        batch_run.pool = NULL; /* one workspace will do */
    TRY(ALLOC(&scratch, encoding.workspaces, run_threads(&batch_run)));
    for (size_t worker = 0; worker < run_threads(&batch_run); worker++)
        TRY(allocate_workspace(&scratch, &encoder->network->config, batches, &encoding.workspaces[worker]));
    return parallel_for(&batch_run, batches->count, 1, encode_batch, &encoding);
}
