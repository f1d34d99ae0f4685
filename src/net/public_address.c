/* After IANA's registries of special-purpose addresses. */
#include "kindred/net/destination.h"

#include <netinet/in.h>

typedef struct {
    unsigned bits;
    uint8_t bytes[16];
} Prefix;

static const Prefix special_ipv4[] = {
    {8, {0}},                 /* this network */
    {8, {10}},                /* private */
    {10, {100, 64}},          /* shared by a carrier's customers */
    {8, {127}},               /* loopback */
    {32, {168, 63, 129, 16}}, /* Azure's host, from within each of its machines */
    {16, {169, 254}},         /* link-local */
    {12, {172, 16}},          /* private */
    {24, {192, 0, 0}},        /* protocol assignments */
    {24, {192, 0, 2}},        /* documentation */
    {24, {192, 88, 99}},      /* 6to4 relays */
    {16, {192, 168}},         /* private */
    {15, {198, 18}},          /* benchmarking */
    {24, {198, 51, 100}},     /* documentation */
    {24, {203, 0, 113}},      /* documentation */
    {3, {224}},               /* multicast, reserved and broadcast */
    {0},
};

static const Prefix global_ipv6[] = {{3, {0x20}}, {0}};

static const Prefix special_ipv6[] = {
    {23, {0x20, 0x01}},             /* protocol assignments, Teredo among them */
    {32, {0x20, 0x01, 0x0d, 0xb8}}, /* documentation */
    {16, {0x20, 0x02}},             /* 6to4 */
    {20, {0x3f, 0xff}},             /* documentation */
    {0},
};

/* These lead to the IPv4 address in their last four bytes. */
static const Prefix ipv4_within_ipv6[] = {
    {96, {[10] = 0xff, 0xff}},      /* mapped */
    {96, {0x00, 0x64, 0xff, 0x9b}}, /* NAT64 */
    {0},
};

static bool is_among(const Prefix *prefixes, const uint8_t *address) {
    for (const Prefix *prefix = prefixes; prefix->bits; prefix++) {
        unsigned whole = prefix->bits / 8, rest = prefix->bits % 8;
        if (memcmp(address, prefix->bytes, whole) == 0 &&
            (!rest || (address[whole] ^ prefix->bytes[whole]) >> (8 - rest) == 0))
            return true;
    }
    return false;
}

bool address_is_public(const struct sockaddr *address) {
    if (address->sa_family == AF_INET)
        return !is_among(special_ipv4, (const uint8_t *)&((const struct sockaddr_in *)address)->sin_addr);
    if (address->sa_family != AF_INET6)
        return false;
    const uint8_t *bytes = ((const struct sockaddr_in6 *)address)->sin6_addr.s6_addr;
    if (is_among(ipv4_within_ipv6, bytes))
        return !is_among(special_ipv4, bytes + 12);
    return is_among(global_ipv6, bytes) && !is_among(special_ipv6, bytes);
}
