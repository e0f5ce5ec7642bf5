#include "api/cli/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static int peek(const text *t)
{
    return ungetc(getc_unlocked(t->stream), t->stream);
}

static bool ends_line(int c)
{
    return c == '\n' || c == '\r' || c == EOF;
}

/* Takes one character, or a CRLF. The file's last line end opens no new line. */
static void advance(text *t)
{
    const int c = getc_unlocked(t->stream);
    if (c == '\r' && peek(t) == '\n')
        (void)getc_unlocked(t->stream);
    if (ends_line(c) && peek(t) != EOF)
        t->line++;
}

bool text_line_has_word(text *t)
{
    bool in_comment = false;
    for (int c = peek(t); !ends_line(c); c = peek(t)) {
        in_comment |= c == '%';
        if (!in_comment && !isspace(c))
            return true;
        advance(t);
    }
    return false;
}

size_t text_skip_prefix(text *t, const char *prefix)
{
    while (isspace(peek(t)))
        advance(t);
    size_t length = 0;
    for (; prefix[length] && tolower(peek(t)) == tolower((unsigned char)prefix[length]); length++)
        advance(t);
    return length;
}

bool text_find_word(text *t)
{
    while (!text_line_has_word(t)) {
        if (peek(t) == EOF)
            return false;
        advance(t);
    }
    return true;
}

bool text_read_word(text *t, const char *what)
{
    if (!text_line_has_word(t))
        return peek(t) == EOF ? TEXT_REFUSE(t, "the file ends before %s; it is truncated", what)
                              : TEXT_REFUSE(t, "%s is missing", what);
    size_t length = 0;
    int c = getc_unlocked(t->stream);
    for (; c != EOF && c != '%' && !isspace(c); c = getc_unlocked(t->stream)) {
        if (!isgraph(c))
            return TEXT_REFUSE(t, "the byte 0x%02X is not ASCII text", (unsigned)c);
        if (length == TEXT_WORD_LIMIT)
            return TEXT_REFUSE(t, "%s is longer than %d characters", what, TEXT_WORD_LIMIT);
        t->word[length++] = (char)c;
    }
    ungetc(c, t->stream);
    t->word[length] = '\0';
    return true;
}

static const char *after_sign(const char *c)
{
    return c + (*c == '+' || *c == '-');
}

static const char *after_digits(const char *c)
{
    return c + strspn(c, "0123456789");
}

/* Checks the form itself, since strtod also takes hexadecimal, and rewrites Fortran's exponents for it. */
static bool parse_decimal(const char *word, double *number)
{
    const char *digits = after_sign(word), *end = after_digits(digits);
    const bool point = *end == '.';
    if (point)
        end = after_digits(end + 1);
    if (end - digits == point)
        return false;
    if (*end == '\0') {
        *number = strtod(word, NULL);
        return true;
    }

    /* Fortran drops the letter to make room for a third digit. It always writes the point, so 1-2 is not
     * one of its numbers. */
    const bool letter = strchr("eEdDqQ", *end);
    const char *exponent = end + letter, *exponent_digits = after_sign(exponent);
    if (!(letter || point) || *exponent_digits == '\0' || *after_digits(exponent_digits) != '\0')
        return false;
    char plain[TEXT_WORD_LIMIT + 2];
    const size_t mantissa = (size_t)(end - word);
    memcpy(plain, word, mantissa);
    plain[mantissa] = 'e';
    memcpy(plain + mantissa + 1, exponent, strlen(exponent) + 1);
    *number = strtod(plain, NULL);
    return true;
}

bool text_read_number(text *t, const char *what, double *number)
{
    if (!text_read_word(t, what))
        return false;
    if (parse_decimal(t->word, number))
        return isfinite(*number) || TEXT_REFUSE(t, "%s, '%.40s', is too large for a double", what, t->word);
    char *end = NULL;
    *number = strtod(t->word, &end);
    if (isalpha((unsigned char)*after_sign(t->word)) && *end == '\0')
        return true;
    return TEXT_REFUSE(t, "%s, '%.40s', is not a number%s", what, t->word,
                       strchr(t->word, ',') ? "; numbers have a decimal point, and spaces between them" : "");
}

/* Programs that print a whole table in one format write 3 as 3.0 or 3.000e+00. */
bool text_read_count(text *t, const char *what, int64_t *count)
{
    double number = 0;
    if (!text_read_number(t, what, &number))
        return false;
    if (!(number >= 0) || number != floor(number))
        return TEXT_REFUSE(t, "%s, '%.40s', is negative or not a whole number", what, t->word);
    if (number >= 0x1p53)
        return TEXT_REFUSE(t, "%s, '%.40s', is more than any memory holds", what, t->word);
    *count = (int64_t)number;
    return true;
}

bool text_end_line(text *t, const char *what)
{
    if (!text_line_has_word(t))
        return true;
    return text_read_word(t, "a word") &&
           TEXT_REFUSE(t, "unexpected '%.40s': this line should hold only %s", t->word, what);
}
