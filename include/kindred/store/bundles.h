/* Stored bundles. One is written in short transactions that nobody sees, then published by the commit that
 * adds its owner's row:
 *
 *     SCOPED(bundles_abandon) StagedBundle staged = {0};       (before the transaction, so it ends later)
 *     TRY(bundles_stage(database, run, &bundle, &staged));
 *     SCOPED(transaction_end) Transaction *write = NULL;
 *     TRY(transaction_write(database, &write));
 *     TRY(bundles_publish(write, &staged));                    and keep staged.id in the owner's row
 *
 * The owner's table frees it with a trigger, which cascades fire too:
 *
 *     CREATE TRIGGER models_free AFTER DELETE ON models
 *     BEGIN UPDATE bundles SET state = 'discarded' WHERE id = old.bundle; END;
 */
#pragma once

#include "kindred/base/bundle.h"
#include "kindred/store/database.h"

typedef struct {
    Database *database;
    int64_t id; /* never reused */
} StagedBundle;

/* Adds to what `staged` holds, if anything; no name may come twice. */
Status bundles_stage(Database *database, const Run *run, const Bundle *bundle, StagedBundle *staged);
Status bundles_publish(Transaction *write, const StagedBundle *staged);

/* Discards the bundle unless its publication was committed. */
void bundles_abandon(StagedBundle *staged);

/* Adds to `bundle`, in its arena and under their full names, the arrays whose names start with `prefix`
 * ("" for all). Fails as STATUS_DAMAGED on a wrong checksum. */
Status bundles_load(Transaction *read, int64_t id, const char *prefix, Bundle *bundle);

/* Frees the space of one step's worth of discarded bundles. */
Status bundles_sweep(Database *database, bool *more);
