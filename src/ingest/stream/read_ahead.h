/* Pieces of an upload, such as unpacked ones, made on a second thread while the reader works on earlier ones.
 * The reader gets the same pieces and failures in the same order as if it made each itself, as it does with
 * the first few, and with all when there is no thread to be had. */
#pragma once

#include "kindred/base/buffer.h"

#include <pthread.h>

/* Appends to `piece`, which is empty. It is not called again after the last piece or a failure. */
typedef Status PieceMaker(void *context, Buffer *piece, bool *is_last);

/* As many are made before the thread starts, so a small upload or a look at a file's start has none. */
enum { PIECES_AHEAD = 8 };

/* Starts with only `make` and `context` set, and may not move. Until the last piece has been taken, what
 * `make` changes is its own. */
typedef struct {
    PieceMaker *make;
    void *context;
    Buffer pieces[PIECES_AHEAD]; /* a ring */
    size_t made, taken;
    bool all_made, has_thread, closing;
    Status status; /* of the last piece */
    Error error;
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed;
} ReadAhead;

/* `*piece` lasts until the next call. With a failure, it is what was made before that, and
 * later calls give the failure with no piece. */
Status read_ahead_next(ReadAhead *ahead, Str *piece, bool *is_last);

void read_ahead_close(ReadAhead *ahead);
