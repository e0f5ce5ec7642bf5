/* Reading option structs that may come from an older or newer header. */
#ifndef RESLA_API_OPTIONS_H
#define RESLA_API_OPTIONS_H

#include "runtime/base/error.h"
#include "solver/common/truncation.h"

#include <resla/conv.h>
#include <resla/eigh.h>
#include <resla/fft.h>
#include <resla/linalg.h>
#include <resla/qr.h>

/* Each gives the checked options, with defaults where `given` is NULL or too old to say. */
resla_status options_read_context(resla_options *options, const resla_options *given, message *error);
resla_status options_read_fft(fft_options *options, const fft_options *given, message *error);
resla_status options_read_conv(conv_options *options, const conv_options *given, message *error);
resla_status options_read_svd(svd_options *options, const svd_options *given, message *error);
resla_status options_read_thresholds(svd_thresholds *thresholds, const svd_thresholds *given, message *error);
resla_status options_read_eigh(eigh_options *options, const eigh_options *given, message *error);
resla_status options_read_qr(qr_options *options, const qr_options *given, message *error);

/* As options_read_svd, which refuses a ridge. */
resla_status options_read_fit(svd_options *options, const svd_options *given, message *error);

truncation options_truncation(const svd_options *options);

/* Fills a caller's struct of `size` bytes from ours, with zeros for what is newer than this library. */
void write_sized(void *to, size_t size, const void *ours, size_t our_size);

#endif
