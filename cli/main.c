/* The surefft command: finds the subcommand, and answers --help and --version. */
#include "command.h"
#include "report.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const command *const commands[] = {
    &fft_command,      &ifft_command,     &rfft_command,      &irfft_command, &dct_command,
    &dst_command,      &stft_command,     &istft_command,     &zoom_command,  &czt_command,
    &convolve_command, &spectrum_command, &correlate_command, &plan_command,  &check_command,
    &tune_command,     &devices_command,  &pair_command,      &run_command,   NULL,
};

static void print_overview(FILE *stream) {
    fputs("usage: surefft COMMAND [ARGUMENTS]\n\n"
          "Fourier transforms of any size, on NVIDIA GPUs and on CPUs.\n\n",
          stream);
    for (const command *const *entry = commands; *entry; entry++) {
        fprintf(stream, "  %-11s%s\n", (*entry)->name, (*entry)->summary);
    }
    fputs("\nExamples:\n"
          "  surefft rfft volume.npy -o spectrum.npy\n"
          "  surefft convolve image.npy blur.npy -o blurred.npy --mode same\n"
          "  surefft spectrum sound.wav -o sound.png\n"
          "  surefft correlate channels.npy -o delays.npy --output peak\n"
          "  surefft plan r2c:f32:1499x329x225:inplace --device sm_90\n"
          "  surefft check c2c:f64:8x1009:axes=1\n\n"
          "`surefft COMMAND --help` says more; `surefft --version` prints the version.\n",
          stream);
}

static bool is_help(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static int start_command(const command *chosen, char **words) {
    for (char **word = words; *word && strcmp(*word, "--") != 0; word++) {
        if (is_help(*word)) {
            printf("usage: surefft %s%s%s\n\n%s\n\n%s", chosen->name, *chosen->arguments ? " " : "",
                   chosen->arguments, chosen->summary, chosen->help);
            return EXIT_SUCCESS;
        }
    }
    const int status = chosen->run(chosen, words);
    if (status == EXIT_USAGE) {
        fprintf(stderr, "See `surefft %s --help`.\n", chosen->name);
    }
    return status;
}

static int dispatch(char **words) {
    if (is_help(words[0])) {
        print_overview(stdout);
        return EXIT_SUCCESS;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("surefft %s\n", surefft_version());
        return EXIT_SUCCESS;
    }
    for (const command *const *entry = commands; *entry; entry++) {
        if (strcmp(words[0], (*entry)->name) == 0) {
            return start_command(*entry, words + 1);
        }
    }
    report("there is no command \"%s\"; `surefft --help` lists them", words[0]);
    return EXIT_USAGE;
}

int main(int count, char **words) {
    if (count < 2) {
        print_overview(stderr);
        return EXIT_USAGE;
    }
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size becomes a write error, which cleans up */
    const int status = dispatch(words + 1);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        report("cannot write to standard output: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    return status;
}
