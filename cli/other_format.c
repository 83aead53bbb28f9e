/* Formats are known by their first bytes. Many binary formats open with a long header of text, so a
 * file is called text only if much more of it is. */
#include "other_format.h"

#include "report.h"

#include <ctype.h>
#include <string.h>

enum {
    START_BYTES = 32,    /* more than the longest signature */
    TEXT_BYTES = 1 << 20 /* the most that are read to tell text from binary */
};

/* In a signature, # stands for any digit and ? for any byte. */
static const struct {
    const char *signature, *name;
} formats[] = {
    {"MATLAB #.# MAT-file", "a MATLAB .mat file"},
    {"\x89HDF\r\n", "an HDF5 file"},
    {"CDF\1", "a NetCDF file"},
    {"CDF\2", "a NetCDF file"},
    {"SIMPLE  =                    T", "a FITS file"},
    {"0       ", "an EDF file"},
    {"\377BIOSEMI", "a BDF file"},
    {"######D ", "a miniSEED file"},
    {"######M ", "a miniSEED file"},
    {"######Q ", "a miniSEED file"},
    {"######R ", "a miniSEED file"},
    {"MS\3", "a miniSEED file"},
    {"RIFF????WAVE", "a WAV file"},
    {"fLaC", "a FLAC file"},
    {"\x89PNG", "a PNG file"},
    {"\x1f\x8b", "a gzip file"},
};

static bool matches(const char *signature, const unsigned char *start, size_t bytes) {
    for (size_t i = 0; signature[i]; i++) {
        const unsigned char wanted = (unsigned char)signature[i];
        if (i >= bytes ||
            !(wanted == '#' ? isdigit(start[i]) : wanted == '?' || wanted == start[i])) {
            return false;
        }
    }
    return true;
}

static bool is_text(FILE *stream, const unsigned char *start, size_t bytes) {
    for (size_t i = 0; i < TEXT_BYTES; i++) {
        const int next = i < bytes ? start[i] : getc(stream);
        if (!isprint(next) && !isspace(next)) {
            return next == EOF;
        }
    }
    return true;
}

/* Text comes first, since a table of numbers may start as an EDF file does. */
static const char *name_of(FILE *stream, const unsigned char *start, size_t bytes) {
    if (is_text(stream, start, bytes)) {
        return "text";
    }
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (matches(formats[i].signature, start, bytes)) {
            return formats[i].name;
        }
    }
    return NULL;
}

bool other_format_refuse(FILE *stream, const char *path, const char *start, size_t bytes) {
    if (bytes == 0) {
        return FAIL("%s is empty", path);
    }
    unsigned char more[START_BYTES];
    memcpy(more, start, bytes);
    bytes += fread(more + bytes, 1, sizeof more - bytes, stream);
    if (matches("PK\3\4", more, bytes) || matches("PK\5\6", more, bytes)) {
        return FAIL("%s is a zip archive, not a .npy file; if it is a .npz file, unzip it and pass "
                    "one of its .npy files",
                    path);
    }
    const char *name = name_of(stream, more, bytes);
    return FAIL("%s is %s%snot a .npy file; write one with numpy.save", path, name ? name : "",
                name ? ", " : "");
}
