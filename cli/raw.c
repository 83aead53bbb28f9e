/* Nothing in a raw file confirms the user's description but its size, so the size must fit exactly,
 * and a file that has the header of a known format is refused. */
#include "raw.h"

#include "other_format.h"
#include "report.h"

#include <string.h>

static bool read_type(const char *text, element_type *type) {
    static const struct {
        const char *name, *code;
    } types[] = {
        {"bool", "b1"},      {"int8", "i1"},        {"int16", "i2"},   {"int32", "i4"},
        {"int64", "i8"},     {"uint8", "u1"},       {"uint16", "u2"},  {"uint32", "u4"},
        {"uint64", "u8"},    {"float16", "f2"},     {"float32", "f4"}, {"float64", "f8"},
        {"complex64", "c8"}, {"complex128", "c16"},
    };
    const char *code = text;
    for (size_t i = 0; i < sizeof types / sizeof *types; i++) {
        code = strcmp(text, types[i].name) == 0 ? types[i].code : code;
    }
    return !element_parse(code, type) ||
           FAIL("--dtype takes bool, int8 to int64, uint8 to uint64, float16 to float64, "
                "complex64, complex128, or NumPy's code for one, such as '>i2', not \"%s\"",
                text);
}

bool raw_read_options(const char *dtype, const char *shape, raw_format *format) {
    *format = (raw_format){0};
    if (!read_type(dtype, &format->type) ||
        !options_read_list("--shape", shape ? shape : "-1", &format->shape)) {
        return false;
    }
    int open_lengths = 0;
    for (int axis = 0; axis < format->shape.count; axis++) {
        const int64_t length = format->shape.values[axis];
        open_lengths += length == -1;
        if (length == 0 || length < -1 || open_lengths > 1) {
            return FAIL("--shape takes lengths of at least 1, and at most one -1, not \"%s\"",
                        shape);
        }
    }
    return true;
}

/* Numbers of one byte may well all be printable, so they are not refused as text. */
static bool check_no_header(const raw_format *format, const npy_file *file) {
    const other_format found = other_format_of(file->stream);
    return !found.name || (found.is_text && format->type.bytes == 1) ||
           FAIL("%s is %s, and --dtype is for raw binary numbers with no header", file->path,
                found.name);
}

bool raw_describe(const raw_format *format, npy_file *file) {
    const size_t held = (size_t)(file->size - ftello(file->stream));
    if (held == 0) {
        return FAIL("%s is empty", file->path);
    }
    if (!check_no_header(format, file)) {
        return false;
    }
    array *stored = &file->stored;
    *stored = (array){.type = format->type, .rank = format->shape.count};
    int open_axis = -1;
    for (int axis = 0; axis < stored->rank; axis++) {
        open_axis = format->shape.values[axis] == -1 ? axis : open_axis;
        stored->shape[axis] = open_axis == axis ? 1 : format->shape.values[axis];
    }
    if (!array_pack(stored)) {
        return FAIL("--shape is too large: it would span more than 2^63 bytes");
    }
    if (open_axis < 0 ? held != stored->bytes : held % stored->bytes != 0) {
        return FAIL("%s has %zu bytes, but --dtype and --shape need %s%zu", file->path, held,
                    open_axis < 0 ? "" : "a multiple of ", stored->bytes);
    }
    if (open_axis >= 0) {
        stored->shape[open_axis] = (int64_t)(held / stored->bytes);
    }
    return array_pack(stored);
}
