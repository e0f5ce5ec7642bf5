/* Entries go first into a list that grows as they arrive, and the dense matrix is allocated only once the
 * whole file has proved sound. A truncated file therefore costs what it holds, not what it declares. */
#include "api/cli/matrix_market.h"

#include "api/cli/text.h"
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* In the order of the enumerations. */
static const char *const objects[] = {"matrix", NULL};
static const char *const formats[] = {"array", "coordinate", NULL};
static const char *const fields[] = {"real",   "integer", "complex", "pattern", "unsigned-integer",
                                     "double", NULL};
static const char *const symmetries[] = {"general", "symmetric", "skew-symmetric", "hermitian", NULL};

static int64_t parts(const market_header *h)
{
    return h->field == MARKET_COMPLEX ? 2 : 1;
}

/* An entry of the list is its value's parts and, from a coordinate file, its row and column from 0. */
static int64_t doubles_per_entry(const market_header *h)
{
    return parts(h) + (h->coordinate ? 2 : 0);
}

static bool list_is_matrix(const market_header *h)
{
    return !h->coordinate && h->symmetry == MARKET_GENERAL && h->entries > 0;
}

static bool read_choice(text *t, const char *what, const char *const *choices, int *choice)
{
    if (!text_read_word(t, what))
        return false;
    for (*choice = 0; choices[*choice]; ++*choice)
        if (strcasecmp(t->word, choices[*choice]) == 0)
            return true;
    failure_set(t->why, "%s, '%.40s', is not one of: %s", what, t->word, choices[0]);
    for (int i = 1; choices[i]; i++)
        failure_set(t->why, "%s, %s", t->why->text, choices[i]);
    return TEXT_REFUSE(t, "%s", t->why->text);
}

static bool read_banner(text *t, market_header *h)
{
    /* A byte order mark comes from editors, and a single % from printf("%%MatrixMarket"). */
    static const char name[] = "MatrixMarket";
    (void)text_skip_prefix(t, BYTE_ORDER_MARK);
    if (text_skip_prefix(t, "%%") == 0 || text_skip_prefix(t, name) != strlen(name))
        return TEXT_REFUSE(t, "the banner must begin with %%%%MatrixMarket");
    int object = 0, format = 0, field = 0, symmetry = 0;
    if (!read_choice(t, "the object", objects, &object) || !read_choice(t, "the format", formats, &format) ||
        !read_choice(t, "the field", fields, &field) ||
        !read_choice(t, "the symmetry", symmetries, &symmetry) ||
        !text_end_line(t, "the object, format, field and symmetry"))
        return false;
    *h = (market_header){.coordinate = format, .field = field, .symmetry = symmetry};
    /* SciPy writes this where negation wraps round, at a width that the file does not give. */
    if (h->field == MARKET_UNSIGNED && h->symmetry == MARKET_SKEW)
        return TEXT_REFUSE(t, "an unsigned-integer matrix cannot be skew-symmetric; save it as general");
    return h->coordinate || h->field != MARKET_PATTERN ||
           TEXT_REFUSE(t, "a pattern matrix must be in coordinate format");
}

/* An array file lists each column from this row down. */
static int64_t first_listed_row(market_symmetry symmetry, int64_t col)
{
    return symmetry == MARKET_GENERAL ? 0 : col + (symmetry == MARKET_SKEW);
}

bool market_read_header(input *in, failure *why)
{
    text t = {.stream = in->stream, .why = why, .line = 1};
    market_header *h = &in->market;
    if (!read_banner(&t, h))
        return false;
    if (!text_find_word(&t))
        return TEXT_REFUSE(&t, "the file ends before the size line; it is truncated");
    int64_t rows = 0, cols = 0;
    if (!text_read_count(&t, "the number of rows", &rows) ||
        !text_read_count(&t, "the number of columns", &cols) ||
        (h->coordinate && !text_read_count(&t, "the number of entries", &h->entries)) ||
        !text_end_line(&t, h->coordinate ? "the numbers of rows, columns and entries"
                                         : "the numbers of rows and columns of an array"))
        return false;
    if (h->symmetry != MARKET_GENERAL && rows != cols)
        return TEXT_REFUSE(&t, "a %s matrix must be square, not %" PRId64 " x %" PRId64,
                           symmetries[h->symmetry], rows, cols);
    if (!input_declare(in, h->field == MARKET_COMPLEX ? RESLA_C128 : RESLA_F64, rows, cols, 1, why))
        return TEXT_REFUSE(&t, "%s", why->text);

    if (!h->coordinate) {
        const int64_t longest = rows - first_listed_row(h->symmetry, 0);
        h->entries = h->symmetry == MARKET_GENERAL ? rows * cols : longest * (longest + 1) / 2;
    }
    if (!list_is_matrix(h))
        in->staging_bytes = (double)h->entries * (double)doubles_per_entry(h) * sizeof(double);
    h->size_line = t.line;
    return true;
}

