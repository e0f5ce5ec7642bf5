#ifndef RESLA_PERF_PEERS_PEERS_HOST_H
#define RESLA_PERF_PEERS_PEERS_HOST_H

#include "perf/peers/peer.h"

extern const peer_driver host_peers[];

#endif
