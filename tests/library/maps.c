/* A short list of problems that reaches every map of a pass, against the reference. It is
 * small enough for the emulator and for compute-sanitizer; options.c has the breadth. */
#include "example.h"
#include "fixture.h"

#include <string.h>

static void maps(void) {
    static const example examples[] = {
        {"r2c:9x100:axes=1:lengths=0,128:bins=0,31", "first 50 points.*mapped to 31 samples", true},
        {"c2c:f64:167x9:axes=0:centered:bins=60,0:inplace", "across lines, mapped.*Bluestein",
         false},
        {"r2c:3x7x45:axes=1,2:lengths=0,9,35:window=hamming", "two real rows.*windowed", false},
        {"r2c:30x400:axes=1:signal=160,1:window=hann:power", "kernels: 1\n.*windowed.*power", true},
        {"c2c:bf16:12x20:magnitude:centered", "bf16.*magnitude, bf16", true},
        {"r2c:f16:9x45:axes=1:inplace", "f16.*half spectrum[^\n]*f16", true},
        {"r2c:40000:lengths=65536:bins=9000:window=blackman", "windowed.*twiddled", false},
    };
    check_examples(examples, COUNT(examples));
}

static void adjoints(void) {
    static const example examples[] = {
        {"r2c:3x9x21:axes=1,2:bins=0,4,5:centered:adjoint", "two real rows", false},
        {"r2c:5x64:axes=1:window=hann:centered-signal:adjoint:inverse", "windowed.*windowed", true},
        {"dct1:6x17:kinds=dst3,-:adjoint:forward", "windowed", false},
    };
    check_examples(examples, COUNT(examples));
}

/* The inverse of type II is type III. */
static void cosines_and_sines(void) {
    static const example examples[] = {
        {"dct2:3x12x16:axes=1,2:norm=ortho:inplace", "packed real row[^\n]*turned.*across", false},
        {"dst2:f64:21x45:axes=1", "lines of 45.*turned", true},
        {"dct1:48x23:axes=0:norm=ortho:forward", "lines of 47", false},
        {"dst1:20x30:axes=1:signal=-2,41:forward", "lines of 31", true},
        {"dct4:20x30:axes=1:forward", "lines of 15", false},
        {"dst4:7x167:axes=1:forward", "Bluestein", false},
        {"r2hc:9x14:kinds=dht,-:inverse", "mapped to 14 samples", false},
        {"r2c:9x14:imaginary=0,-80", "axis 0, lines of 9", false},
        {"dct3:19683:f64:forward", "turned.*twiddled", false},
    };
    check_examples(examples, COUNT(examples));
}

static void convolutions(void) {
    static const example examples[] = {
        {"c2c:5x256:axes=1:convolve=circular:inplace:given", "kernels: 1\n.*and back", true},
        {"r2c:f64:9x200:axes=1:convolve=full:filter=9,32:correlate", "and back", false},
        {"r2c:f16:14x11x18:convolve=same:filter=3,4,5", "staging.*and back.*f16", true},
        {"r2c:6x167:axes=1:convolve=circular:given:inplace", "times the spectrum\\).*Bluestein",
         false},
        {"c2c:30x40:convolve=valid:filter=4,5:given:spectrum=0,1", "across lines.*and back", false},
        /* One array has a single sample along an axis, which is then not transformed. */
        {"r2c:1x50x1:axes=0,1:convolve=full:filter=4,6,3:correlate", "convolution:\n  axis 1",
         false},
        {"r2c:1x40:convolve=same:filter=4,1:inplace", "copy.*times the spectrum", false},
        {"c2c:32768:convolve=circular:given:correlate", "twiddled.*and back", false},
        {"r2c:3x59049:axes=1:convolve=circular:filter=3,59049:given", "two real rows.*and back",
         true},
        {"r2c:bf16:2x2x32768:axes=2:convolve=causal:filter=1,2,32768:given", "bf16.*and back.*bf16",
         false},
    };
    check_examples(examples, COUNT(examples));
}

