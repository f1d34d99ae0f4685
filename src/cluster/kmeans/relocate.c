/* The way out of a local minimum. Moving rows cannot carry a centre from a crowded region to a starved one,
 * so a survey prices each cluster's removal and finds a two-way split of each. Cheap removals are paired with
 * rich splits, the rows settle, and the result is kept only if it is better. The idea is Ismkhan's
 * I-k-means-+ (2018); here all the promising pairs are tried at once. */
#include "partition.h"

#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"
#include "kindred/linalg/vector.h"

#include <math.h>

enum { SPLIT_ROUNDS = 4, ROUNDS_AT_MEAN = 2, BINS = 64, TRIES_PER_PATIENCE = 6 };

/* Prices take no account of the settling that follows, which recovers about half of a removal's. */
static const float RECOVERED = 0.5F;

/* A try that gains less than this many tolerances is kept, but uses up patience. */
static const double WORTHWHILE = 5;

typedef struct {
    Partition *partition;
    uint64_t seed;
    int32_t *labels; /* [rows], as surveyed */
    Grouping groups;
    int32_t *rivals;       /* [rows]: the nearest other centre */
    float *regrets;        /* [rows]: how much farther that is */
    float *projections;    /* [rows], in the order of `groups`; positive for those that a split takes away */
    float *prices, *gains; /* [k] */
    uint32_t *by_price, *by_gain; /* [k], greatest first */
    bool *busy;                   /* [k]: has a part in this try already */
    float *blocks, *vectors;      /* for each worker */
} Survey;

static Status find_rivals(void *context, Chunk chunk) {
    const Survey *survey = context;
    const Partition *partition = survey->partition;
    size_t stride = partition->centers.stride, count = chunk.end - chunk.begin;
    float *lines = survey->blocks + chunk.worker * centers_block_size(&partition->centers);
    centers_range_distances(&partition->centers, partition->matrix, chunk.begin, count, lines);
    for (size_t i = 0; i < count; i++) {
        float *own = lines + i * stride + survey->labels[chunk.begin + i];
        partition->distances[chunk.begin + i] = *own;
        *own = INFINITY;
    }
    centers_least(&partition->centers, lines, count, survey->regrets + chunk.begin,
                  survey->rivals + chunk.begin);
    for (size_t row = chunk.begin; row < chunk.end; row++)
        survey->regrets[row] -= partition->distances[row];
    return STATUS_OK;
}

/* One cluster, as it is being split. */
typedef struct {
    const Matrix *matrix;
    const uint32_t *members;
    size_t size;
    float *projections;
    float *mean, *direction; /* [columns] */
} Split;

static size_t draw_member(const Survey *survey, const Split *split, Random random) {
    const float *distances = survey->partition->distances;
    double total = 0;
    for (size_t i = 0; i < split->size; i++)
        total += distances[split->members[i]];
    double left = random_uniform(&random) * total;
    size_t drawn = 0;
    while (drawn + 1 < split->size && (left -= distances[split->members[drawn]]) >= 0)
        drawn++;
    return split->members[drawn];
}

/* Where to cut projections whose mean is zero, for the greatest sum of squares between the two sides. */
static float best_cut(const float *projections, size_t count) {
    float low = 0, high = 0, sums[BINS] = {0}, counts[BINS] = {0};
    for (size_t i = 0; i < count; i++) {
        low = projections[i] < low ? projections[i] : low;
        high = projections[i] > high ? projections[i] : high;
    }
    float width = (high - low) / BINS, cut = 0;
    for (size_t i = 0; i < count; i++) {
        float place = (projections[i] - low) / width;
        size_t bin = place < BINS ? (size_t)place : BINS - 1;
        sums[bin] += projections[i];
        counts[bin]++;
    }
    double sum = 0, above = 0, best = 0;
    for (size_t bin = BINS - 1; bin > 0; bin--) {
        sum += sums[bin];
        above += counts[bin];
        double between = sum * sum / (above * ((double)count - above));
        if (above < (double)count && between > best) {
            best = between;
            cut = low + (float)bin * width;
        }
    }
    return cut;
}

