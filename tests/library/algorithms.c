/* A short list of problems that reaches every method and form of the GPU's planner, against the
 * reference. It is small enough for compute-sanitizer. */
#include "example.h"

static void direct(void) {
    static const example examples[] = {
        {"c2c:f32:301x8:axes=1", "along lines.*radices", false},
        {"c2c:f32:37x60:axes=1:inplace", "along lines.*radices", true},
        {"c2c:f32:3x5040:axes=1", "radices [0-9]+·[0-9]+·", false},
        {"c2c:f32:301x23:axes=1", "along lines.*radices 23;", false},
        {"c2c:f32:799x1403:axes=0:inplace", "across lines.*47;.*halved", true},
        {"r2c:f64:30011x94:axes=1", "along lines.*47;.*halved", false},
        {"c2c:f32:391x19:axes=0:inplace", "across lines.*radices (17·23|23·17)", false},
        {"c2c:f64:3x143x5:axes=1:norm=ortho", "across lines.*radices (11·13|13·11)", true},
    };
    check_examples(examples, COUNT(examples));
}

static void convolutions(void) {
    static const example examples[] = {
        {"c2c:f32:5x257:axes=1", "along lines.*  Rader for 257", false},
        {"c2c:f32:257x19:axes=0:inplace", "across lines.*  Rader for 257", true},
        {"c2c:f32:7x167:axes=1:inplace", "along lines.*  Bluestein for 167", false},
        {"c2c:f32:1499x9:axes=0:inplace", "across lines.*  Bluestein for 1499", false},
        {"c2c:f32:3x1542:axes=1", "along lines.*then Rader for 257", false},
        {"c2c:f32:3x1670:axes=1", "along lines.*then Bluestein for 167", true},
        {"c2c:f64:771x5:axes=0", "across lines.*then Rader for 257", false},
        {"c2c:f32:1670x5:axes=0", "across lines.*then Bluestein for 167", false},
    };
    check_examples(examples, COUNT(examples));
}

static void real_rows(void) {
    static const example examples[] = {
        {"r2c:f32:9x120:axes=1:inplace", "along lines, spectrum of a packed", false},
        {"r2c:f64:334x5:axes=0", "across lines, spectrum of a packed.*Bluestein", true},
        {"r2c:f32:3x6x45:axes=1,2:inplace", "along lines, spectra of two real rows", false},
        {"r2c:f32:3x7x257:axes=1,2", "spectra of two real rows.*Rader", true},
        {"r2c:f32:45x7:axes=1,0", "across lines, spectra of two real rows", false},
        {"r2c:f32:11x45:axes=1", "lines, real.*lines, half spectrum", false},
        {"r2c:f32:3x167:axes=1:inplace", "lines, half spectrum.*Bluestein", false},
    };
    check_examples(examples, COUNT(examples));
}

static void long_axes(void) {
    static const example examples[] = {
        {"c2c:f32:65536:inplace", "twiddled.*scratch [^\n]* -> output", false},
        {"c2c:f32:29791x3:axes=0:signal=-3,1", "twiddled", true},
        {"c2c:f64:146969:forward", "twiddled.*twiddled", false},
        {"r2c:f32:65536:inplace", "mirrored half spectrum", false},
        {"r2c:f64:16875x2:axes=0", "mirrored half spectrum", true},
        {"c2c:f32:3x163840:axes=1:limit=1500000:scratch", "for every 1 along axis 0", false},
    };
    check_examples(examples, COUNT(examples));
}

static void narrow_axes(void) {
    static const example examples[] = {
        {"c2c:f32:32768x9:axes=0:inplace", "digits swapped", true},
        {"r2c:f64:14400x9:norm=ortho:signal=-10,1", "digits swapped", false},
    };
    check_examples(examples, COUNT(examples));
}

/* Among these are a short last section, a short last tile, both convolutions, and maps. */
static void divided_tiles(void) {
    static const example examples[] = {
        {"c2c:f32:8192x45:axes=0:inplace", "in each of", true},
        {"c2c:f64:9375x29:axes=0:forward", "in each of", false},
        {"c2c:f32:7967x45:axes=0:inverse", "Rader.*in each of", false},
        {"c2c:f32:6680x45:axes=0:inplace:forward", "Bluestein.*in each of", false},
        {"c2c:f16:7000x48:axes=0:lengths=7700,0:centered:forward", "mapped.*in each of", false},
    };
    if (is_sm_90()) {
        check_examples(examples, COUNT(examples));
    }
}

static void long_convolutions(void) {
    static const example examples[] = {
        {"c2c:f64:7013:inplace", "multiplied.*while planning", false},
        {"r2c:f64:7013", "half spectrum, multiplied.*while planning", true},
        {"r2c:f64:14026:inplace", "half spectrum, multiplied.*while planning", false},
    };
    check_examples(examples, COUNT(examples));
}

static void staging(void) {
    static const example examples[] = {
        {"r2c:f32:6x10:axes=1:signal=10,1:inplace", "-> staging.*copy: staging", false},
        {"r2c:f32:12x7x10:axes=0,2:inverse:limit=4000", "for every.*-> staging", false},
        {"r2c:f32:12x7x10:axes=0,2:inverse:overwrite", "input [^\n]* -> input", false},
        {"r2c:f32:4x1000:signal=1002,1:spectrum=501,0:inplace", "input [^\n]* -> (staging|shared)",
         false},
        {"c2c:f64:40x1:axes=1:spectrum=-2,1", "copy: input", true},
    };
    check_examples(examples, COUNT(examples));
}

static const test_case tests[] = {
    {"direct", direct},
    {"convolutions", convolutions},
    {"real_rows", real_rows},
    {"long_axes", long_axes},
    {"long_convolutions", long_convolutions},
    {"staging", staging},
    {"narrow_axes", narrow_axes},
    {"divided_tiles", divided_tiles},
};
TEST_MAIN(tests)
