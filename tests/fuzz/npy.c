/* A .npy file is refused in one line, or else read into an array that is cropped and padded. It is
 * tried as a file, whose size is known, and as a stream. */
#include "fuzz.h"
#include "npy_header.h"
#include "npy_read.h"
#include "report.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ARRAY_BYTES = 1 << 20
};

static int reports;

void report(const char *format, ...) {
    char message[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    REQUIRE(is_presentable(message));
    reports++;
}

static bool reported(bool succeeded) {
    REQUIRE(reports == !succeeded);
    reports = 0;
    return succeeded;
}

/* `change` alters each axis by -1, 0 or 1, and chooses between real and complex. */
static void read_values(const npy_file *file, size_t change, size_t held) {
    array to = file->stored;
    to.type = element_promote(to.type, to.type.kind == 'c' || change % 2);
    for (int axis = 0; axis < to.rank; axis++, change /= 3) {
        const int64_t length =
            (to.shape[axis] < 100 ? to.shape[axis] : 100) + (int)(change % 3) - 1;
        to.shape[axis] = length > 1 ? length : 1;
    }
    if (array_pack(&to) && to.bytes <= MOST_ARRAY_BYTES) {
        REQUIRE(array_allocate(&to));
        REQUIRE(reported(npy_read(file, &to)) == (held >= file->stored.bytes));
        free(to.data);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    const size_t change = bytes > 0 ? data[bytes - 1] : 0;
    const fuzz_path path = fuzz_place("in.npy");
    fuzz_write(path.text, data, bytes);
    npy_file file;
    if (reported(npy_open(path.text, &file))) {
        REQUIRE((size_t)ftello(file.stream) + file.stored.bytes == bytes);
        read_values(&file, change, file.stored.bytes);
        npy_close(&file);
    }
    file = (npy_file){.path = path.text, .stream = fopen(path.text, "rb")};
    REQUIRE(file.stream);
    if (reported(npy_header_read(file.stream, file.path, &file.stored))) {
        read_values(&file, change, bytes - (size_t)ftello(file.stream));
    }
    npy_close(&file);
    return 0;
}
