/* Reading option structs that may come from an older or newer header. */
#ifndef RESLA_API_OPTIONS_H
#define RESLA_API_OPTIONS_H

#include "runtime/error.h"

#include <resla/svd.h>

/* Each gives the checked options, with defaults where `given` is NULL or too old to say. */
resla_status options_read_context(resla_options *options, const resla_options *given, message *error);
resla_status options_read_svd(svd_options *options, const svd_options *given, message *error);

/* Fills a caller's struct of `size` bytes from ours, with zeros for what is newer than this library. */
void write_sized(void *to, size_t size, const void *ours, size_t our_size);

#endif
