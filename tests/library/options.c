/* Padding, windows, cosines and sines, 16 bits and convolutions, against the reference: each option
 * with each kind of axis. The emulator takes a sample of each table. */
#include "check.h"

#include <stdio.h>
#include <string.h>

enum {
    MOST_PARTS = 3,
    EMULATED_STEP = 23 /* shares no factor with the length of any list */
};

/* Tokens made of one entry from each list. The lists end in NULL. */
typedef struct {
    const char *const *parts[MOST_PARTS];
} table;

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

static int64_t length_of(const char *const *list) {
    int64_t length = 0;
    while (list[length]) {
        length++;
    }
    return length;
}

static void check_entry(int64_t index, const void *context) {
    if (test_is_emulated() && index % EMULATED_STEP != EMULATED_STEP / 2) {
        return;
    }
    const table *entries = context;
    char text[SUREFFT_TOKEN_BYTES] = "";
    int64_t rest = index;
    for (int i = 0; i < MOST_PARTS && entries->parts[i]; i++) {
        const char *part = entries->parts[i][rest % length_of(entries->parts[i])];
        snprintf(text + strlen(text), sizeof text - strlen(text), "%s%s", *text && *part ? ":" : "",
                 part);
        rest /= length_of(entries->parts[i]);
    }
    const surefft_problem problem = test_problem("%s", text);
    check_problem(&problem,
                  (verify_options){.seed = (uint64_t)index, .misaligned = index % 3 == 0});
}

static void check_table(table entries) {
    int64_t count = 1;
    for (int i = 0; i < MOST_PARTS && entries.parts[i]; i++) {
        count *= length_of(entries.parts[i]);
    }
    in_parallel(0, count, check_entry, &entries);
}

#define CHECK_ALL(...) check_table((table){{__VA_ARGS__}})
#define FOURIER LIST("c2c:f32", "r2c:f32", "r2c:f64")
#define COSINES LIST("dct1", "dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4")
#define PLACEMENTS LIST("", "inplace")

static void padding_and_cropping(void) {
    CHECK_ALL(FOURIER, PLACEMENTS,
              LIST("9x100:axes=1:lengths=0,128", "9x101:axes=1:lengths=0,135:norm=ortho",
                   "9x100:axes=1:lengths=0,167", "9x128:axes=1:lengths=0,90",
                   "9x128:axes=1:bins=0,31", "100x9:axes=0:lengths=257,0:bins=70,0",
                   "1x40:lengths=6,40", "13x10x11:lengths=16,21,24",
                   "13x20x11:lengths=16,15,12:bins=5,15,4:norm=forward",
                   "12x5x14:axes=2,0:lengths=20,0,16:signal=-1,12,60"));
    CHECK_ALL(FOURIER,
              LIST("30000:lengths=65536", "65536:bins=9000:inplace", "9001:lengths=20011"));
}

/* Any stride will do for one sample, even if a step for each point of its axis would overflow. */
static void lone_samples(void) {
    CHECK_ALL(LIST("c2c", "r2c:f64", "dct2"),
              LIST("1x4:lengths=1000,4:signal=36028797018963968,1",
                   "1x2:lengths=40000,2:signal=-36028797018963968,1",
                   "4x1000:bins=4,1:spectrum=1,36028797018963968"));
}

static void centered_spectra(void) {
    CHECK_ALL(FOURIER, LIST("centered", "centered:inplace"),
              LIST("64x32", "45x27", "167x6", "7x10x9:axes=2,0", "2x1x3x2",
                   "40x30:lengths=45,32:bins=12,9", "45x30:bins=13,10"));
    CHECK_ALL(LIST("c2c:centered"), LIST("65536:inplace", "50625:bins=10001", "20011:f64"));
}

static void windows_and_powers(void) {
    CHECK_ALL(FOURIER, LIST("window=hann", "window=hamming", "window=blackman", "window=custom"),
              LIST("12x100:axes=1", "45x14:inplace", "1x2x60", "50x21:lengths=64,15"));
    CHECK_ALL(FOURIER, LIST("power", "magnitude:norm=ortho", "power:window=hann:inplace"),
              LIST("30x400:axes=1:signal=160,1", "30x45:axes=1:lengths=0,75:bins=0,20",
                   "20x167:axes=1", "167x20:axes=0", "12x9x10:centered", "49152"));
    if (device_is_cpu()) {
        /* A power doubles the error of the convolution that a large prime takes. */
        CHECK_ALL(LIST("c2c:f32"), LIST("power:norm=ortho"),
                  LIST("499", "1941", "241x3:axes=0:lengths=454,0", "3x499:axes=1:bins=0,300"));
    }
}

static void sixteen_bits(void) {
    CHECK_ALL(LIST("c2c:f16", "r2c:f16:inplace", "c2c:bf16:inplace", "r2c:bf16"),
              LIST("9x256:axes=1", "9x45:axes=1", "167x9:axes=0", "3x12x10x9:axes=1,2,3",
                   "20x30:signal=-1,21:norm=forward", "65536", "20011",
                   "30x100:axes=1:signal=25,1:window=hann:power"));
}

