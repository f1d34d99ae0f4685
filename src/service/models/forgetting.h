/* A word that few documents had, such as a name, is part of their text, and is shown no more once they have
 * all been deleted or rewritten. A commoner word describes a cluster, and stays. */
#pragma once

#include "survivors.h"

/* Fewer documents than this are few. */
enum { FEW_DOCUMENTS = 5 };

/* Starts with its first member set. */
typedef struct {
    Survivors *survivors;
    CachedPart *vocabulary, *witnesses;
} Forgetting;

/* It lasts until the end. */
Status forgetting_vocabulary(Forgetting *forgetting, const Vocabulary **vocabulary);

Status term_is_rare(Forgetting *forgetting, Str stem, bool *rare);

/* It reads documents only for a rare term. */
Status term_is_forgotten(Forgetting *forgetting, Str stem, bool *forgotten);

void forgetting_end(Forgetting *forgetting);
