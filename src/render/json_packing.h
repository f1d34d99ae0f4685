/* cJSON's strings end at a NUL, so inside them one is spelt as these bytes, which no UTF-8 text holds. */
#pragma once

#define PACKED_NUL "\xC0\x80"
