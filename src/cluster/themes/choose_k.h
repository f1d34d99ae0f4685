/* How many themes there are. */
#pragma once

#include "kindred/cluster/algorithm.h"
#include "space.h"

/* Tries k from 2 to `max_k`, which is at least 2. Sets the fit's trials, in order of k, and its k and merit
 * to those of the best. */
Status ladder_choose_k(const Run *run, Arena *arena, const Space *space, size_t max_k, Fit *fit);
