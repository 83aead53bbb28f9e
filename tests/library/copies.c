/* surefft_copy_in and surefft_copy_out over many layouts, against a plain loop over elements. */
#include "fixture.h"
#include "random_problem.h"

#include <stdlib.h>
#include <string.h>

enum {
    GAP = 0xa5
};

/* A side's layout. If it is planar, each real number counts as an element. */
typedef struct {
    surefft_layout layout;
    int64_t imaginary;
} elements;

static elements elements_of(const fixture *f, surefft_side side) {
    const int64_t offsets[] = {f->problem.signal_imaginary_offset,
                               f->problem.spectrum_imaginary_offset, 0};
    elements found = {f->layout[side], offsets[side < SUREFFT_FILTER ? side : SUREFFT_FILTER]};
    found.layout.element_bytes /= found.imaginary ? 2 : 1;
    return found;
}

/* Where the element with a row-major number lies in the buffer, in bytes. */
static size_t place_of(const elements *side, int64_t element) {
    const surefft_layout *layout = &side->layout;
    int64_t place = element % 2 * side->imaginary;
    element /= side->imaginary ? 2 : 1;
    for (int axis = layout->rank - 1; axis >= 0; axis--) {
        place += element % layout->shape[axis] * layout->strides[axis];
        element /= layout->shape[axis];
    }
    return (size_t)((int64_t)layout->offset + place * layout->element_bytes);
}

/* Random bytes in the elements, GAP elsewhere. Returns whether two elements share a place. */
static bool make_image(const elements *side, size_t count, unsigned char *image) {
    const surefft_layout *layout = &side->layout;
    bool overlaps = false;
    uint64_t state = count;
    memset(image, GAP, layout->bytes);
    for (size_t element = 0; element < count; element++) {
        unsigned char *bytes = image + place_of(side, (int64_t)element);
        overlaps |= bytes[0] != GAP;
        for (int i = 0; i < layout->element_bytes; i++) {
            bytes[i] = (unsigned char)random_between(&state, 0, GAP - 1);
        }
    }
    return overlaps;
}

static void check_side(const fixture *f, surefft_side side) {
    const elements all = elements_of(f, side);
    const surefft_layout *layout = &all.layout;
    const size_t width = (size_t)layout->element_bytes;
    const size_t bytes = fixture_packed_bytes(f, side);
    unsigned char *image = must_allocate(layout->bytes, 1);
    unsigned char *packed = must_allocate(bytes + 1, 1);
    const bool overlaps = make_image(&all, bytes / width, image);
    const surefft_buffer host = surefft_wrap(image, layout->bytes);
    EXPECT_OK(surefft_copy_bytes(f->plan, &f->buffer[side], &host));
    packed[bytes] = GAP;
    EXPECT_OK(surefft_copy_out(f->plan, side, &f->buffer[side], packed, bytes + 1));
    bool right = packed[bytes] == GAP;
    for (size_t i = 0; i < bytes / width; i++) {
        right &= memcmp(packed + i * width, image + place_of(&all, (int64_t)i), width) == 0;
    }
    EXPECT_THAT(right, "%s: side %d is copied out wrongly", token_of(&f->problem).text, (int)side);

    fixture_set_bytes(f, side, GAP);
    EXPECT_ERROR(surefft_copy_in(f->plan, side, &f->buffer[side], packed, bytes),
                 overlaps ? SUREFFT_ERROR_OVERLAP : SUREFFT_OK, NULL);
    unsigned char *found = fixture_keep_bytes(f, side);
    EXPECT_THAT(overlaps || memcmp(found, image, layout->bytes) == 0,
                "%s: side %d is copied in wrongly", token_of(&f->problem).text, (int)side);
    free(found);
    free(packed);
    free(image);
}

static void check_copies(surefft_problem problem) {
    problem.window = SUREFFT_NO_WINDOW; /* a custom one has no values */
    fixture f = fixture_open(problem);
    for (int side = 0; side < f.side_count; side++) {
        check_side(&f, (surefft_side)side);
    }
    fixture_close(&f);
}

/* Copies know nothing of the transform, so it is of one point, and few kernels are compiled. */
static void chosen_layouts(void) {
    static const char *const tokens[] = {
        "r2c:f32:5x7x1:inplace",
        "r2c:f32:30x20x1:signal=1,30,1:spectrum=23,1,1",
        "r2c:f32:30x20x1:signal=-41,2,1:spectrum=-1,-31,1",
        "r2c:f32:30x20x1:signal=3,1,1:spectrum=20,1,1",
        "r2c:f32:30x20x1:signal=0,1,1:spectrum=-20,1,1",
        "c2c:f32:30x20x1:signal=1,30,1:imaginary=-700,601",
        "c2c:f64:1500x1000x1:signal=1001,1,1:spectrum=1,1501,1",
    };
    for (int i = 0; i < COUNT(tokens); i++) {
        check_copies(test_problem("%s:axes=-1:forward", tokens[i]));
    }
}

static void random_layouts(void) {
    const uint64_t count = device_is_cpu() ? 1500 : 6;
    for (uint64_t seed = 1; seed <= count; seed++) {
        check_copies((seed % 3 ? random_problem
                               : random_problem_with_options)(seed, seed % 50 ? 2000 : 400000));
    }
}

static const test_case tests[] = {
    {"chosen_layouts", chosen_layouts},
    {"random_layouts", random_layouts},
};
TEST_MAIN(tests)
