/* Products in 8 bits, against plain sums. */
#include "support/unit.h"

#include "encoder/quantized.h"
#include "kindred/base/memory.h"

enum { ROWS = 7, OUTPUTS = 19, COLUMNS = 131 };

static Weights weights = {OUTPUTS, COLUMNS, (int8_t[OUTPUTS * COLUMNS]){0}, (float[OUTPUTS]){0},
                          (float[OUTPUTS]){0}};
static Activations inputs = {(uint8_t[ROWS * COLUMNS]){0}, (ActivationRange[ROWS]){{0}}};
static float given_weights[OUTPUTS][COLUMNS], given_inputs[ROWS][COLUMNS];

/* The first row of each is all zeros, and the second all alike. */
static float sample(size_t row, size_t column) {
    return row < 2 ? (float)row : sinf((float)(row * column * column)) + 0.1F * (float)row;
}

static int quantize(UNUSED void **state) {
    for (size_t row = 0; row < OUTPUTS; row++) {
        for (size_t column = 0; column < COLUMNS; column++)
            given_weights[row][column] = sample(row, column + 1);
        weights_set_row(&weights, row, given_weights[row]);
    }
    for (size_t row = 0; row < ROWS; row++) {
        for (size_t column = 0; column < COLUMNS; column++)
            given_inputs[row][column] = sample(row, column + 5);
        activations_set_row(&inputs, row, given_inputs[row], COLUMNS);
    }
    return 0;
}

TEST(neighbouring_products_fit_16_bits) {
    for (size_t i = 0; i < (size_t)OUTPUTS * COLUMNS; i++)
        if (i % COLUMNS)
            assert_true(UINT8_MAX * abs(weights.values[i] + weights.values[i - 1]) <= INT16_MAX);
}

TEST(weights_come_back_within_half_a_step) {
    float row[COLUMNS];
    for (size_t output = 0; output < OUTPUTS; output++) {
        weights_get_row(&weights, output, row);
        for (size_t column = 0; column < COLUMNS; column++)
            assert_near(row[column], given_weights[output][column], 0.501 * weights.scales[output]);
    }
}

TEST(products_are_near_those_of_the_floats) {
    int32_t products[ROWS * OUTPUTS];
    float outputs[OUTPUTS], *bias = given_weights[3];
    assert_ok(quantized_multiply(&inputs, ROWS, &weights, products));
    for (size_t row = 0; row < ROWS; row++) {
        quantized_restore_row(&inputs, row, &weights, products, bias, outputs);
        for (size_t output = 0; output < OUTPUTS; output++) {
            double sum = bias[output], sizes = 0;
            for (size_t column = 0; column < COLUMNS; column++) {
                sum += given_inputs[row][column] * given_weights[output][column];
                sizes += fabsf(given_inputs[row][column] * given_weights[output][column]);
            }
            assert_near(outputs[output], sum, 1e-6 + 0.01 * sizes);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neighbouring_products_fit_16_bits),
        cmocka_unit_test(weights_come_back_within_half_a_step),
        cmocka_unit_test(products_are_near_those_of_the_floats),
    };
    return cmocka_run_group_tests(tests, quantize, NULL);
}
