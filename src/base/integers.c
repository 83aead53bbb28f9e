/* The number theory of lengths. */
#include "base/integers.h"

#include <errno.h>
#include <stdlib.h>

int64_t sf_gcd(int64_t a, int64_t b) {
    while (b != 0) {
        const int64_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

int sf_smallest_factor(int n) {
    for (int factor = 2; factor <= n / factor; factor++) {
        if (n % factor == 0) {
            return factor;
        }
    }
    return n;
}

int64_t sf_rough_part(int64_t n, int largest) {
    if (n <= 1 || largest < 2) {
        return n;
    }
    n >>= __builtin_ctzll((uint64_t)n);
    for (int64_t factor = 3; factor <= largest && factor * factor <= n; factor += 2) {
        while (n % factor == 0) {
            n /= factor;
        }
    }
    return n <= largest ? 1 : n;
}

int64_t sf_smooth_multiple(int64_t least, int64_t unit, int largest) {
    if (largest == 2) {
        while (unit < least) {
            unit *= 2;
        }
        return unit;
    }
    const int smaller = largest == 3 ? 2 : largest - 2;
    int64_t best = sf_smooth_multiple(least, unit, smaller);
    while (unit < least) {
        unit *= largest;
        best = sf_min(best, sf_smooth_multiple(least, unit, smaller));
    }
    return best;
}

static int64_t power_modulo(int64_t base, int exponent, int modulus) {
    int64_t result = 1;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2) {
            result = result * base % modulus;
        }
        base = base * base % modulus;
    }
    return result;
}

/* The order of g divides prime - 1; it is all of it unless it divides (prime - 1) / factor. */
static bool generates(int g, int prime) {
    for (int rest = prime - 1; rest > 1;) {
        const int factor = sf_smallest_factor(rest);
        if (power_modulo(g, (prime - 1) / factor, prime) == 1) {
            return false;
        }
        rest /= factor;
    }
    return true;
}

int sf_primitive_root(int prime) {
    int g = 1;
    while (!generates(g, prime)) {
        g++;
    }
    return g;
}

bool sf_read_integer(const char **cursor, int64_t *value) {
    const char *digits = *cursor + (**cursor == '-');
    if (*digits < '0' || *digits > '9') {
        return false;
    }
    char *end;
    errno = 0;
    *value = strtoll(*cursor, &end, 10);
    *cursor = end;
    return errno == 0;
}
