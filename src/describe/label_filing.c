#include "label_filing.h"

#include "kindred/base/kernel.h"
#include "kindred/base/numbers.h"
#include "kindred/linalg/matrix_product.h"
#include "kindred/linalg/vector.h"

#include <float.h>
#include <math.h>

/* The clusters share the first of these, within the other two. docs/internals/text.md says what the constants
 * of labels were chosen on. */
enum { MEMBERS_IN_ALL = 2400, FEWEST_MEMBERS = 8, MOST_MEMBERS = 250 };

/* Nearness is a cosine, scaled so that two members have 0 on average. A term in common adds the first of
 * these to it, or the second for a member that has no vector. */
static const float TERM_BESIDE_MEANING = 0.08F, TERM_ALONE = 0.25F;

/* Of the handles in a text, beside 1 for the rest of it. */
static const float HANDLE_WEIGHT = 0.5F;

/* Of labels that file alike, the nearer to the members is the truer. This is the worth of that margin. */
static const float MARGIN = 0.5F;

/* A member that is no nearer than this to any label is filed nowhere. */
static const float NOWHERE = 0.05F;

/* A lead of this much files most of a member. */
static const float DOUBT = 0.035F;

/* Vectors whose mean cosine is higher are scaled as if it were this. */
static const float MOST_COMMON = 0.85F;

struct FiledMember {
    uint32_t cluster;
    float share; /* of its cluster */
    bool has_vector;
    uint32_t rivals[2]; /* the other clusters whose labels are nearest; k for nowhere */
};

static float *claims_on(const Filing *filing, size_t member) {
    return filing->claims + member * (filing->k + 1);
}

static Status read_vectors(Filing *filing, const uint32_t *rows) {
    Matrix *vectors = &filing->vectors;
    float *sum, count = 0;
    TRY(matrix_select(&filing->arena, &filing->corpus->features->matrix, rows, filing->size, vectors));
    TRY(ALLOC(&filing->arena, sum, vectors->columns));
    for (size_t member = 0; member < filing->size; member++) {
        filing->members[member].has_vector = row_squared_norm(vectors, member) > 0;
        count += (float)filing->members[member].has_vector;
        row_add_scaled(vectors, member, 1, sum);
    }
    if (count > 1)
        filing->common =
            fminf(MOST_COMMON, (vector_dot(sum, sum, vectors->columns) - count) / (count * (count - 1)));
    float length = 1;
    for (size_t i = 0; i < filing->corpus->handle_count; i++)
        length += HANDLE_WEIGHT * filing->corpus->handles[i].share;
    filing->offset = length * filing->common / (1 - filing->common);
    return STATUS_OK;
}

Status filing_begin(Filing *filing, bool by_meaning) {
    Arena *arena = &filing->arena;
    size_t k = filing->k = filing->corpus->input->k,
           wanted = min_size(MOST_MEMBERS, max_size(FEWEST_MEMBERS, MEMBERS_IN_ALL / k));
    Delegate delegates[MOST_MEMBERS];
    uint32_t *rows;
    Matrix counts;
    TRY(ALLOC(arena, filing->members, k * wanted));
    TRY(ALLOC(arena, rows, k * wanted));
    for (uint32_t cluster = 0; cluster < k; cluster++)
        for (size_t i = 0, count = delegates_choose(&filing->corpus->profiles[cluster], wanted, delegates);
             i < count; i++) {
            rows[filing->size] = delegates[i].row;
            filing->members[filing->size++] =
                (FiledMember){cluster, delegates[i].share, false, {(uint32_t)k, (uint32_t)k}};
        }
    TRY(matrix_select(arena, &filing->corpus->features->term_counts, rows, filing->size, &counts));
    TRY(matrix_transpose(arena, &counts, &filing->holders));
    if (by_meaning)
        TRY(read_vectors(filing, rows));
    TRY(ALLOC(arena, filing->claims, filing->size * (k + 1)));
    for (size_t member = 0; member < filing->size; member++)
        for (size_t cluster = 0; cluster <= k; cluster++)
            claims_on(filing, member)[cluster] = cluster < k ? -1 : NOWHERE;
    TRY(ALLOC(arena, filing->stakes, filing->size));
    TRY(ALLOC(arena, filing->bounds, filing->size));
    TRY(ALLOC(arena, filing->contrasts, filing->size));
    TRY(ALLOC(arena, filing->verdicts, filing->size));
    return ALLOC(arena, filing->nearness, LABEL_CANDIDATES * filing->size);
}

static float cosine_of(const Filing *filing, size_t first, size_t second) {
    const Matrix *whole = &filing->phrases.whole;
    return whole->rows ? vector_dot(matrix_row(whole, first), matrix_row(whole, second), whole->columns) : 0;
}

/* Members' vectors leave out the handles that a reader sees. A label that sounds like the brand, as "flights"
 * does for an airline, is nearer to all of them than their vectors say. */
static float brand_pull(const Filing *filing, size_t phrase) {
    const CorpusProfile *corpus = filing->corpus;
    size_t first_handle = filing->phrases.whole.rows - corpus->handle_count;
    float pull = 0;
    for (size_t i = 0; i < corpus->handle_count; i++)
        pull += corpus->handles[i].share * cosine_of(filing, phrase, first_handle + i);
    return HANDLE_WEIGHT * pull;
}

