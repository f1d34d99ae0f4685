#include "kindred/base/random.h"

#include <math.h>

Random random_stream(uint64_t seed, uint64_t stream) {
    Random mixer = {seed};
    mixer.state = random_next(&mixer) ^ stream;
    return (Random){random_next(&mixer)};
}

double random_normal(Random *random) {
    double radius = sqrt(-2 * log(1 - random_uniform(random)));
    return radius * cos(2 * M_PI * random_uniform(random));
}

void random_shuffle(Random *random, uint32_t *items, size_t count) {
    for (size_t left = count; left > 1; left--) {
        size_t picked = random_below(random, left);
        uint32_t item = items[picked];
        items[picked] = items[left - 1];
        items[left - 1] = item;
    }
}

void random_sample(Random *random, size_t total, size_t count, uint32_t *sample) {
    for (size_t item = 0, taken = 0; taken < count; item++)
        if (random_below(random, total - item) < count - taken)
            sample[taken++] = (uint32_t)item;
}