/* Cuts across the direction, turns that towards the mean of the rows beyond the cut, and counts them. */
static size_t split_once(const Split *split, bool at_mean) {
    size_t columns = split->matrix->columns, taken = 0;
    float origin = vector_dot(split->mean, split->direction, columns);
    for (size_t i = 0; i < split->size; i++)
        split->projections[i] = row_dot(split->matrix, split->members[i], split->direction) - origin;
    float cut = at_mean ? 0 : best_cut(split->projections, split->size);
    for (size_t i = 0; i < split->size; i++)
        taken += (split->projections[i] -= cut) > 0;
    if (taken == 0 || taken == split->size)
        return 0;
    for (size_t column = 0; column < columns; column++)
        split->direction[column] = -split->mean[column];
    for (size_t i = 0; i < split->size; i++)
        if (split->projections[i] > 0)
            row_add_scaled(split->matrix, split->members[i], 1 / (float)taken, split->direction);
    return taken;
}

static double split_gain(const Split *split, bool angular, double taken) {
    size_t columns = split->matrix->columns;
    double size = (double)split->size, left = size - taken;
    double apart = vector_dot(split->direction, split->direction, columns);
    if (!angular)
        return apart * taken * size / left;
    double mean = vector_dot(split->mean, split->mean, columns);
    double along = vector_dot(split->mean, split->direction, columns);
    return cluster_merit(true, taken * taken * (mean + 2 * along + apart), taken) +
           cluster_merit(true, left * left * mean - 2 * left * taken * along + taken * taken * apart, left) -
           cluster_merit(true, size * size * mean, size);
}

static Status appraise_cluster(void *context, Chunk chunk) {
    const Survey *survey = context;
    const Partition *partition = survey->partition;
    size_t cluster = chunk.index, start = survey->groups.starts[cluster],
           columns = partition->matrix->columns;
    float *vectors = survey->vectors + chunk.worker * 2 * columns;
    Split split = {partition->matrix,
                   survey->groups.members + start,
                   group_size(&survey->groups, cluster),
                   survey->projections + start,
                   vectors,
                   vectors + columns};
    double price = 0;
    for (size_t i = 0; i < split.size; i++)
        price += survey->regrets[split.members[i]];
    survey->prices[cluster] = (float)price;
    survey->gains[cluster] = 0;
    if (split.size < 2)
        return STATUS_OK;

    centers_get(&partition->centers, cluster, split.mean);
    float length =
        partition->angular ? (float)(sqrt(fabs(partition->squares[cluster])) / (double)split.size) : 1;
    for (size_t column = 0; column < columns; column++)
        split.direction[column] = -(split.mean[column] *= length);
    row_add_scaled(split.matrix, draw_member(survey, &split, random_stream(survey->seed, cluster)), 1,
                   split.direction);
    /* In many dimensions a row stands far out along its own direction, so the first cuts are at the mean. */
    size_t taken = 1;
    for (size_t round = 0; round < SPLIT_ROUNDS && taken; round++)
        taken = split_once(&split, round < ROUNDS_AT_MEAN);
    if (taken)
        survey->gains[cluster] = (float)split_gain(&split, partition->angular, (double)taken);
    return STATUS_OK;
}

static Status survey_take(const Run *run, Arena *arena, Survey *survey) {
    const Partition *partition = survey->partition;
    size_t rows = partition->matrix->rows;
    arena_free(arena);
    memcpy(survey->labels, partition->labels, rows * sizeof *survey->labels);
    TRY(group_by_label(arena, survey->labels, rows, partition->k, &survey->groups));
    TRY(parallel_for(run, rows, CENTERS_BLOCK, find_rivals, survey));
    TRY(parallel_for(run, partition->k, 1, appraise_cluster, survey));
    TRY(sort_descending(survey->prices, partition->k, survey->by_price));
    return sort_descending(survey->gains, partition->k, survey->by_gain);
}

