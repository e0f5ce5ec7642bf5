/* Adds the vendor's drivers to a row's peers. `home` is as in peer_time. */
#ifndef RESLA_PERF_PEERS_DRIVERS_H
#define RESLA_PERF_PEERS_DRIVERS_H

#include "perf/bench/row.h"

/* Those that the case or --peer chooses, each on as many matrices as --peer-seconds allows. */
void drivers_time(row *r, const bench *b, const solution *home);

/* One driver on the first `batch` matrices, scaled to the case's. */
resla_status drivers_time_sample(row *r, const bench *b, const peer_driver *driver, const solution *home,
                                 int64_t batch);

#endif
