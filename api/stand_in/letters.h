/* The letters by which LAPACK and cuSOLVER name jobs and triangles. */
#ifndef RESLA_API_STAND_IN_LETTERS_H
#define RESLA_API_STAND_IN_LETTERS_H

#include <stdbool.h>
#include <string.h>

static inline bool is_one_of(char letter, const char *letters)
{
    return letter && strchr(letters, letter);
}

#endif
