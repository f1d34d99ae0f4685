#include "read_ahead.h"

#include "kindred/base/mutex.h"

/* Only a very long record makes such a piece. The ring is not to fill up with them. */
enum { LARGE_PIECE = 2 << 20 };

static size_t waiting_pieces(const ReadAhead *ahead) {
    return ahead->made - ahead->taken;
}

/* One place in the ring has the piece that was taken last. */
static bool is_far_enough_ahead(const ReadAhead *ahead) {
    return waiting_pieces(ahead) == PIECES_AHEAD - 1 ||
           (waiting_pieces(ahead) && ahead->pieces[(ahead->made - 1) % PIECES_AHEAD].length > LARGE_PIECE);
}

/* True for the last. */
static bool make_piece(ReadAhead *ahead, Buffer *piece) {
    bool is_last = false;
    piece->length = 0;
    ahead->status = ahead->make(ahead->context, piece, &is_last);
    if (ahead->status != STATUS_OK)
        ahead->error = *error_last();
    return is_last || ahead->status != STATUS_OK;
}

static void *make_pieces(void *argument) {
    ReadAhead *ahead = argument;
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&ahead->lock);
    while (!ahead->closing && !ahead->all_made) {
        if (is_far_enough_ahead(ahead)) {
            pthread_cond_wait(&ahead->changed, held);
            continue;
        }
        pthread_mutex_unlock(held);
        bool is_last = make_piece(ahead, &ahead->pieces[ahead->made % PIECES_AHEAD]);
        pthread_mutex_lock(held);
        ahead->all_made = is_last;
        ahead->made++;
        pthread_cond_signal(&ahead->changed);
    }
    return NULL;
}

static void start_thread(ReadAhead *ahead) {
    ahead->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    ahead->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    ahead->has_thread = pthread_create(&ahead->thread, NULL, make_pieces, ahead) == 0;
}

static Str take_from_thread(ReadAhead *ahead, bool *is_last) {
    SCOPED(mutex_leave) pthread_mutex_t *held = mutex_enter(&ahead->lock);
    while (!waiting_pieces(ahead) && !ahead->all_made)
        pthread_cond_wait(&ahead->changed, held);
    Str piece = waiting_pieces(ahead) ? buffer_str(&ahead->pieces[ahead->taken++ % PIECES_AHEAD]) : STR("");
    *is_last = ahead->all_made && !waiting_pieces(ahead);
    /* Waking a thread is costly, so it is woken for several pieces at a time. */
    if (waiting_pieces(ahead) < PIECES_AHEAD / 2)
        pthread_cond_signal(&ahead->changed);
    return piece;
}

static Str make_here(ReadAhead *ahead, bool *is_last) {
    ahead->pieces->length = 0;
    *is_last = ahead->all_made = ahead->all_made || make_piece(ahead, ahead->pieces);
    ahead->taken = ++ahead->made;
    return buffer_str(ahead->pieces);
}

Status read_ahead_next(ReadAhead *ahead, Str *piece, bool *is_last) {
    Buffer *done = &ahead->pieces[ahead->has_thread ? (ahead->taken - 1) % PIECES_AHEAD : 0];
    if (done->length > LARGE_PIECE)
        buffer_free(done);
    if (!ahead->has_thread && ahead->taken == PIECES_AHEAD)
        start_thread(ahead);
    *piece = ahead->has_thread ? take_from_thread(ahead, is_last) : make_here(ahead, is_last);
    if (!*is_last || ahead->status == STATUS_OK)
        return STATUS_OK;
    *error_last() = ahead->error;
    return ahead->status;
}

void read_ahead_close(ReadAhead *ahead) {
    if (ahead->has_thread) {
        pthread_mutex_lock(&ahead->lock);
        ahead->closing = true;
        pthread_cond_signal(&ahead->changed);
        pthread_mutex_unlock(&ahead->lock);
        pthread_join(ahead->thread, NULL);
    }
    for (size_t i = 0; i < PIECES_AHEAD; i++)
        buffer_free(&ahead->pieces[i]);
}
