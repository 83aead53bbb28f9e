/* The program that compiles one kernel for a background thread.
 *
 * usage: surefft-compiler NVRTC TARGET CONTRACTS
 *
 * Standard input is a file with the source, and then the name and the text of each file that it may
 * include. Each of those strings ends with a null. CONTRACTS is 0 or 1. The program writes the
 * binary to standard output, or else says on standard error why it could not, and exits with 1. */
#include "device/cuda/nvrtc_library.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

static _Noreturn void fail(const char *reason, const char *detail) {
    fprintf(stderr, "%s%s", reason, detail);
    _exit(1);
}

static void read_job(sf_nvrtc_job *job) {
    const size_t bytes = (size_t)lseek(STDIN_FILENO, 0, SEEK_END);
    const char *input = mmap(NULL, bytes, PROT_READ, MAP_PRIVATE, STDIN_FILENO, 0);
    /* Each file takes two bytes at least. */
    const char **names = calloc(bytes / 2 + 1, sizeof *names);
    const char **texts = calloc(bytes / 2 + 1, sizeof *texts);
    if (input == MAP_FAILED || !names || !texts) {
        fail("the source could not be read", "");
    }
    job->source = input;
    job->file_names = names;
    job->file_texts = texts;
    for (const char *next = strchr(input, 0) + 1; next < input + bytes; job->file_count++) {
        names[job->file_count] = next;
        texts[job->file_count] = next = strchr(next, 0) + 1;
        next = strchr(next, 0) + 1;
    }
}

int main(int count, char **arguments) {
    prctl(PR_SET_NAME, arguments[0]);
    /* Whatever NVRTC prints must stay out of the binary. */
    FILE *output = fdopen(dup(STDOUT_FILENO), "w");
    if (count != 4 || !output || dup2(STDERR_FILENO, STDOUT_FILENO) < 0) {
        fail("the program was started wrongly", "");
    }
    sf_nvrtc library = {0};
    sf_nvrtc_open(&library, arguments[1]);
    if (!library.path) {
        fail("NVRTC could not be loaded from ", arguments[1]);
    }
    sf_nvrtc_job job = {.target = arguments[2], .contracts = arguments[3][0] == '1'};
    read_job(&job);
    sf_blob binary;
    if (sf_nvrtc_compile(&library, &job, &binary) != SUREFFT_OK) {
        fail(surefft_last_error(), "");
    }
    if (fwrite(binary.data, 1, binary.bytes, output) != binary.bytes || fclose(output) != 0) {
        fail("the binary could not be written", "");
    }
    _exit(0); /* NVRTC's destructors would only take time. */
}
