/* Themes as directions among embeddings, by which any vector is assigned. */
#pragma once

#include "space.h"

typedef struct {
    float *mean;    /* [dimensions]: a vector is taken as the direction from here to its unit self */
    Matrix weights; /* [dimensions][k, rounded up to lanes] */
    float *offsets; /* [weights.columns] */
    Matrix centers; /* [k][dimensions], of unit length */
} Discriminant;

/* From a space with vectors, and labels[its rows] below k. */
Status discriminant_learn(const Run *run, Arena *arena, const Space *space, const int32_t *labels, size_t k,
                          Discriminant *discriminant);

/* Fills direction[dimensions] and, with log likelihoods up to a constant, evidence[weights.columns]. */
void discriminant_match(const Discriminant *discriminant, const float *vector, float *direction,
                        float *evidence);

/* As the f32 arrays vector_mean, vector_weights, vector_offsets and vector_centers, shaped as above. */
Status discriminant_save(const Discriminant *discriminant, Bundle *bundle);
Status discriminant_load(const Bundle *bundle, size_t dimensions, size_t k, Discriminant *discriminant);
