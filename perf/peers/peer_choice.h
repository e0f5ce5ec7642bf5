/* Which drivers a case is timed against. A table ends with a driver that has no name. */
#ifndef RESLA_PERF_PEERS_PEER_CHOICE_H
#define RESLA_PERF_PEERS_PEER_CHOICE_H

#include "perf/peers/peer.h"

/* Bit i stands for a table's driver i. */
typedef unsigned peer_set;

/* No list of names makes the set ALL_PEERS. */
enum { MAX_PEERS = 10, ALL_PEERS = 1 << MAX_PEERS };

/* From "all" or a comma-separated list of names. Empty if one is unknown. */
peer_set peers_named(const peer_driver *table, const char *list);

/* Those of `named` that compute the case's factorisation. ALL_PEERS stays as it is. */
peer_set peers_of_kind(const peer_driver *table, peer_set named, const perf_case *c);

/* Those of them that take the case; if none of its kind is named, the preferred one, if any. */
peer_set peers_for(const peer_driver *table, peer_set named, const perf_case *c);

static inline bool peers_have(peer_set set, const peer_driver *table, const peer_driver *driver)
{
    return set >> (driver - table) & 1;
}

#endif