static Status survey_create(const Run *run, Arena *arena, Partition *partition, Survey *survey) {
    size_t rows = partition->matrix->rows, k = partition->k;
    *survey = (Survey){partition};
    TRY(ALLOC(arena, survey->labels, rows));
    TRY(ALLOC(arena, survey->rivals, rows));
    TRY(ALLOC(arena, survey->regrets, rows));
    TRY(ALLOC(arena, survey->projections, rows));
    TRY(ALLOC(arena, survey->prices, k));
    TRY(ALLOC(arena, survey->gains, k));
    TRY(ALLOC(arena, survey->by_price, k));
    TRY(ALLOC(arena, survey->by_gain, k));
    TRY(ALLOC(arena, survey->busy, k));
    TRY(ALLOC(arena, survey->vectors, run_threads(run) * 2 * partition->matrix->columns));
    return ALLOC(arena, survey->blocks, run_threads(run) * centers_block_size(&partition->centers));
}

/* Sends the rows of `removed` to their rivals, and gives its number to a part of `split`. */
static void relabel(const Survey *survey, size_t removed, size_t split) {
    const Grouping *groups = &survey->groups;
    int32_t *labels = survey->partition->labels;
    int32_t heir = 0;
    for (size_t i = groups->starts[removed], votes = 0; i < groups->starts[removed + 1]; i++) {
        int32_t rival = labels[groups->members[i]] = survey->rivals[groups->members[i]];
        heir = votes ? heir : rival;
        votes = rival == heir ? votes + 1 : votes - 1;
    }
    for (size_t i = groups->starts[split]; i < groups->starts[split + 1]; i++)
        if (survey->projections[i] > 0)
            labels[groups->members[i]] = (int32_t)removed;
    /* The price counted on the rival that takes most of the rows staying where it is. */
    survey->busy[removed] = survey->busy[split] = survey->busy[heir] = true;
}

/* Makes up to `most` pairs, passing over some of the best of each kind first. The first pair need not look as
 * if it pays. */
static size_t relabel_pairs(const Survey *survey, size_t cheap, size_t rich, size_t most) {
    size_t k = survey->partition->k, pairs = 0;
    memset(survey->busy, 0, k * sizeof *survey->busy);
    while (pairs < most && cheap < k && rich < k) {
        size_t removed = survey->by_price[k - 1 - cheap], split = survey->by_gain[rich];
        if (survey->busy[split])
            rich++;
        else if (survey->busy[removed] || removed == split)
            cheap++;
        else if (survey->gains[split] > (pairs ? RECOVERED * survey->prices[removed] : 0)) {
            relabel(survey, removed, split);
            pairs++;
        } else
            break;
    }
    return pairs;
}

Status partition_relocate(const Run *run, Partition *partition, const KmeansParams *params, Random *random) {
    SCOPED(arena_free) Arena scratch = {0};
    SCOPED(arena_free) Arena groups = {0};
    if (partition->k < 2 || params->patience == 0)
        return STATUS_OK;
    Survey survey;
    TRY(survey_create(run, &scratch, partition, &survey));
    double best = partition_objective(partition);
    size_t most = partition->k, failures = 0, passed = 0;
    bool surveyed = false;
    for (int64_t tries = TRIES_PER_PATIENCE * params->patience;
         tries > 0 && failures < (size_t)params->patience && best > 0; tries--) {
        survey.seed = random_next(random);
        if (!surveyed)
            TRY(survey_take(run, &groups, &survey));
        /* Once the best pair has failed by itself, each failure moves on to the next split. */
        size_t rich = passed % partition->k;
        size_t pairs = relabel_pairs(&survey, random_below(random, rich + 1), rich, most);
        TRY(partition_rebuild(run, partition));
        TRY(partition_settle(run, partition, params, best));
        double objective = partition_objective(partition);
        failures = best - objective > WORTHWHILE * params->tolerance * best ? 0 : failures + 1;
        surveyed = !(objective < best);
        if (objective < best) {
            best = objective;
            passed = 0;
            continue;
        }
        passed += pairs <= 1;
        most = max_size(pairs / 3, 1);
        memcpy(partition->labels, survey.labels, partition->matrix->rows * sizeof *survey.labels);
        TRY(partition_rebuild(run, partition));
    }
    return STATUS_OK;
}