static void gates(void) {
    static const example examples[] = {
        {"r2c:bf16:3x5x64:axes=2:convolve=circular:filter=1,5,64:before:after:given",
         "kernels: 1\n.*gated.*and back.*gated", true},
        {"r2c:7x6x9:axes=1,2:convolve=circular:before:after:after-strides=0,1,-6:given",
         "shared memory.*two real rows[^\n]*gated", false},
        {"c2c:3x32768:axes=1:convolve=circular:before:after:given", "twiddled.*gated", false},
        {"c2c:f64:12x10x14:convolve=same:filter=3,3,3:before:after:memory=100000", "gated", false},
    };
    check_examples(examples, COUNT(examples));
}

/* The limits make chunks, of which the last is shorter. */
static void sums_and_given_filters(void) {
    static const example examples[] = {
        {"r2c:bf16:5x3x32:axes=2:convolve=full:correlate:filter=5,3,32:start=0,0,31:keep=1,0,32:"
         "filter-given",
         "filters' spectra.*signals' spectra.*sums.*output", true},
        {"c2c:47x64:axes=1:convolve=circular:filter=47,64:keep=1,0:given:after:limit=20000",
         "from [0-9]+ on", false},
        {"c2c:47x64:axes=1:convolve=circular:filter=47,64:filter-given:inplace:limit=20000",
         "from [0-9]+ on.*and back", false},
    };
    check_examples(examples, COUNT(examples));
}

/* Both plans run the same kernels, each of the list's on its share of the batch. */
static void a_list_cuts_the_batch(void) {
    if (device_is_cpu()) {
        test_skip("only GPUs come in lists");
        return;
    }
    surefft_problem problem = test_problem("r2c:f16:7x100:axes=1:lengths=0,128:window=hann:power");
    check_problem(&problem, (verify_options){.seed = 1});
    fixture whole = fixture_open(problem);
    problem.device = surefft_gpu_count() > 1 ? "cuda:0,cuda:1" : "cuda:0,cuda:0";
    fixture parts = fixture_open(problem);
    for (int i = 0; i < 2; i++) {
        fixture_fill_random(i ? &parts : &whole, SUREFFT_SIGNAL, 1);
        fixture_run(i ? &parts : &whole, SUREFFT_SIGNAL);
    }
    EXPECT(memcmp(parts.values[SUREFFT_SPECTRUM], whole.values[SUREFFT_SPECTRUM],
                  whole.scalars[SUREFFT_SPECTRUM] * sizeof(double)) == 0);
    fixture_close(&parts);
    fixture_close(&whole);
}

/* Each pair shares its kernels, which take the signal's length as an argument. */
static void signals_on_one_rung(void) {
    static const example examples[] = {
        {"r2c:5x230:axes=1:convolve=full:filter=1,9", "lines of 128.*230 samples", false},
        {"r2c:7x246:axes=1:convolve=full:filter=1,9", "lines of 128.*246 samples", true},
        {"c2c:f64:3x41:axes=1:convolve=same:filter=3,80:correlate", "lines of 90", false},
        {"c2c:f64:3x49:axes=1:convolve=same:filter=3,80:correlate", "lines of 90", false},
        {"r2c:2x61001:axes=1:convolve=full:filter=1,20000:correlate", "61001 samples", false},
        {"r2c:3x63000:axes=1:convolve=full:filter=1,18001:correlate", "63000 samples", true},
        {"c2c:29001:convolve=valid:filter=14000", "15002 samples", false},
        {"c2c:32000:convolve=valid:filter=30011", "1990 samples", false},
        {"r2c:230x231:convolve=same:filter=5,7", "231 samples.*230 samples", false},
        {"r2c:250x249:convolve=same:filter=5,7", "249 samples.*250 samples", false},
    };
    check_examples(examples, COUNT(examples));
}

static const test_case tests[] = {
    {"maps", maps},
    {"adjoints", adjoints},
    {"cosines_and_sines", cosines_and_sines},
    {"convolutions", convolutions},
    {"gates", gates},
    {"sums_and_given_filters", sums_and_given_filters},
    {"signals_on_one_rung", signals_on_one_rung},
    {"a_list_cuts_the_batch", a_list_cuts_the_batch},
};
TEST_MAIN(tests)
