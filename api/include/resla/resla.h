/* Resla: resident linear algebra. This is the one header that programs include. */
#ifndef RESLA_RESLA_H
#define RESLA_RESLA_H

#include <resla/context.h>
#include <resla/conv.h>
#include <resla/counts.h>
#include <resla/eigh.h>
#include <resla/fft.h>
#include <resla/hooks.h>
#include <resla/linalg.h>
#include <resla/qr.h>
#include <resla/svd.h>
#include <resla/types.h>

#endif
