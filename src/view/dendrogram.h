#pragma once

#include "kindred/model/model.h"

/* The tree that `*over` (a TreeChoice, or OPTION_UNSET for the finer of those that the model has) names. */
Status model_tree(Model *model, int *over, Tree *tree);
