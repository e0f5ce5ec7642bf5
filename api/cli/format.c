#include "api/cli/format.h"

#include "api/cli/npy.h"
#include <string.h>
#include <strings.h>

enum { HEAD_BYTES = 512 };

#define MAGIC(offset, bytes) offset, sizeof(bytes) - 1, bytes
#define IN_PYTHON(array) "convert it in Python with numpy.save('a.npy', " array ")"
#define THROUGH(command) "pipe it in with: " command " | resla svd -"

static const char image[] = IN_PYTHON("PIL.Image.open(FILE).convert('F')");
static const char wide_text[] = "save it as UTF-8, or " THROUGH("iconv -f UTF-16 -t UTF-8 FILE");
static const char json[] = IN_PYTHON("json.load(open(FILE))");

static const struct {
    size_t offset, length;
    const char *bytes, *name, *remedy;
} foreign[] = {
    {MAGIC(0, "\x89PNG"), "a PNG image", image},
    {MAGIC(0, "\xFF\xD8\xFF"), "a JPEG image", image},
    {MAGIC(0, "GIF8"), "a GIF image", image},
    {MAGIC(0, "II*\0"), "a TIFF image", image},
    {MAGIC(0, "MM\0*"), "a TIFF image", image},
    {MAGIC(0, "PK\3\4"), "a zip archive, as .xlsx, .ods, .npz and .pt files are",
     "save a spreadsheet as CSV, take an array out of an .npz with unzip, or save a tensor with numpy.save"},
    {MAGIC(0, "\xD0\xCF\x11\xE0"), "an .xls workbook", "save the sheet as CSV"},
    {MAGIC(0, "MATLAB 5.0 MAT"), "a MATLAB file", IN_PYTHON("scipy.io.loadmat(FILE)[NAME]")},
    {MAGIC(0, "MATLAB 7.3 MAT"), "a MATLAB file", IN_PYTHON("h5py.File(FILE)[NAME][()].T")},
    {MAGIC(0, "\x89HDF"), "an HDF5 file", IN_PYTHON("h5py.File(FILE)[NAME]")},
    {MAGIC(0, "PAR1\x15"), "a Parquet file", IN_PYTHON("pandas.read_parquet(FILE)")},
    {MAGIC(0, "ARROW1\0"), "a Feather file", IN_PYTHON("pandas.read_feather(FILE)")},
    {MAGIC(0, "# Created by Octave"), "in Octave's own format", "save the matrix with csvwrite"},
    {MAGIC(0, "[["), "JSON or a printed array", json},
    {MAGIC(0, "[\n"), "JSON", json},
    {MAGIC(0, "[{"), "JSON", IN_PYTHON("pandas.read_json(FILE)")},
    {MAGIC(0, "{"), "JSON", IN_PYTHON("pandas.read_json(FILE)")},
    {MAGIC(0, "\xFF\xFE"), "UTF-16 text", wide_text},
    {MAGIC(0, "\xFE\xFF"), "UTF-16 text", wide_text},
    {MAGIC(0, "\x1F\x8B"), "gzipped twice", THROUGH("gunzip -c FILE")},
    {MAGIC(4, "1AY&SY"), "packed by bzip2", THROUGH("bzip2 -dc FILE")},
    {MAGIC(0, "\3757zXZ"), "packed by xz", THROUGH("xz -dc FILE")},
    {MAGIC(0, "\x28\xB5\x2F\xFD"), "packed by zstd", THROUGH("zstd -dc FILE")},
    {MAGIC(256, "\0ustar"), "a tar archive", "take the matrix out with tar -xf FILE"},
};

/* As the Matrix Market reader takes it, which is after a byte order mark, or with a single %. */
static bool has_banner(const char *head)
{
    static const char name[] = "MatrixMarket";
    head += strspn(head, BYTE_ORDER_MARK " \t\r\n");
    return *head == '%' && strncasecmp(head + strspn(head, "% \t"), name, strlen(name)) == 0;
}

bool format_detect(FILE *stream, file_format *format, failure *why)
{
    char head[HEAD_BYTES + 1] = "";
    const size_t size = fread(head, 1, HEAD_BYTES, stream);
    if (size == 0)
        return REFUSE(why, "the file is empty");
    /* glibc takes back any number of bytes, from a pipe too. */
    for (size_t i = size; i-- > 0;)
        if (ungetc((unsigned char)head[i], stream) == EOF)
            return REFUSE(why, "out of memory");

    const size_t magic = strlen(NPY_MAGIC);
    const bool is_npy = memcmp(head, NPY_MAGIC, size < magic ? size : magic) == 0;
    if (is_npy || has_banner(head)) {
        *format = is_npy ? FORMAT_NPY : FORMAT_MARKET;
        return true;
    }
    for (size_t i = 0; i < sizeof foreign / sizeof *foreign; i++)
        if (memcmp(head + foreign[i].offset, foreign[i].bytes, foreign[i].length) == 0)
            return REFUSE(why, "the file is %s; %s", foreign[i].name, foreign[i].remedy);
    *format = strlen(head) == size ? FORMAT_TABLE : FORMAT_UNKNOWN;
    return *format == FORMAT_TABLE ||
           REFUSE(why,
                  "the file is neither .npy nor UTF-8 text; save it as CSV or, if it holds raw numbers, %s",
                  IN_PYTHON("numpy.fromfile(FILE, TYPE).reshape(ROWS, -1)"));
}
