#include "perf/peers/peer_choice.h"

#include "tests/support/matrix.h"
#include <string.h>
#include <strings.h>

static peer_set one_named(const peer_driver *table, const char *name, size_t length)
{
    for (unsigned i = 0; table[i].name; i++)
        if (strlen(table[i].name) == length && strncasecmp(table[i].name, name, length) == 0)
            return 1U << i;
    return 0;
}

peer_set peers_named(const peer_driver *table, const char *list)
{
    if (strcasecmp(list, "all") == 0)
        return ALL_PEERS;
    peer_set set = 0;
    do {
        const size_t length = strcspn(list, ",");
        const peer_set one = one_named(table, list, length);
        if (!one)
            return 0;
        set |= one;
        list += length;
    } while (*list++);
    return set;
}

static bool accepts(const peer_driver *driver, const perf_case *c)
{
    return (c->topk || !driver->randomized) && !(driver->only_thin && case_u_cols(c) > case_k(c)) &&
           (driver->most_order == 0 || larger(c->rows, c->cols) <= driver->most_order);
}

peer_set peers_of_kind(const peer_driver *table, peer_set named, const perf_case *c)
{
    for (unsigned i = 0; table[i].name; i++)
        if (table[i].kind != c->kind)
            named &= ~(1U << i);
    return named;
}

peer_set peers_for(const peer_driver *table, peer_set named, const perf_case *c)
{
    named = peers_of_kind(table, named, c);
    peer_set set = 0;
    for (unsigned i = 0; table[i].name; i++) {
        const peer_driver *driver = &table[i];
        /* A whole SVD shows the best that topk could do, but may take hours, so it runs only by name. */
        const bool alike = driver->kind == c->kind && driver->randomized == c->topk;
        if (!named && alike && (!driver->preferred || driver->preferred(c)))
            return 1U << i;
        if ((named == ALL_PEERS ? alike : peers_have(named, table, driver)) && accepts(driver, c))
            set |= 1U << i;
    }
    return set;
}
