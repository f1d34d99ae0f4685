#include "kindred/base/clock.h"
#include "kindred/base/numbers.h"
#include "stream_statistics.h"

/* The stream ends where a bulk of documents lies within one window. Fewer, further on, are wrongly dated. */
enum { LEAST_BULK = 6, MOST_BULK = 30, MOST_STRAYS = 2000 };

int64_t series_frontier(const Series *series, int64_t window, int64_t now) {
    size_t count = series_size(series), past = series_rank(series, now + DAY);
    if (2 * past >= count)
        count = past;
    size_t bulk = min_size(max_size(LEAST_BULK, min_size(count / 100, MOST_BULK)), count / 2 + 1);
    size_t oldest = count - bulk, place = oldest;
    while (place > 0 && oldest - place < MOST_STRAYS &&
           series_at(series, place + bulk - 1) - series_at(series, place) > window)
        place--;
    /* A stream too thin to have a bulk has nothing to tell strays by. */
    if (series_at(series, place + bulk - 1) - series_at(series, place) > window)
        return series_at(series, count - 1);
    int64_t lately = series_at(series, place) - series_at(series, place - min_size(place, bulk));
    int64_t reach = lately < window / 4 ? window / 4 : lately < window ? lately : window;
    while (place + 1 < count && series_at(series, place + 1) - series_at(series, place) <= reach)
        place++;
    return series_at(series, place);
}
