/* A stemmer keeps "baggage" from "bag" and "delivery" from "deliver", though a label means both. */
#pragma once

#include "kindred/model/guide_rows.h"

/* Adds to each label's terms their roots: commoner terms that they begin with, and whose documents have much
 * the same other words. So "card" does not gain "car". */
Status label_roots_add(const Run *run, Arena *arena, const Features *features, Guides *guides);
