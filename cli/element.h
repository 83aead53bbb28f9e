/* The kinds of number that a .npy file may hold, and their conversion for a transform. */
#ifndef CLI_ELEMENT_H
#define CLI_ELEMENT_H

#include <stdbool.h>
#include <stddef.h>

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

/* `to_type` is a promotion of `from_type`. Imaginary parts that the source lacks are not written,
 * and the source is left in this machine's byte order. */
void element_convert(void *to, element_type to_type, void *from, element_type from_type,
                     size_t count);

#endif
