/* A first line holds the values of --dtype and --shape, with a space between them, or is empty for
 * a file that must say what it is. The rest is the file. It is refused with one message, or else
 * described as an array that can be read to its end. */
#include "input.h"

#include "fuzz.h"
#include "report.h"

#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_LINE = 255,
    MOST_ARRAY_BYTES = 1 << 20
};

static int reports;

/* A message quotes the user's own options, so its text is not checked. */
void report(const char *format, ...) {
    (void)format;
    reports++;
}

static bool reported(bool succeeded) {
    REQUIRE(reports == !succeeded);
    reports = 0;
    return succeeded;
}

static void read_values(const npy_file *file) {
    REQUIRE(ftello(file->stream) + (off_t)file->stored.bytes == file->size);
    array to = file->stored;
    to.type = element_promote(to.type, to.type.kind == 'c');
    if (array_pack(&to) && to.bytes <= MOST_ARRAY_BYTES) {
        REQUIRE(array_allocate(&to));
        REQUIRE(reported(npy_read(file, &to)));
        free(to.data);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t bytes) {
    const uint8_t *end = memchr(data, '\n', bytes < LONGEST_LINE ? bytes : LONGEST_LINE);
    if (!end) {
        return 0;
    }
    const size_t length = (size_t)(end - data);
    char line[LONGEST_LINE + 1] = "";
    memcpy(line, data, length);
    char *rest = line;
    input_format format = {.dtype = *line ? strsep(&rest, " ") : NULL};
    format.shape = format.dtype ? rest : NULL;
    const fuzz_path path = fuzz_place("in");
    fuzz_write(path.text, end + 1, bytes - length - 1);
    npy_file file;
    if (reported(input_read_options(&format)) && reported(input_open(path.text, &format, &file))) {
        read_values(&file);
        npy_close(&file);
    }
    return 0;
}
