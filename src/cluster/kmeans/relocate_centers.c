/* Escapes local minima. Moving rows cannot take a centre from a region with too many to one with too few,
 * so a survey prices each cluster's removal and finds a two-way split of each. Cheap removals are paired with
 * good splits, the rows settle, and the result is kept only if it is better. The idea is Ismkhan's
 * I-k-means-+ (2018); here all the promising pairs are tried at once. */
#include "partition.h"

#include "bisect.h"
#include "kindred/base/numbers.h"
#include "kindred/base/parallel.h"
#include "kindred/base/sort.h"

#include <math.h>

/* A split need only be priced, so it gets few passes. Tries are bounded even while they succeed. */
enum { SPLIT_PASSES = 3, TRIES_PER_PATIENCE = 6 };

/* Prices take no account of the settling that follows, which recovers about half of a removal's. */
static const float RECOVERED = 0.5F;

/* A try that gains less than this many tolerances is kept, but uses up patience. */
static const double WORTHWHILE = 5;

typedef struct {
    const Run *run;
    Partition *partition;
    uint64_t seed;
    int32_t *labels; /* [rows], as surveyed */
    Grouping groups;
    int32_t *rivals;              /* [rows]: the nearest other centre */
    float *regrets;               /* [rows]: how much farther that is */
    bool *taken;                  /* [rows], in the order of `groups`: those that a split takes away */
    float *prices, *gains;        /* [k] */
    uint32_t *by_price, *by_gain; /* [k], greatest first */
    bool *busy;                   /* [k]: has a part in this try already */
    float *blocks;                /* for each worker */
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

static Status price_cluster(void *context, Chunk chunk) {
    const Survey *survey = context;
    const Partition *partition = survey->partition;
    size_t cluster = chunk.index, start = survey->groups.starts[cluster];
    size_t size = group_size(&survey->groups, cluster);
    const uint32_t *members = survey->groups.members + start;
    double price = 0;
    for (size_t i = 0; i < size; i++)
        price += survey->regrets[members[i]];
    BisectParams plan = {partition->matrix, partition->angular, .starts = 1, .passes = SPLIT_PASSES};
    Split split;
    TRY(bisect_rows(survey->run, &plan, members, size, random_stream(survey->seed, cluster),
                    survey->taken + start, &split));
    survey->prices[cluster] = (float)price;
    survey->gains[cluster] = (float)split.gain;
    return STATUS_OK;
}

static Status survey_take(Arena *arena, Survey *survey) {
    const Run *run = survey->run;
    const Partition *partition = survey->partition;
    size_t rows = partition->matrix->rows;
    arena_free(arena);
    memcpy(survey->labels, partition->labels, rows * sizeof *survey->labels);
    TRY(group_by_label(arena, survey->labels, rows, partition->k, &survey->groups));
    TRY(parallel_for(run, rows, CENTERS_BLOCK, find_rivals, survey));
    TRY(parallel_for(run, partition->k, 1, price_cluster, survey));
    TRY(sort_descending(survey->prices, partition->k, survey->by_price));
    return sort_descending(survey->gains, partition->k, survey->by_gain);
}

static Status survey_create(const Run *run, Arena *arena, Partition *partition, Survey *survey) {
    size_t rows = partition->matrix->rows, k = partition->k;
    *survey = (Survey){run, partition};
    TRY(ALLOC(arena, survey->labels, rows));
    TRY(ALLOC(arena, survey->rivals, rows));
    TRY(ALLOC(arena, survey->regrets, rows));
    TRY(ALLOC(arena, survey->taken, rows));
    TRY(ALLOC(arena, survey->prices, k));
    TRY(ALLOC(arena, survey->gains, k));
    TRY(ALLOC(arena, survey->by_price, k));
    TRY(ALLOC(arena, survey->by_gain, k));
    TRY(ALLOC(arena, survey->busy, k));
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
        if (survey->taken[i])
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
            TRY(survey_take(&groups, &survey));
        /* Once the best pair has failed by itself, each failure moves on to the next split. */
        size_t rich = passed % partition->k;
        size_t pairs = relabel_pairs(&survey, random_below(random, rich + 1), rich, most);
        TRY(partition_rebuild(run, partition));
        TRY(partition_hartigan(run, partition, params, best));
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
