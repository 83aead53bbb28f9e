/* Formats are known by their first bytes. Many binary formats open with a long header of text, so a
 * file is called text only if much more of it is. */
#include "other_format.h"

#include "npy_header.h"
#include "report.h"

#include <ctype.h>
#include <string.h>

enum {
    START_BYTES = 32,     /* more than the longest signature */
    TEXT_BYTES = 1 << 20, /* the most that are read to tell text from binary */
    BYTES_PER_STRAY = 32  /* fewer would take more short files of raw numbers for text */
};

/* In a signature, # stands for any digit and ? for any byte. */
static const struct {
    const char *signature, *name;
    bool is_sound;
} formats[] = {
    {"MATLAB #.# MAT-file", "a MATLAB .mat file", false},
    {"\x89HDF\r\n", "an HDF5 file", false},
    {"CDF\1", "a NetCDF file", false},
    {"CDF\2", "a NetCDF file", false},
    {"SIMPLE  =                    T", "a FITS file", false},
    {"0       ", "an EDF file", false},
    {"\377BIOSEMI", "a BDF file", false},
    {"######D ", "a miniSEED file", false},
    {"######M ", "a miniSEED file", false},
    {"######Q ", "a miniSEED file", false},
    {"######R ", "a miniSEED file", false},
    {"MS\3", "a miniSEED file", false},
    {"RIFF????WAVE", "a WAV file", true},
    {"RF64????WAVE", "a WAV file", true},
    {"FORM????AIF", "an AIFF file", true},
    {"RIFX????WAVE", "a WAV file", true},
    {"riff.\x91\xcf\x11", "a Wave64 file", true},
    {"caff", "a CAF file", true},
    {".snd", "an AU file", true},
    {"NIST_1A\n", "a NIST SPHERE file", true},
    {"ID3\2", "a sound file", true},
    {"ID3\3", "a sound file", true},
    {"ID3\4", "a sound file", true},
    {"OggS", "an Ogg file", true},
    {"fLaC", "a FLAC file", true},
    {"\x89PNG", "a PNG file", false},
    {"\x1f\x8b\x08", "a gzip file", false},
    {"PK\3\4", "a zip archive", false},
    {"PK\5\6", "a zip archive", false},
    {NPY_MAGIC, "a .npy file", false},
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

/* Text has no control characters, and is UTF-8, or UTF-16 as Windows writes it. A few bytes may be
 * neither, as when a table's heading has the unit µV in an older encoding. */
static bool is_text(FILE *stream, const unsigned char *start, size_t bytes) {
    const size_t mark = matches("\xff\xfe", start, bytes) ? 2 : 0;
    size_t i = mark, strays = 0;
    int awaited = 0; /* the bytes that a character of UTF-8 still lacks */
    for (int next; i < TEXT_BYTES && (next = i < bytes ? start[i] : getc(stream)) != EOF; i++) {
        if (mark && i % 2) {
            strays += next != 0;
        } else if (iscntrl(next) && !isspace(next)) {
            return false;
        } else if (awaited > 0 && (next & 0xc0) == 0x80) {
            awaited--;
        } else {
            strays += awaited > 0 || (next & 0xc0) == 0x80;
            awaited = (next >= 0xc0) + (next >= 0xe0) + (next >= 0xf0);
        }
    }
    return i > mark && (strays + (awaited > 0)) * BYTES_PER_STRAY <= i;
}

/* Text comes first, since a table of numbers may start as an EDF file does. */
static other_format identify(FILE *stream, const unsigned char *start, size_t bytes) {
    if (is_text(stream, start, bytes)) {
        return (other_format){.name = "text", .is_text = true};
    }
    for (size_t i = 0; i < sizeof formats / sizeof *formats; i++) {
        if (matches(formats[i].signature, start, bytes)) {
            return (other_format){.name = formats[i].name, .is_sound = formats[i].is_sound};
        }
    }
    return (other_format){0};
}

other_format other_format_of(FILE *stream) {
    const off_t position = ftello(stream);
    unsigned char start[START_BYTES];
    const other_format found = identify(stream, start, fread(start, 1, sizeof start, stream));
    fseeko(stream, position, SEEK_SET);
    return found;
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
    const char *name = identify(stream, more, bytes).name;
    return name ? FAIL("%s is %s, not a .npy file; write one with numpy.save", path, name)
                : FAIL("%s is not a .npy file; write one with numpy.save, or give --dtype for a "
                       "signal of raw numbers",
                       path);
}