static void cosines_and_sines(void) {
    CHECK_ALL(COSINES, LIST("f32", "f64:inplace:norm=ortho"),
              LIST("20x64:axes=1", "20x30:axes=1", "21x45:axes=1", "7x167:axes=1", "600x2:axes=1",
                   "400x3:axes=1", "48x23:axes=0", "257x5:axes=0", "3x12x9x10:axes=1,2,3",
                   "30x25:signal=-2,61:spectrum=27,-1", "20x30:lengths=27,32:bins=11,32"));
    CHECK_ALL(COSINES, LIST("32x33:norm=forward", "32x33:norm=none:orthogonalize",
                            "32x33:norm=ortho:no-orthogonalize", "32x33:f16:norm=ortho",
                            "32768:inplace", "19683", "10007:f64"));
    CHECK_ALL(LIST("dct2", "dct3", "dct4", "dst1", "dst2", "dst3", "dst4"),
              LIST("1100x1:axes=1", "1x40x1x30:norm=ortho:inplace"));
}

static void half_complex_and_hartley(void) {
    CHECK_ALL(LIST("r2hc", "hc2r", "dht"), LIST("f32:adjoint", "f64:inplace:norm=ortho"),
              LIST("600x2:axes=1", "1100x1:axes=1", "21x45:axes=1", "7x334:axes=1", "257x5:axes=0",
                   "3x12x9x10:axes=1,2,3", "20x130:lengths=27,132:bins=11,90", "32768", "19683"));
}

static void planar_sides(void) {
    CHECK_ALL(PLACEMENTS,
              LIST("imaginary=70000,70000", "imaginary=-70001,0", "f64:imaginary=0,70003"),
              LIST("9x100:axes=1", "100x9:axes=0", "12x10x11", "12x10:kinds=dct2,-", "65536",
                   "10007", "9x100:axes=1:lengths=0,128:centered"));
    CHECK_ALL(PLACEMENTS, LIST("r2c:imaginary=0,70000"), LIST("9x100:axes=1", "12x10x11", "65536"));
}

#define MODES LIST("convolve=circular", "convolve=full", "convolve=same", "convolve=valid")

static void convolutions(void) {
    CHECK_ALL(
        MODES, LIST("c2c:f32", "r2c:f32:inplace", "r2c:f64:correlate", "c2c:f64:correlate:inplace"),
        LIST("9x256:axes=1:filter=1,32", "9x167:axes=1:filter=9,31", "135x9:axes=0:filter=8,0",
             "3x30x41:axes=1,2:filter=3,5,4", "14x11x18:filter=3,4,5", "1100x1:axes=1",
             "4x3x100:axes=2:filter=4,1,10:given", "30x41:filter=1,6:lengths=37,47",
             "30x20:filter=4,5:signal=-1,31:filter-strides=-6,1:result=50,-2", "50000:filter=999"));
    CHECK_ALL(MODES, LIST("r2c:f16", "c2c:bf16:inplace"),
              LIST("9x200:axes=1:filter=0,21", "30x41:filter=5,4"));
}

static void filters_longer_than_the_signal(void) {
    CHECK_ALL(
        LIST("convolve=full", "convolve=same", "convolve=valid", "convolve=circular:lengths=40,45"),
        LIST("r2c", "r2c:correlate:inplace", "c2c:correlate"),
        LIST("21x20:filter=40,45", "20x21:filter=33,44"));
}

/* Such axes are not transformed, and neither are batch axes, along which a lone signal repeats. */
static void arrays_of_one_sample_along_an_axis(void) {
    CHECK_ALL(LIST("convolve=full", "convolve=same", "convolve=valid"),
              LIST("r2c", "r2c:f16:correlate:inplace", "c2c:f64:correlate", "c2c:inplace:given"),
              LIST("6x40:filter=1,5", "40x6:filter=5,1", "1x40:filter=4,5", "1x9:filter=6,1",
                   "30:filter=1", "1:filter=8", "1x40x3:axes=1:filter=3,5,1",
                   "9x1x4:filter=1,5,6"));
}

static void circular_convolutions(void) {
    CHECK_ALL(
        LIST("c2c:convolve=circular", "r2c:convolve=circular", "r2c:convolve=circular:inplace"),
        LIST("5x4096:axes=1", "5x1499:axes=1:correlate", "16x12x10:given", "9x15x7:given:f64",
             "65536", "50625:given", "20011:f64", "300x40:given:spectrum=1,0",
             "30x64:given:spectrum=0,1", "40x30:given:spectrum=0,0"));
}

/* Beyond the reference's size, where outputs are sampled. */
static void large_problems(void) {
    if (test_is_emulated()) {
        test_skip("these are too large for the emulator");
        return;
    }
    CHECK_ALL(LIST("r2c:6000x400:axes=1:signal=160,1:window=hann:power", "dct2:3x900x800:axes=1,2",
                   "dst3:f64:2200000:inplace:norm=ortho", "c2c:f16:1500x1500:centered:inplace",
                   "r2c:1000x1100:lengths=1500,1440:bins=700,600:centered:window=custom",
                   "r2c:120x130x140:convolve=same:filter=5,6,7:correlate",
                   "c2c:600x4096:axes=1:convolve=circular",
                   "r2c:130x128x128:convolve=circular:given:inplace"));
}

static const test_case tests[] = {
    {"padding_and_cropping", padding_and_cropping},
    {"lone_samples", lone_samples},
    {"centered_spectra", centered_spectra},
    {"windows_and_powers", windows_and_powers},
    {"sixteen_bits", sixteen_bits},
    {"cosines_and_sines", cosines_and_sines},
    {"half_complex_and_hartley", half_complex_and_hartley},
    {"planar_sides", planar_sides},
    {"convolutions", convolutions},
    {"filters_longer_than_the_signal", filters_longer_than_the_signal},
    {"arrays_of_one_sample_along_an_axis", arrays_of_one_sample_along_an_axis},
    {"circular_convolutions", circular_convolutions},
    {"large_problems", large_problems},
};
TEST_MAIN(tests)
