#include "kindred/base/icu_reserve.h"

#include "kindred/base/memory.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <unicode/uclean.h>

/* Never touched, so it takes address space and no pages. */
enum { RESERVE_BYTES = 32 << 20 };

static _Atomic(void *) reserve;

static void *reallocate(UNUSED const void *context, void *old, size_t size) {
    if (!reserve)
        free(atomic_exchange(&reserve, malloc(RESERVE_BYTES)));
    void *block = realloc(old, size);
    if (block)
        return block;
    free(atomic_exchange(&reserve, NULL));
    return realloc(old, size);
}

static void *allocate(const void *context, size_t size) {
    return reallocate(context, NULL, size);
}

static void release(UNUSED const void *context, void *block) {
    free(block);
}

void icu_reserve_start(void) {
    u_setMemoryFunctions(NULL, allocate, reallocate, release, &(UErrorCode){U_ZERO_ERROR});
}
