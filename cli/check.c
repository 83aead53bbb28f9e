/* `surefft check`: runs problems on this machine, and compares them with a reference. */
#include "check_pairs.h"
#include "command.h"
#include "options.h"
#include "report.h"

#include <callbacks.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <verify.h>

/* The self-test. Between them these reach every kind of kernel, which tests/cli checks. */
static const char *const usual_tokens[] = {
    /* Lines that fit a block. */
    "c2c:f32:4x4096:axes=1",                   /* powers of two */
    "c2c:f64:8x329:axes=1",                    /* primes in registers */
    "c2c:f32:799x1403:axes=0:inplace",         /* two threads to a butterfly */
    "c2c:f32:5x257:axes=1",                    /* Rader */
    "c2c:f64:771x5:axes=0",                    /* Rader for one factor, strided */
    "c2c:f32:1499x1500:axes=0:inplace",        /* Bluestein, strided */
    "c2c:f32:3x1670:axes=1",                   /* Bluestein for one factor */
    "r2c:f64:8x360:axes=1",                    /* even real rows */
    "r2c:f32:8x225:axes=1",                    /* odd ones, alone */
    "r2c:f32:3x7x257:axes=1,2",                /* and in twos */
    "r2c:f32:6x10:axes=1:signal=10,1:inplace", /* layouts that must be staged */
    /* Longer ones. */
    "c2c:f32:131072",                 /* a pass for each factor */
    "r2c:f32:65536:inplace",          /* real */
    "c2c:f32:32768x9:axes=0:inplace", /* strided */
    "c2c:f32:7967x45:axes=0:inplace", /* or in a tile that a cluster shares */
    "r2c:f64:20011",                  /* one long convolution */
    /* Chains. */
    "r2c:f32:37x12x20:axes=1,2:inplace", /* through shared memory */
    "r2c:f32:601x141x225:axes=1,2",      /* planes through that of a cluster */
    "c2c:f32:301x32768:axes=1:inplace",  /* and long lines */
    "r2c:f32:71x525x567:axes=1,2",       /* planes through the cache */
    "c2c:f32:61x163840:axes=1:inplace",  /* and long lines */
    /* Options around the transform. */
    "r2c:f32:30x400:axes=1:signal=160,1:window=hann:power",   /* a spectrogram */
    "c2c:bf16:12x20:lengths=16,24:centered",                  /* padded, in 16 bits */
    "r2c:f32:9x20:bins=4,5:centered:centered-signal:adjoint", /* adjoints */
    "dct2:f32:3x12x16:axes=1,2:inplace",                      /* cosines, and back */
    "c2c:f32:5x256:axes=1:convolve=circular:given",           /* a convolution in one kernel */
    "r2c:f16:14x11x18:convolve=same:filter=3,4,5",            /* and of a volume */
    "r2c:f32:2x20001:axes=1:convolve=causal:filter=2,40",     /* and in blocks */
    "r2c:bf16:3x4x100:axes=2:convolve=causal:filter=1,4,100:before:after",       /* with gates */
    "r2c:f32:9x4x100:axes=2:convolve=same:filter=9,4,7:keep=1,0,0:filter-given", /* summed */
    /* Frames, and a zoom. */
    "r2c:f32:2x1x700:axes=2:frame=40:hop=16:window=hann",
    "r2c:f32:4x100:axes=1:bins=0,60:chirp-start=1/7:chirp-step=1/1000",
    /* A kind for each axis. */
    "r2c:f32:12x10x16:kinds=-,-,dct2",    /* of a real signal */
    "c2c:f32:12x16:kinds=dst2,-",         /* and of a complex one */
    "r2hc:f32:12x10x15:kinds=dht,hc2r,-", /* half-complex, and Hartley's */
    /* Real and imaginary parts in arrays of their own. */
    "c2c:f32:12x20:imaginary=240,-250",
    /* Host arrays, in pieces. */
    "r2c:f32:64x48x50:inplace:memory=500000",
    "r2c:f32:64x48x50:window=hann:power:memory=500000",       /* with a work array on the host */
    "c2c:f32:300x256:axes=1:convolve=circular:memory=500000", /* with a shared filter */
};

/* On a GPU the self-test also runs these, on a list that names that GPU four times. */
static const char *const list_tokens[] = {
    "c2c:f32:8x256:axes=1:convolve=circular",           /* members that share a filter */
    "r2c:f32:12x20x16:lengths=16,0,0:centered",         /* slabs */
    "r2c:f32:12x20x16:kinds=dct2,-,-:grid=2x2:inplace", /* pencils */
};

/* On a GPU this runs so often that it is queued as a graph. */
#define REPEATED_TOKEN "c2c:f32:65536:inplace"

/* These run with callbacks. */
static const char *const called_tokens[] = {
    "r2c:f32:30x400:axes=1:signal=160,1:window=hann", /* sliding windows */
    "r2c:f64:5x12x15:axes=1,2:inplace",               /* padded rows */
    "c2c:f32:64x48x50:memory=500000",                 /* the indices of pieces */
    "r2c:f32:3x1x500:axes=2:frame=64:window=hann",    /* frames, through staging */
};

static const pairs_case usual_pairs[] = {
    {"pairs:lags", SUREFFT_PAIRS_LAGS, 1, 200, false},
    {"pairs:peak", SUREFFT_PAIRS_PEAK, 1, 200, false},
    {"pairs:lags:stacked", SUREFFT_PAIRS_LAGS, 12, 200, false},
    {"pairs:lags:long", SUREFFT_PAIRS_LAGS, 1, 65000, false},
    {"pairs:spectra", SUREFFT_PAIRS_SPECTRA, 2, 60, false},
    {"pairs:spectra:whitened", SUREFFT_PAIRS_SPECTRA, 2, 60, true},
    {"pairs:coherence", SUREFFT_PAIRS_COHERENCE, 12, 60, false},
};

