/* Addresses are judged as values: nothing here opens a socket. */
#include "kindred/net/destination.h"
#include "kindred/service/public_url.h"
#include "support/unit.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <unistd.h>

static bool ipv6_is_public(const char *prefix, const char *text) {
    char whole[80];
    struct sockaddr_in6 address = {AF_INET6};
    snprintf(whole, sizeof whole, "%s%s", prefix, text);
    assert_int_equal(inet_pton(AF_INET6, whole, &address.sin6_addr), 1);
    return address_is_public((struct sockaddr *)&address);
}

static void assert_in_every_form(uint32_t number, bool is_public) {
    struct sockaddr_in address = {AF_INET, .sin_addr = {htonl(number)}};
    const char *text = inet_ntoa(address.sin_addr);
    if (address_is_public((struct sockaddr *)&address) != is_public ||
        ipv6_is_public("::ffff:", text) != is_public || ipv6_is_public("64:ff9b::", text) != is_public ||
        ipv6_is_public("::", text) || ipv6_is_public("::ffff:0:", text) ||
        ipv6_is_public("64:ff9b:1::", text))
        fail_msg("%s is misjudged", text);
}

TEST(special_ipv4_ranges_end_where_they_should) {
    static const char *const ranges[][2] = {
        {"0.0.0.0", "0.255.255.255"},       {"10.0.0.0", "10.255.255.255"},
        {"100.64.0.0", "100.127.255.255"},  {"127.0.0.0", "127.255.255.255"},
        {"169.254.0.0", "169.254.255.255"}, {"172.16.0.0", "172.31.255.255"},
        {"192.0.0.0", "192.0.0.255"},       {"192.0.2.0", "192.0.2.255"},
        {"192.88.99.0", "192.88.99.255"},   {"192.168.0.0", "192.168.255.255"},
        {"198.18.0.0", "198.19.255.255"},   {"198.51.100.0", "198.51.100.255"},
        {"203.0.113.0", "203.0.113.255"},   {"224.0.0.0", "255.255.255.255"},
        {"168.63.129.16", "168.63.129.16"},
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        uint32_t first = ntohl(inet_addr(ranges[i][0])), last = ntohl(inet_addr(ranges[i][1]));
        assert_in_every_form(first - 1, first > 0);
        assert_in_every_form(first, false);
        assert_in_every_form(first + (last - first) / 2, false);
        assert_in_every_form(last, false);
        assert_in_every_form(last + 1, last < UINT32_MAX);
    }
}

TEST(only_global_unicast_ipv6_is_public) {
    for (const char *const *text = CHOICES("::", "::1", "100::1", "1fff::1", "2001::1", "2001:1ff::1",
                                           "2001:db8::1", "2002:7f00:1::", "3fff:fff::1", "4000::1",
                                           "fc00::1", "fdff::1", "fe80::1", "fec0::1", "ff02::1");
         *text; text++)
        assert_false(ipv6_is_public("", *text));
    for (const char *const *text = CHOICES("2001:200::1", "2001:db9::1", "2003::1", "2a00::1"); *text; text++)
        assert_true(ipv6_is_public("", *text));
    assert_false(address_is_public(&(struct sockaddr){AF_UNIX}));
}

static Destination parsed(Arena *arena, const char *url) {
    Destination destination;
    assert_ok(destination_parse(arena, url, &destination));
    return destination;
}

static bool is_listed(const char *url, const char *host) {
    SCOPED(arena_free) Arena arena = {0};
    Destination destination = parsed(&arena, url);
    return destination_is_listed(&destination, &(TextList){.items = &host, .count = 1});
}

TEST(a_list_names_whole_hosts_and_perhaps_ports) {
    assert_true(is_listed("https://Alerts.example/x", "alerts.example"));
    assert_true(is_listed("https://alerts.example/x", "alerts.example:443"));
    assert_true(is_listed("http://[::1]:9/", "::1") && is_listed("http://[::1]:9/", "[::1]"));
    assert_true(is_listed("http://[::1]:9/", "[::1]:9"));
    assert_false(is_listed("http://alerts.example:81/", "alerts.example:8"));
    assert_false(is_listed("http://alerts.example.other.example/", "alerts.example"));
    assert_false(is_listed("http://alerts.example/", "alerts.example.other.example"));
    assert_false(is_listed("http://alerts.example@other.example/", "alerts.example"));
    assert_false(is_listed("http://other.example#@alerts.example/", "alerts.example"));
}

TEST(an_address_is_known_however_it_is_spelt) {
    SCOPED(arena_free) Arena arena = {0};
    for (const char *const *url = CHOICES("http://127.1/", "http://2130706433/", "http://0x7f.0.0.1/",
                                          "http://0177.0.0.1/", "http://[::ffff:7f00:1]/", "http://[::1]:8/");
         *url; url++)
        assert_true(destination_is_private_address((Destination[]){parsed(&arena, *url)}));
    assert_false(destination_is_private_address((Destination[]){parsed(&arena, "https://alerts.example/")}));
    assert_string_equal(parsed(&arena, "HTTPS://u:p@alerts.example/a?b#c").shown,
                        "https://alerts.example/...");
}

static const char *public_url(Arena *arena, char *listen) {
    Settings settings;
    assert_int_equal(settings_load(arena, (char *[]){"--listen", listen, NULL}, &settings), STATUS_OK);
    assert_int_equal(public_url_complete(arena, &settings, 81), STATUS_OK);
    return settings.public_url;
}

TEST(links_name_the_machine_when_it_listens_on_every_address) {
    SCOPED(arena_free) Arena arena = {0};
    char machine[256], expected[300];
    assert_int_equal(gethostname(machine, sizeof machine), 0);
    snprintf(expected, sizeof expected, "http://%s:81", machine);
    assert_string_equal(public_url(&arena, "0.0.0.0:81"), expected);
    assert_string_equal(public_url(&arena, "[::]:81"), expected);
    assert_string_equal(public_url(&arena, "[::1]:81"), "http://[::1]:81");
    assert_string_equal(public_url(&arena, "localhost:0"), "http://localhost:81");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(special_ipv4_ranges_end_where_they_should),
        cmocka_unit_test(only_global_unicast_ipv6_is_public),
        cmocka_unit_test(a_list_names_whole_hosts_and_perhaps_ports),
        cmocka_unit_test(an_address_is_known_however_it_is_spelt),
        cmocka_unit_test(links_name_the_machine_when_it_listens_on_every_address),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