static bool read_index(text *t, const char *what, int64_t limit, int64_t *index)
{
    if (!text_read_count(t, what, index))
        return false;
    if (*index < 1 || *index > limit)
        return TEXT_REFUSE(t, "%s, %" PRId64 ", is outside 1 to %" PRId64, what, *index, limit);
    --*index;
    return true;
}

/* Some writers leave the real or complex values in a pattern file. As in SciPy, the entries are still ones.
 */
static bool skip_value(text *t)
{
    double unused = 0;
    for (int part = 0; part < 2 && text_line_has_word(t); part++)
        if (!text_read_number(t, "the value", &unused))
            return false;
    return true;
}

static bool read_value(text *t, market_field field, double value[2])
{
    switch (field) {
    case MARKET_PATTERN:
        value[0] = 1;
        return skip_value(t) && text_end_line(t, "one pattern entry");
    case MARKET_COMPLEX:
        return text_read_number(t, "the real part", &value[0]) &&
               text_read_number(t, "the imaginary part", &value[1]) && text_end_line(t, "one complex entry");
    case MARKET_INTEGER:
    case MARKET_UNSIGNED:
        return text_read_number(t, "the value", &value[0]) &&
               (value[0] == floor(value[0]) ||
                TEXT_REFUSE(t, "'%.40s' is not an integer, as the first line declares", t->word)) &&
               (field != MARKET_UNSIGNED || value[0] >= 0 ||
                TEXT_REFUSE(t, "'%.40s' is not unsigned, as the first line declares", t->word)) &&
               text_end_line(t, "one integer entry");
    default:
        return text_read_number(t, "the value", &value[0]) && text_end_line(t, "one real entry");
    }
}

typedef struct position {
    int64_t row, col;
} position;

static position next_in_array(const input *in, position at)
{
    if (at.row + 1 < in->matrix.rows)
        return (position){at.row + 1, at.col};
    return (position){first_listed_row(in->market.symmetry, at.col + 1), at.col + 1};
}

/* `at` is where an array file's entry belongs. */
static bool read_entry(text *t, input *in, position at, double *entry)
{
    const market_header *h = &in->market;
    if (h->coordinate && !(read_index(t, "the row", in->matrix.rows, &at.row) &&
                           read_index(t, "the column", in->matrix.cols, &at.col)))
        return false;
    double value[2] = {0, 0};
    if (!read_value(t, h->field, value))
        return false;
    if (at.row == at.col && h->symmetry == MARKET_SKEW && (value[0] != 0 || value[1] != 0))
        return TEXT_REFUSE(t, "the diagonal of a skew-symmetric matrix must be zero");
    if (at.row == at.col && h->symmetry == MARKET_HERMITIAN && value[1] != 0)
        return TEXT_REFUSE(t, "the diagonal of a hermitian matrix must be real");
    if (!in->not_finite_line && !(isfinite(value[0]) && isfinite(value[1])))
        in->not_finite_line = t->line;

    memcpy(entry, value, (size_t)parts(h) * sizeof *value);
    if (h->coordinate) {
        entry[parts(h)] = (double)at.row;
        entry[parts(h) + 1] = (double)at.col;
    }
    return true;
}

typedef struct list {
    double *entries;
    int64_t count, capacity;
} list;