typedef struct {
    int problems, failures;
} tally;

static void count_result(tally *counts, bool passed) {
    counts->problems++;
    counts->failures += !passed;
}

static bool print_result(const char *name, verify_result result) {
    if (result.passed) {
        printf("ok      %s  error %.2e  bound %.2e\n", name, result.error, result.bound);
    } else {
        printf("FAILED  %s  %s\n", name, result.message);
    }
    fflush(stdout);
    return result.passed;
}

static bool check_token(const char *name, const char *token, const char *device,
                        verify_options options, bool called) {
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    problem.device = device;
    return succeeded(surefft_token_parse(token, &problem)) &&
           (!called || verify_add_callbacks(&problem, options.seed) ||
            FAIL("%s has 16 bits, blocks or a planar side, which --callbacks does not take",
                 token)) &&
           print_result(name, verify_problem(&problem, options));
}

/* Each problem is named by the arguments that would run it again. */
static void check_lists(const char *gpu, verify_options options, tally *counts) {
    char list[512];
    snprintf(list, sizeof list, "%s,%s,%s,%s", gpu, gpu, gpu, gpu);
    for (size_t i = 0; i < sizeof list_tokens / sizeof *list_tokens; i++) {
        char name[1024];
        snprintf(name, sizeof name, "%s --device %s", list_tokens[i], list);
        count_result(counts, check_token(name, list_tokens[i], list, options, false));
    }
}

static void test_self(const char *device, const surefft_device_info *info, verify_options options,
                      tally *counts) {
    for (size_t i = 0; i < sizeof usual_tokens / sizeof *usual_tokens; i++) {
        count_result(counts, check_token(usual_tokens[i], usual_tokens[i], device, options, false));
    }
    for (size_t i = 0; i < sizeof called_tokens / sizeof *called_tokens; i++) {
        char name[1024];
        snprintf(name, sizeof name, "%s --callbacks", called_tokens[i]);
        count_result(counts, check_token(name, called_tokens[i], device, options, true));
    }
    if (strcmp(info->device, "cpu") != 0) {
        check_lists(info->device, options, counts);
        verify_options repeated = options;
        repeated.repeated = true;
        count_result(counts, check_token(REPEATED_TOKEN " --repeated", REPEATED_TOKEN, device,
                                         repeated, false));
    }
    for (size_t i = 0; i < sizeof usual_pairs / sizeof *usual_pairs; i++) {
        const pairs_case *pairs = &usual_pairs[i];
        count_result(counts, print_result(pairs->name, check_pairs(pairs, device, options.seed)));
    }
}

/* With no tokens, it runs the self-test. */
static int check_all(const char *const *tokens, int count, const char *device,
                     verify_options options, bool called) {
    surefft_problem problem = SUREFFT_INIT(surefft_problem);
    for (int i = 0; i < count; i++) { /* a typing mistake should not wait for the slow part */
        if (!succeeded(surefft_token_parse(tokens[i], &problem))) {
            return EXIT_USAGE;
        }
    }
    surefft_device_info info = SUREFFT_INIT(surefft_device_info);
    if (!succeeded(surefft_device_get_info(device, &info))) {
        return EXIT_FAILURE;
    }
    printf("%s (%s), seed %" PRIu64 "\n", info.device, info.model, options.seed);
    options.general = strcmp(info.device, "cpu") != 0;
    options.repeated &= options.general;
    tally counts = {0};
    for (int i = 0; i < count; i++) {
        count_result(&counts, check_token(tokens[i], tokens[i], device, options, called));
    }
    if (count == 0) {
        test_self(device, &info, options, &counts);
    }
    if (counts.failures > 0) {
        report("%d of %d problems failed", counts.failures, counts.problems);
    }
    return counts.failures > 0 ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run(const command *self, char **words) {
    (void)self;
    const char *device = NULL, *seed = NULL, *misaligned = NULL, *callbacks = NULL;
    const char *repeated = NULL;
    const option options[] = {
        {"--device", &device, false},        {"--seed", &seed, false},
        {"--misaligned", &misaligned, true}, {"--callbacks", &callbacks, true},
        {"--repeated", &repeated, true},     {0},
    };
    verify_options chosen = {.seed = 1};
    int count = 0;
    if (!options_parse(words, options, &count) ||
        !options_read_unsigned("--seed", seed, &chosen.seed)) {
        return EXIT_USAGE;
    }
    chosen.misaligned = misaligned != NULL;
    chosen.repeated = repeated != NULL;
    return check_all((const char *const *)words, count, device, chosen, callbacks != NULL);
}

const command check_command = {
    "check",
    "[TOKEN...] [--device D] [--seed N] [--misaligned] [--callbacks] [--repeated]",
    "Verify problems on this machine against a higher-precision reference",
    "Prints each problem's relative L2 error and the bound that it must meet. With no token, it\n"
    "is a self-test of every kind of kernel, which takes up to a minute. On a GPU, each problem\n"
    "must also give the same bits on the general kernel as on its compiled ones.\n\n"
    "  --device D    auto (default: the first GPU, else the CPU), cpu, cuda:N, or a list\n"
    "                of GPUs, which checks runs both on its parts and on host arrays\n"
    "  --seed N      of the random input; default 1\n"
    "  --misaligned  align the buffers to one float or double, and no more\n"
    "  --callbacks   run one direction of each token through callbacks, and check that they\n"
    "                are given each element once, with its index\n"
    "  --repeated    on a GPU, check a run that has come so often that it is queued as a "
    "graph\n\n" TOKEN_HELP,
    run,
};
