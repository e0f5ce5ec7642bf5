/* The cards that phases are planned for. */
#ifndef RESLA_TESTS_PLANNERS_CARDS_H
#define RESLA_TESTS_PLANNERS_CARDS_H

#include "runtime/device/caps.h"

enum { WARP = 32 };

enum { H100, K40, T4, GEFORCE, SMALL, GREEN, CARDS };

static const device_caps cards[CARDS] = {
    [H100] = {132, 16, 227 << 10, .cooperative = true},
    [K40] = {15, 1, 48 << 10, .cooperative = false},
    [T4] = {40, 1, 64 << 10, .cooperative = true},
    [GEFORCE] = {128, 1, 99 << 10, .cooperative = true},
    [SMALL] = {4, 16, 227 << 10, .cooperative = true},
    [GREEN] = {16, 8, 227 << 10, .cooperative = true}, /* a green context's part of an H100 */
};

#endif
