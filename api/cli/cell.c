#include "api/cli/cell.h"

#include "api/cli/text.h"
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MINUS_SIGN "\xE2\x88\x92"

/* Copies a number without what strtod would not take. */
typedef struct scanner {
    const char *from;
    char *to;
} scanner;

static bool skip(scanner *s, const char *token)
{
    if (*s->from != *token || strncmp(s->from, token, strlen(token)) != 0)
        return false;
    s->from += strlen(token);
    return true;
}

static bool copy_sign(scanner *s)
{
    if (!skip(s, "-") && !skip(s, MINUS_SIGN))
        return skip(s, "+");
    *s->to++ = '-';
    return true;
}

static int copy_digits(scanner *s)
{
    const char *start = s->from;
    while (*s->from >= '0' && *s->from <= '9')
        *s->to++ = *s->from++;
    return (int)(s->from - start);
}

/* After up to three digits: further groups of three, with the same mark before each. */
static bool copy_groups(scanner *s, char decimal)
{
    const char *const marks[] = {
        decimal == '.' ? "," : ".", " ", "'", "\xC2\xA0", "\xE2\x80\xAF", "\xE2\x80\x99"};
    for (size_t i = 0; i < sizeof marks / sizeof *marks; i++) {
        const char *start = s->from;
        while (skip(s, marks[i]))
            if (copy_digits(s) != 3)
                return false;
        if (s->from != start)
            break;
    }
    return true;
}

static bool scan_real(scanner s, char decimal, const char **end, double *value)
{
    char *plain = s.to;
    copy_sign(&s);
    const bool leading_zero = *s.from == '0';
    int digits = copy_digits(&s);
    if (digits >= 1 && digits <= 3 && !leading_zero && *s.from != decimal && !copy_groups(&s, decimal))
        return false;
    if (*s.from == decimal) {
        s.from++;
        *s.to++ = '.';
        digits += copy_digits(&s);
    }
    if (*s.from && strchr("eEdD", *s.from)) {
        s.from++;
        *s.to++ = 'e';
        copy_sign(&s);
        if (copy_digits(&s) == 0)
            return false;
    }
    *s.to = '\0';
    *end = s.from;
    if (value)
        *value = strtod(plain, NULL);
    return digits > 0;
}

bool cell_number(const char *cell, char decimal, double value[2])
{
    char plain[TEXT_WORD_LIMIT + 1];
    const bool bracketed = *cell == '(';
    const char *end = NULL;
    if (strlen(cell) > TEXT_WORD_LIMIT ||
        !scan_real((scanner){cell + bracketed, plain}, decimal, &end, value))
        return false;
    if (value)
        value[1] = 0;
    if (*end == '\0')
        return !bracketed;
    if (*end == '+' || *end == '-') {
        /* Older versions of numpy.savetxt write 1+-2j. */
        if (!scan_real((scanner){end + (*end == '+'), plain}, decimal, &end, value ? value + 1 : NULL))
            return false;
    } else if (value) {
        value[1] = value[0];
        value[0] = 0;
    }
    return (*end == 'j' || *end == 'i') && strcmp(end + 1, bracketed ? ")" : "") == 0;
}

bool cell_is_complex(const char *cell)
{
    return strpbrk(cell, "ij");
}

bool cell_is_whole(const char *cell)
{
    return *cell && cell[strspn(cell, "0123456789")] == '\0';
}

bool cell_is_among(const char *cell, const char *const *words)
{
    while (*words && strcasecmp(cell, *words) != 0)
        words++;
    return *words;
}

/* 2024-03-01, 1.3.2024, 01-Mar-24, 12:30, 2024-03 or 2024Q1, and whatever follows. */
static bool is_date_or_time(const char *cell)
{
    const size_t digits = strspn(cell, "0123456789");
    const char mark = cell[digits];
    if (digits == 0 || digits > 4 || mark == '\0')
        return false;
    return mark == ':' || (digits == 4 && strchr("-Q", mark)) ||
           (strchr("-/.", mark) && strchr(cell + digits + 1, mark) && !strpbrk(cell, ",;$%") &&
            (mark != '.' || strcspn(cell + digits + 1, ".") <= 2));
}

static bool has_letter(const char *cell)
{
    while (*cell && !isalpha((unsigned char)*cell))
        cell++;
    return *cell;
}

cell_kind cell_classify(const char *cell)
{
    static const char *const missing[] = {"NA",    "N/A",    "<NA>",   "NaN",     "-NaN",    "null", "None",
                                          "-",     "--",     "?",      ".",       "...",     "#N/A", "#NUM!",
                                          "#REF!", "#NAME?", "#NULL!", "#DIV/0!", "#VALUE!", NULL};
    static const char *const suspects[] = {"true", "false",    "inf",       "+inf",
                                           "-inf", "infinity", "-infinity", NULL};
    if (*cell == '\0')
        return CELL_EMPTY;
    if (cell_number(cell, '.', NULL) || cell_number(cell, ',', NULL))
        return CELL_NUMBER;
    if (cell_is_among(cell, missing))
        return CELL_MISSING;
    if (is_date_or_time(cell))
        return CELL_TEXT;
    const bool starts_as_number = isdigit((unsigned char)cell[strspn(cell, "+-.([<>~='$ " MINUS_SIGN)]);
    return starts_as_number || (strpbrk(cell, "0123456789") && (!has_letter(cell) || strchr(cell, '$'))) ||
                   cell_is_among(cell, suspects)
               ? CELL_SUSPECT
               : CELL_TEXT;
}
