/* Reads versions 1 to 3 of the header. They differ in the width of the length, and in an encoding
 * that matters only to the field names of structured arrays. */
#include "npy_header.h"

#include "other_format.h"
#include "report.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

/* The most that version 1 can state, and far more than any numeric array needs. */
enum {
    LONGEST_DICTIONARY = 65535
};

typedef struct {
    char type[32];
    bool has_order, has_shape, structured;
} entries;

static bool take(const char **cursor, const char *word) {
    *cursor += strspn(*cursor, " \t\r\n");
    const bool found = strncmp(*cursor, word, strlen(word)) == 0;
    *cursor += found ? strlen(word) : 0;
    return found;
}

static bool take_string(const char **cursor, char *text, size_t bytes) {
    if (!take(cursor, "'") && !take(cursor, "\"")) {
        return false;
    }
    /* Only what can be printed, since a message may quote it. */
    const char quote = (*cursor)[-1];
    const char *end = *cursor;
    while (*end != quote && isprint((unsigned char)*end)) {
        end++;
    }
    if (*end != quote || (size_t)(end - *cursor) >= bytes) {
        return false;
    }
    snprintf(text, bytes, "%.*s", (int)(end - *cursor), *cursor);
    *cursor = end + 1;
    return true;
}

static bool take_shape(const char **cursor, array *stored) {
    if (!take(cursor, "(")) {
        return false;
    }
    for (stored->rank = 0; !take(cursor, ")");) {
        if (!isdigit((unsigned char)**cursor) || stored->rank == ARRAY_MAX_RANK) {
            return false;
        }
        char *end;
        errno = 0;
        stored->shape[stored->rank++] = strtoll(*cursor, &end, 10);
        *cursor = end + (*end == 'L'); /* Python 2 marked long integers so */
        if (errno || (!take(cursor, ",") && **cursor != ')')) {
            return false;
        }
    }
    return true;
}

static bool take_entry(const char **cursor, entries *found, array *stored) {
    char key[16];
    if (!take_string(cursor, key, sizeof key) || !take(cursor, ":")) {
        return false;
    }
    if (strcmp(key, "descr") == 0) {
        found->structured = take(cursor, "[");
        return !found->structured && take_string(cursor, found->type, sizeof found->type);
    }
    if (strcmp(key, "fortran_order") == 0) {
        found->has_order = true;
        stored->column_major = take(cursor, "True");
        return stored->column_major || take(cursor, "False");
    }
    found->has_shape = true;
    return strcmp(key, "shape") == 0 && take_shape(cursor, stored);
}

static bool take_dictionary(const char *cursor, entries *found, array *stored) {
    if (!take(&cursor, "{")) {
        return false;
    }
    while (!take(&cursor, "}")) {
        if (!take_entry(&cursor, found, stored) || (!take(&cursor, ",") && *cursor != '}')) {
            return false;
        }
    }
    return *found->type && found->has_order && found->has_shape;
}

static bool describe(const char *dictionary, const char *path, array *stored) {
    entries found = {0};
    array listed = {0};
    if (!take_dictionary(dictionary, &found, &listed)) {
        return found.structured
                   ? FAIL("%s holds a structured array; save the field to transform alone", path)
                   : FAIL("%s has a damaged header: cannot read its type, order and shape", path);
    }
    const char *unsupported = element_parse(found.type, &listed.type);
    if (unsupported) {
        return FAIL("%s holds %s ('%s'); save it as bool, integers, float16 to float64, "
                    "complex64 or complex128",
                    path, unsupported, found.type);
    }
    *stored = listed;
    for (int axis = 0; axis < listed.rank; axis++) {
        stored->shape[array_axis(stored, axis)] = listed.shape[axis];
    }
    return array_pack(stored) ||
           FAIL("%s has a damaged header: its shape claims more than 2^63 bytes", path);
}

static bool read_exactly(FILE *stream, const char *path, void *to, size_t bytes) {
    if (fread(to, 1, bytes, stream) == bytes) {
        return true;
    }
    return ferror(stream) ? FAIL("cannot read %s: %s", path, strerror(errno))
                          : FAIL("%s is truncated: it ends inside its header", path);
}

static bool read_length(FILE *stream, const char *path, size_t *length) {
    unsigned char version[2], digits[4] = {0};
    if (!read_exactly(stream, path, version, sizeof version)) {
        return false;
    }
    if (version[0] < 1 || version[0] > 3 || version[1] != 0) {
        return FAIL("%s is in version %d.%d of the .npy format; versions 1.0 to 3.0 can be read",
                    path, version[0], version[1]);
    }
    if (!read_exactly(stream, path, digits, version[0] == 1 ? 2 : 4)) {
        return false;
    }
    *length =
        digits[0] | (size_t)digits[1] << 8 | (size_t)digits[2] << 16 | (size_t)digits[3] << 24;
    return *length <= LONGEST_DICTIONARY ||
           FAIL("%s has a header of %zu bytes, so it is damaged or holds a structured array", path,
                *length);
}

bool npy_header_read(FILE *stream, const char *path, array *stored) {
    char magic[sizeof NPY_MAGIC] = "";
    const size_t got = fread(magic, 1, sizeof magic - 1, stream);
    if (ferror(stream)) {
        return FAIL("cannot read %s: %s", path, strerror(errno));
    }
    if (got == 0 || memcmp(magic, NPY_MAGIC, got) != 0) {
        return other_format_refuse(stream, path, magic, got);
    }
    char dictionary[LONGEST_DICTIONARY + 1] = "";
    size_t length = 0;
    return read_length(stream, path, &length) && read_exactly(stream, path, dictionary, length) &&
           describe(dictionary, path, stored);
}