/* Before the mean cosine is taken off, so that a label's nearness is the scaled sum of its parts'. */
static void measure_nearness(Filing *filing) {
    const ClusterProfile *profile = filing->profile;
    size_t size = filing->size, columns = filing->vectors.columns;
    memset(filing->nearness, 0, profile->candidate_count * size * sizeof *filing->nearness);
    for (size_t i = 0; columns && i < profile->candidate_count; i++) {
        float pull = brand_pull(filing, filing->first_phrase + i) / (1 - filing->common);
        for (size_t member = 0; member < size; member++)
            filing->nearness[i * size + member] = filing->members[member].has_vector ? pull : 0;
    }
    if (columns)
        dense_multiply(profile->candidate_count, size, columns, 1 / (1 - filing->common),
                       (Operand){matrix_row(&filing->phrases.placed, filing->first_phrase), columns},
                       (Operand){filing->vectors.values, columns, true}, 1, filing->nearness, size);
    for (size_t i = 0; i < profile->candidate_count; i++) {
        const LabelCandidate *phrase = &profile->candidates[i];
        float part = 1 / sqrtf((float)phrase->column_count);
        for (size_t term = 0; term < phrase->column_count; term++) {
            Entries holders = sparse_entries(&filing->holders, phrase->columns[term]);
            for (const uint32_t *member = holders.indices; member < holders.indices + holders.count; member++)
                filing->nearness[i * size + *member] +=
                    part * (filing->members[*member].has_vector ? TERM_BESIDE_MEANING : TERM_ALONE);
        }
    }
}

static float offset_of(const Filing *filing, size_t member) {
    return filing->members[member].has_vector ? filing->offset : 0;
}

/* From 0 to 1 as the lead grows. */
KERNEL_INLINE float verdict(float lead) {
    return (1 + lead / sqrtf(DOUBT * DOUBT + lead * lead)) / 2;
}

/* A large cluster's members weigh more than a small one's, but not so much that it must take an odd label.
 * Only a member that its own label holds can be taken away. */
static void set_stakes(Filing *filing) {
    size_t cluster = filing->cluster;
    const ClusterProfile *profiles = filing->corpus->profiles;
    for (size_t i = 0; i < filing->size; i++) {
        const FiledMember *member = &filing->members[i];
        const float *claims = claims_on(filing, i);
        float rival = claims[member->rivals[member->rivals[0] == cluster]], own = claims[member->cluster];
        float weight =
            member->share * sqrtf((float)profiles[member->cluster].size / (float)profiles[cluster].size);
        bool is_own = member->cluster == cluster;
        filing->stakes[i] = is_own ? weight : -weight * verdict(own - rival);
        filing->contrasts[i] = member->share * ((float)is_own - 1 / (float)(filing->k + 1));
        filing->bounds[i] = (is_own ? rival : own) + offset_of(filing, i);
    }
}

static void measure_affinities(Filing *filing) {
    size_t count = filing->profile->candidate_count;
    float best = FLT_MIN;
    for (size_t i = 0; i < count; i++) {
        filing->affinities[i] =
            vector_dot(filing->nearness + i * filing->size, filing->contrasts, filing->size);
        best = fmaxf(best, filing->affinities[i]);
    }
    for (size_t i = 0; i < count; i++)
        filing->affinities[i] = fmaxf(0, filing->affinities[i]) / best;
}

void filing_take_turn(Filing *filing, size_t cluster, size_t first_phrase) {
    filing->cluster = cluster;
    filing->first_phrase = first_phrase;
    filing->profile = &filing->corpus->profiles[cluster];
    measure_nearness(filing);
    set_stakes(filing);
    measure_affinities(filing);
}

float filing_likeness(const Filing *filing, uint32_t first, uint32_t second) {
    return (cosine_of(filing, filing->first_phrase + first, filing->first_phrase + second) - filing->common) /
           (1 - filing->common);
}

/* Into the verdicts. Joined phrases mean about the sum of their vectors, at unit length. */
static void measure_option(const Filing *filing, const LabelOption *option) {
    float square = (float)option->count;
    for (size_t i = 0; i < option->count; i++)
        for (size_t j = 0; j < i; j++)
            square += 2 * fmaxf(0, cosine_of(filing, filing->first_phrase + option->parts[i],
                                             filing->first_phrase + option->parts[j]));
    memset(filing->verdicts, 0, filing->size * sizeof(float));
    for (size_t i = 0; i < option->count; i++)
        vector_add_scaled(filing->verdicts, 1 / sqrtf(square),
                          filing->nearness + option->parts[i] * filing->size, filing->size);
}

KERNEL float filing_worth(const Filing *filing, const LabelOption *option) {
    measure_option(filing, option);
    float margin = vector_dot(filing->verdicts, filing->contrasts, filing->size);
    for (size_t i = 0; i < filing->size; i++)
        filing->verdicts[i] = verdict(filing->verdicts[i] - filing->bounds[i]);
    return vector_dot(filing->verdicts, filing->stakes, filing->size) + MARGIN * margin;
}

static void find_rivals(const Filing *filing, FiledMember *member, const float *claims) {
    uint32_t *rivals = member->rivals;
    rivals[0] = rivals[1] = (uint32_t)filing->k;
    for (uint32_t cluster = 0; cluster < filing->k; cluster++) {
        if (cluster == member->cluster || claims[cluster] <= claims[rivals[1]])
            continue;
        bool nearest = claims[cluster] > claims[rivals[0]];
        rivals[1] = nearest ? rivals[0] : cluster;
        rivals[0] = nearest ? cluster : rivals[0];
    }
}

void filing_adopt(Filing *filing, const LabelOption *option) {
    size_t cluster = filing->cluster;
    measure_option(filing, option);
    for (size_t i = 0; i < filing->size; i++) {
        FiledMember *member = &filing->members[i];
        float *claims = claims_on(filing, i);
        claims[cluster] = filing->verdicts[i] - offset_of(filing, i);
        if (member->rivals[0] == cluster || member->rivals[1] == cluster ||
            claims[cluster] > claims[member->rivals[1]])
            find_rivals(filing, member, claims);
    }
}
