/* A graph layout by UMAP's forces (McInnes, Healy and Melville 2018) with a = b = 1: edges attract, and
 * random pairs repel. It departs from UMAP in knowing the clusters. They are laid out first, each as one
 * point, and then an edge between two of them pulls only now and then, so the map shows the model and not a
 * rival to it. */
#include "description_steps.h"

#include "kindred/base/random.h"

enum { CLUSTER_EPOCHS = 20, ROW_EPOCHS = 150 };

/* In its turn a row is pulled along some edges, and after each is pushed from some random rows. */
enum { EDGES_A_TURN = 3, REPULSIONS = 4 };

/* One pull in this many may be toward another cluster. */
enum { CROSSING_ODDS = 3 };

/* Half the draws are thrown back, so even a tight knot is at times pulled toward its whole cluster. */
enum { DRAWS = 5 };

typedef struct {
    const Matrix *graph;
    const int32_t *labels;
    Grouping groups;
    Random random;
    float rate;
} Layout;

/* UMAP's bound on a step. */
static float clip(float step) {
    step = step > -4 ? step : -4;
    return step < 4 ? step : 4;
}

static float squared_gap(const float *a, const float *b) {
    return (a[0] - b[0]) * (a[0] - b[0]) + (a[1] - b[1]) * (a[1] - b[1]);
}

static void attract(const Layout *layout, float *a, float *b) {
    float strength = -2 / (1 + squared_gap(a, b));
    for (size_t axis = 0; axis < 2; axis++) {
        float step = layout->rate * clip(strength * (a[axis] - b[axis]));
        a[axis] += step;
        b[axis] -= step;
    }
}

/* All the pushes start from one place, so that their divisions need not wait for each other. */
static void repel(Layout *layout, float *point, const Matrix *others, size_t count) {
    float across[REPULSIONS], down[REPULSIONS];
    for (size_t i = 0; i < count; i++) {
        const float *other = matrix_row(others, random_below(&layout->random, others->rows));
        across[i] = point[0] - other[0];
        down[i] = point[1] - other[1];
    }
    float moved[2] = {0};
    for (size_t i = 0; i < count; i++) {
        float gap = across[i] * across[i] + down[i] * down[i], strength = 2 / ((0.01F + gap) * (1 + gap));
        moved[0] += clip(strength * across[i]);
        moved[1] += clip(strength * down[i]);
    }
    for (size_t axis = 0; axis < 2; axis++)
        point[axis] += layout->rate * moved[axis];
}

static size_t group_of(const Layout *layout, size_t row) {
    return layout->labels[row] < 0 ? layout->groups.count : (size_t)layout->labels[row];
}

/* The row itself if it has none. */
static size_t random_neighbour(Layout *layout, size_t row) {
    size_t begin = layout->graph->starts[row], count = layout->graph->starts[row + 1] - begin;
    return count ? layout->graph->indices[begin + random_below(&layout->random, count)] : row;
}

static size_t random_fellow(Layout *layout, size_t row) {
    size_t group = group_of(layout, row);
    size_t place = random_below(&layout->random, group_size(&layout->groups, group));
    return layout->groups.members[layout->groups.starts[group] + place];
}

static void move_cluster(Layout *layout, const Matrix *centers, size_t row) {
    float *center = matrix_row(centers, group_of(layout, row));
    attract(layout, center, matrix_row(centers, group_of(layout, random_neighbour(layout, row))));
    repel(layout, center, centers, 1);
}

/* A neighbour in the same cluster if a few draws find one, or else any member of it. */
static size_t random_partner(Layout *layout, size_t row) {
    if (layout->labels[row] < 0 || random_below(&layout->random, CROSSING_ODDS) == 0)
        return random_neighbour(layout, row);
    for (size_t draw = 0; draw < DRAWS; draw++) {
        size_t other = random_neighbour(layout, row);
        if (other != row && layout->labels[other] == layout->labels[row] && random_below(&layout->random, 2))
            return other;
    }
    return random_fellow(layout, row);
}

static void move_row(Layout *layout, const Matrix *points, size_t row) {
    float *point = matrix_row(points, row);
    for (size_t edge = 0; edge < EDGES_A_TURN; edge++) {
        attract(layout, point, matrix_row(points, random_partner(layout, row)));
        repel(layout, point, points, REPULSIONS);
    }
}

static Status run_epochs(const Run *run, Layout *layout, const Matrix *points, size_t epochs, float rate,
                         void (*move)(Layout *, const Matrix *, size_t)) {
    for (size_t epoch = 0; epoch < epochs; epoch++) {
        TRY(run_check(run));
        layout->rate = rate * (1 - (float)epoch / (float)epochs);
        for (size_t row = 0; row < layout->graph->rows; row++)
            move(layout, points, row);
    }
    return STATUS_OK;
}

Status umap_layout(const Run *run, const Matrix *graph, const int32_t *labels, size_t k, Matrix *points) {
    SCOPED(arena_free) Arena scratch = {0};
    Layout layout = {graph, labels, .random = random_stream(run->seed, 0)};
    Matrix centers;
    TRY(group_by_label(&scratch, labels, graph->rows, k, &layout.groups));
    TRY(matrix_create(&scratch, k + 1, 2, &centers));
    for (size_t i = 0; i < 2 * centers.rows; i++)
        centers.values[i] = 3 * (float)random_normal(&layout.random);
    TRY(run_epochs(run, &layout, &centers, CLUSTER_EPOCHS, 0.1F, move_cluster));

    for (size_t row = 0; row < graph->rows; row++)
        for (size_t axis = 0; axis < 2; axis++)
            matrix_row(points, row)[axis] = matrix_row(&centers, group_of(&layout, row))[axis] +
                                            0.2F * (float)random_normal(&layout.random);
    return run_epochs(run, &layout, points, ROW_EPOCHS, 0.5F, move_row);
}
