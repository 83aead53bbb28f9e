/* `surefft devices`: what --device can name on this machine. */
#include "command.h"
#include "options.h"
#include "report.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_device(const char *device, const char *processors) {
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    if (surefft_device_get_info(device, &info) != SUREFFT_OK) {
        printf("%-8s unavailable: %s\n", device, surefft_last_error());
        return;
    }
    printf("%-8s %s, %s, %" PRId64 " %s, %.1f GiB\n", device, info.model, info.architecture,
           info.processors, processors, (double)info.memory_bytes * 0x1p-30);
}

static int run(const command *self, char **words) {
    const option none = {0};
    int operands = 0;
    if (!options_parse(words, &none, &operands)) {
        return EXIT_USAGE;
    }
    if (operands > 0) {
        report("%s takes no arguments", self->name);
        return EXIT_USAGE;
    }
    print_device("cpu", "threads");
    /* The first GPU is asked for even if there is none, since the refusal says what is missing. */
    const int gpus = surefft_gpu_count();
    for (int index = 0; index == 0 || index < gpus; index++) {
        char device[32];
        snprintf(device, sizeof device, "cuda:%d", index);
        print_device(device, "multiprocessors");
    }
    return EXIT_SUCCESS;
}

const command devices_command = {
    "devices",
    "",
    "List the CPU and each GPU",
    "Each line starts with the name that --device takes. Where no GPU can be used, the line for\n"
    "cuda:0 says what is missing.\n",
    run,
};