static bool make_room(list *l, const market_header *h)
{
    if (l->count < l->capacity)
        return true;
    const int64_t doubled = 2 * l->capacity + 1024, capacity = doubled < h->entries ? doubled : h->entries;
    double *larger = realloc(l->entries, (size_t)(capacity * doubles_per_entry(h)) * sizeof *larger);
    if (!larger)
        return false;
    l->entries = larger;
    l->capacity = capacity;
    return true;
}

static bool read_list(input *in, list *l, failure *why)
{
    const market_header *h = &in->market;
    text t = {.stream = in->stream, .why = why, .line = h->size_line};
    position at = {first_listed_row(h->symmetry, 0), 0};
    for (; l->count < h->entries; l->count++, at = next_in_array(in, at)) {
        if (!text_find_word(&t))
            return TEXT_REFUSE(&t, "the file ends after %" PRId64 " of %" PRId64 " entries; it is truncated",
                               l->count, h->entries);
        if (!make_room(l, h))
            return TEXT_REFUSE(&t, "out of memory");
        if (!read_entry(&t, in, at, l->entries + l->count * doubles_per_entry(h)))
            return false;
    }
    return !text_find_word(&t) ||
           TEXT_REFUSE(&t,
                       "more entries than the %" PRId64 " that line %" PRId64 " declares for this %s matrix",
                       h->entries, h->size_line, symmetries[h->symmetry]);
}

static double *element(const input *in, int64_t row, int64_t col)
{
    return (double *)in->matrix.data + (row + col * in->matrix.rows) * parts(&in->market);
}

/* Repeated coordinates are summed, so finite entries can overflow. */
static bool scatter(const input *in, const list *l, failure *why)
{
    const market_header *h = &in->market;
    position at = {first_listed_row(h->symmetry, 0), 0};
    for (int64_t i = 0; i < l->count; i++, at = next_in_array(in, at)) {
        const double *entry = l->entries + i * doubles_per_entry(h);
        if (h->coordinate)
            at = (position){(int64_t)entry[parts(h)], (int64_t)entry[parts(h) + 1]};
        double *sum = element(in, at.row, at.col);
        for (int64_t p = 0; p < parts(h); p++) {
            sum[p] += entry[p];
            if (!isfinite(sum[p]) && !in->not_finite_line)
                return REFUSE(
                    why, "the sum of the entries at (%" PRId64 ", %" PRId64 ") is too large for a double",
                    at.row + 1, at.col + 1);
        }
    }
    return true;
}

static bool is_zero(const market_header *h, const double *value)
{
    return value[0] == 0 && value[parts(h) - 1] == 0;
}

/* An entry may be listed in either triangle. If it is in both, the writer may have meant their sum or the
 * whole matrix, and a guess could double it. */
static bool mirror(const input *in, failure *why)
{
    const market_header *h = &in->market;
    const double signs[2] = {h->symmetry == MARKET_SKEW ? -1 : 1, h->symmetry == MARKET_SYMMETRIC ? 1 : -1};
    for (int64_t j = 0; j < in->matrix.cols; j++)
        for (int64_t i = j + 1; i < in->matrix.rows; i++) {
            double *lower = element(in, i, j), *upper = element(in, j, i);
            const bool from_lower = is_zero(h, upper);
            if (!from_lower && !is_zero(h, lower))
                return REFUSE(
                    why,
                    "entries (%" PRId64 ", %" PRId64 ") and (%" PRId64 ", %" PRId64 ") are both listed, "
                    "but a %s file holds one of each pair; if it holds the whole matrix, declare it general",
                    i + 1, j + 1, j + 1, i + 1, symmetries[h->symmetry]);
            for (int64_t p = 0; p < parts(h); p++)
                (from_lower ? upper : lower)[p] = signs[p] * (from_lower ? lower : upper)[p];
        }
    return true;
}

bool market_read_entries(input *in, failure *why)
{
    list l = {0};
    bool sound = read_list(in, &l, why);
    if (list_is_matrix(&in->market)) {
        in->matrix.data = l.entries;
        return sound;
    }
    sound = sound && packed_allocate(&in->matrix, why) && scatter(in, &l, why);
    free(l.entries);
    return sound && (in->market.symmetry == MARKET_GENERAL || mirror(in, why));
}
