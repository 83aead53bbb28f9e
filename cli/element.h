/* The kinds of number that a .npy file may hold, and their conversion for a transform. */
#ifndef CLI_ELEMENT_H
#define CLI_ELEMENT_H

#include <stdbool.h>
#include <stddef.h>
#include <surefft.h>

typedef struct {
    char kind;    /* NumPy's letter: b (bool), i, u, f or c */
    bool swapped; /* not in this machine's byte order */
    size_t bytes;
} element_type;

/* Reads a type such as "<f4". Returns NULL, or else a name for what cannot be transformed. */
const char *element_parse(const char *text, element_type *type);

/* The byte order of this machine, as NumPy marks it. */
char element_native_order(void);

/* The real or complex type in which SciPy transforms `source`. */
element_type element_promote(element_type source, bool is_complex);

/* float16 in this machine's byte order, and whether a type is float16 in either. */
extern const element_type element_half;
bool element_is_half(element_type type);

/* Bool counts as an integer. */
bool element_is_integer(element_type type);

/* Of a promoted type, or of element_half. */
surefft_precision element_precision(element_type type);

/* `to_type` is a promotion of `from_type`, or both are float16. Imaginary parts that the source
 * lacks are not written, and the source is left in this machine's byte order. */
void element_convert(void *to, element_type to_type, void *from, element_type from_type,
                     size_t count);

/* Rounds `count` values of f32 or f64, which lie `step` elements apart, to whole numbers. Where the
 * true values are whole, that removes any error below 1/2, and can at most double a larger one. */
void element_round(void *values, element_type type, size_t count, size_t step);

/* Whether all of `count` real values are whole numbers. */
bool element_are_whole(const void *values, element_type type, size_t count);

#endif
