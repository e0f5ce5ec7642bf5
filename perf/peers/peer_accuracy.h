#ifndef RESLA_PERF_PEERS_PEER_ACCURACY_H
#define RESLA_PERF_PEERS_PEER_ACCURACY_H

#include "perf/peers/peer.h"

/* Judges what a driver left in `p`, against `input` on the host. Of a full factor, only the leading k vectors
 * are judged. */
resla_status peer_accuracy(resla_context *ctx, const peer_driver *driver, const peer *p, const perf_case *c,
                           const resla_matrix *input, accuracy *found);

#endif
