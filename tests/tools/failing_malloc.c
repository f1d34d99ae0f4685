/* Preloaded into the daemon, this fails one allocation each time that the test arms it: the first one made
 * through a chain of calls that has not failed before. It is never part of the product. */
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum { CHAIN_FRAMES = 9, CHAIN_SLOTS = 1 << 22 };

/* In the file named by FAILING_MALLOC_FILE, shared with the test. */
typedef struct {
    _Atomic uint32_t armed; /* N to take one chain in N; becomes 0 at the failure */
    atomic_bool failed_before[CHAIN_SLOTS];
} Control;

static Control *control;
static _Thread_local bool inside __attribute__((tls_model("initial-exec")));

__attribute__((constructor)) static void attach(void) {
    backtrace(&(void *){NULL}, 1); /* the first call loads the unwinder */
    const char *path = getenv("FAILING_MALLOC_FILE");
    int file = path ? open(path, O_RDWR) : -1;
    control = mmap(NULL, sizeof *control, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    if (control == MAP_FAILED)
        abort();
    close(file);
}

static bool refuse(void) {
    uint32_t one_in = control ? control->armed : 0;
    if (!one_in || inside)
        return false;
    inside = true;
    void *frames[CHAIN_FRAMES];
    int count = backtrace(frames, CHAIN_FRAMES);
    uint64_t chain = XXH3_64bits(frames, (size_t)count * sizeof *frames);
    bool refused = (chain >> 32) % one_in == 0 && !control->failed_before[chain % CHAIN_SLOTS] &&
                   atomic_exchange(&control->armed, 0);
    if (refused) {
        control->failed_before[chain % CHAIN_SLOTS] = true;
        backtrace_symbols_fd(frames, count, STDERR_FILENO);
        errno = ENOMEM;
    }
    inside = false;
    return refused;
}

#define PASS_ON(function, refusal, ...)                                                                      \
    static __typeof__(function) *next;                                                                       \
    if (!next)                                                                                               \
        next = dlsym(RTLD_NEXT, #function);                                                                  \
    return refuse() ? (refusal) : next(__VA_ARGS__)

void *malloc(size_t size) {
    PASS_ON(malloc, NULL, size);
}

void *calloc(size_t count, size_t size) {
    PASS_ON(calloc, NULL, count, size);
}

void *realloc(void *block, size_t size) {
    PASS_ON(realloc, NULL, block, size);
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    PASS_ON(posix_memalign, ENOMEM, block, alignment, size);
}

/* The sanitizers call this as a thread starts, and give up if it fails. */
int pthread_getattr_np(pthread_t thread, pthread_attr_t *attributes) {
    __typeof__(pthread_getattr_np) *next = dlsym(RTLD_NEXT, "pthread_getattr_np");
    inside = true;
    int failure = next(thread, attributes);
    inside = false;
    return failure;
}
