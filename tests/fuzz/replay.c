/* Stands in for libFuzzer: gives a target each file that is named. */
#include "fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv) {
    static uint8_t contents[1 << 16];
    REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++) {
        fprintf(stderr, "%s\n", argv[i]);
        FILE *file = fopen(argv[i], "rb");
        REQUIRE(file);
        const size_t bytes = fread(contents, 1, sizeof contents, file);
        REQUIRE(feof(file) && fclose(file) == 0);
        /* A copy of just that size, so that a sanitizer sees a read past its end. */
        uint8_t *input = malloc(bytes > 0 ? bytes : 1);
        REQUIRE(input);
        LLVMFuzzerTestOneInput(memcpy(input, contents, bytes), bytes);
        free(input);
    }
    return 0;
}
