/* Builds a butterfly by running a transform on symbols, and printing each step that it takes.
 *
 * A value is a constant times a named variable. Multiplying by a constant only changes the first,
 * and adding gives s a + t b = s (a + (t/s) b), so nearly every step is one fused multiply-add
 * (Linzer and Feig, "Modified FFTs for fused multiply-add architectures", 1993). A zero has the
 * constant 0, and folds away. */
#include "butterfly/butterfly.h"

#include "base/integers.h"
#include "base/roots.h"

#include <math.h>

typedef struct {
    long double factor;
    int name;
} value;

typedef struct {
    value re, im;
} number;

typedef struct {
    FILE *out;
    int names;
    int streamed;     /* the radix, or 0. Input i then has the names 2 i and 2 i + 1. */
    uint64_t fetched; /* bit i: input i */
} printer;

static const value zero = {0, 0};

static bool is_unit(long double factor) {
    return fabsl(fabsl(factor) - 1) < 1e-17L;
}

/* In hexadecimal with a whole mantissa: exact, and free of the locale's decimal mark. */
static void print_times(printer *p, long double magnitude) {
    int exponent;
    const double fraction = frexp((double)magnitude, &exponent);
    fprintf(p->out, "(scalar)0x%llxp%d * ", (unsigned long long)ldexp(fraction, 53), exponent - 53);
}

static void print_term(printer *p, long double magnitude, int name) {
    if (!is_unit(magnitude)) {
        print_times(p, magnitude);
    }
    fprintf(p->out, "t%d;\n", name);
}

static void fetch(printer *p, value a) {
    const int i = a.name / 2;
    if (i < p->streamed && !(p->fetched >> i & 1)) {
        p->fetched |= (uint64_t)1 << i;
        fprintf(p->out, "    const point v%d = fetch(io, %d);\n", i, i);
        fprintf(p->out, "    const lanes t%d = v%d.re, t%d = v%d.im;\n", 2 * i, i, 2 * i + 1, i);
    }
}

static int declare(printer *p) {
    fprintf(p->out, "    const lanes t%d = ", p->names);
    return p->names++;
}

static value scale(value a, long double factor) {
    return (value){a.factor * factor, a.name};
}

static value add(printer *p, value a, value b) {
    if (a.factor == 0 || b.factor == 0) {
        return a.factor == 0 ? b : a;
    }
    /* The larger constant stays outside; of two equal ones, the positive. */
    const bool tie = is_unit(b.factor / a.factor);
    if (tie ? a.factor < 0 : fabsl(b.factor) > fabsl(a.factor)) {
        const value larger = b;
        b = a;
        a = larger;
    }
    const long double ratio = b.factor / a.factor;
    fetch(p, a);
    fetch(p, b);
    const int name = declare(p);
    fprintf(p->out, "t%d %c ", a.name, ratio < 0 ? '-' : '+');
    print_term(p, fabsl(ratio), b.name);
    return (value){a.factor, name};
}

/* Spends a multiplication to make the constant 1 or -1. */
static value settle(printer *p, value a) {
    if (a.factor == 0 || is_unit(a.factor)) {
        return a;
    }
    fetch(p, a);
    const int name = declare(p);
    print_term(p, fabsl(a.factor), a.name);
    return (value){a.factor < 0 ? -1 : 1, name};
}

/* a + factor b */
static number add_scaled(printer *p, number a, long double factor, number b) {
    const value re = add(p, a.re, scale(b.re, factor));
    const value im = add(p, a.im, scale(b.im, factor));
    return (number){re, im};
}

static number times_i(number a) {
    return (number){scale(a.im, -1), a.re};
}

static number rotate(printer *p, number a, sf_wide w) {
    const number scaled = {scale(a.re, w.re), scale(a.im, w.re)};
    return add_scaled(p, scaled, w.im, times_i(a));
}

/* Takes bin k of a transform of n points, which is an output if that is the whole butterfly. */
static void deliver(printer *p, int n, int k, number a) {
    if (n == p->streamed) {
        const value re = settle(p, a.re);
        const value im = settle(p, a.im);
        fprintf(p->out, "    deliver(io, %d, (point){{%st%d, %st%d}});\n", k,
                re.factor < 0 ? "-" : "", re.name, im.factor < 0 ? "-" : "", im.name);
    }
}

/* With s_j = x_j + x_(n-j) and d_j = x_j - x_(n-j), bins k and n - k are
 * x_0 + sum Re w(jk) s_j  +-  i sum Im w(jk) d_j. */
static void odd_prime(printer *p, number *x, int n) {
    number sums[SF_MAX_RADIX / 2];
    number differences[SF_MAX_RADIX / 2];
    sf_wide roots[SF_MAX_RADIX];
    const number first = x[0];
    for (int j = 0; j < n; j++) {
        roots[j] = sf_root(j, n);
    }
    for (int j = 1; j <= n / 2; j++) {
        sums[j] = add_scaled(p, x[j], 1, x[n - j]);
        differences[j] = add_scaled(p, x[j], -1, x[n - j]);
        x[0] = add_scaled(p, x[0], 1, sums[j]);
    }
    deliver(p, n, 0, x[0]);
    for (int k = 1; k <= n / 2; k++) {
        number even = first;
        number odd = {zero, zero};
        for (int j = 1; j <= n / 2; j++) {
            even = add_scaled(p, even, roots[j * k % n].re, sums[j]);
            odd = add_scaled(p, odd, roots[j * k % n].im, differences[j]);
            /* Ratios of sines would make n^2 / 4 different constants, and plain sines make n / 2.
             */
            if (n > 7) {
                odd.re = settle(p, odd.re);
                odd.im = settle(p, odd.im);
            }
        }
        x[k] = add_scaled(p, even, 1, times_i(odd));
        x[n - k] = add_scaled(p, even, -1, times_i(odd));
        deliver(p, n, k, x[k]);
        deliver(p, n, n - k, x[n - k]);
    }
}

/* A composite n is split as outer * inner: by a whole prime power where that leaves something,
 * since coprime factors need no twiddles, else by 4 or the prime. Returns n for a prime. */
static int outer_factor(int n) {
    const int prime = sf_smallest_factor(n);
    int power = prime;
    while (n % (power * prime) == 0) {
        power *= prime;
    }
    if (power < n) {
        return power;
    }
    return prime == 2 && n > 4 ? 4 : prime;
}

static void transform(printer *p, number *x, int n);

/* `outer` transforms of `inner` points, then the reverse. Coprime factors use Good's index maps;
 * the others use Cooley and Tukey's, with twiddles between. */
static void composite(printer *p, number *x, int outer, int inner) {
    const int n = outer * inner;
    const bool coprime = sf_gcd(outer, inner) == 1;
    number rows[SF_MAX_RADIX];
    for (int a = 0; a < outer; a++) {
        for (int b = 0; b < inner; b++) {
            rows[a * inner + b] = x[(a * (coprime ? inner : 1) + b * outer) % n];
        }
        transform(p, &rows[(int64_t)a * inner], inner);
    }
    for (int b = 0; b < inner; b++) {
        number column[SF_MAX_RADIX];
        for (int a = 0; a < outer; a++) {
            column[a] = rotate(p, rows[a * inner + b], sf_root(coprime ? 0 : a * b, n));
        }
        transform(p, column, outer);
        for (int k = b; k < n; k += inner) {
            x[k] = column[coprime ? k % outer : k / inner];
            deliver(p, n, k, x[k]);
        }
    }
}

static void transform(printer *p, number *x, int n) {
    if (n == 2) {
        const number first = x[0];
        x[0] = add_scaled(p, first, 1, x[1]);
        x[1] = add_scaled(p, first, -1, x[1]);
        deliver(p, n, 0, x[0]);
        deliver(p, n, 1, x[1]);
    } else if (n > 2 && outer_factor(n) == n) {
        odd_prime(p, x, n);
    } else if (n > 2) {
        composite(p, x, outer_factor(n), n / outer_factor(n));
    }
}

static value read_input(printer *p, int index, const char *part) {
    const int name = declare(p);
    fprintf(p->out, "v[%d].%s;\n", index, part);
    return (value){1, name};
}

static void write_output(printer *p, int index, const char *part, value a) {
    fprintf(p->out, "    v[%d].%s = %s", index, part, a.factor < 0 ? "-" : "");
    if (a.factor == 0) {
        fputs("0;\n", p->out);
    } else {
        print_term(p, fabsl(a.factor), a.name);
    }
}

void sf_butterfly_print_streamed(FILE *out, int radix) {
    printer p = {out, 2 * radix, radix, 0};
    number x[SF_MAX_RADIX] = {0};
    for (int i = 0; i < radix; i++) {
        x[i] = (number){{1, 2 * i}, {1, 2 * i + 1}};
    }
    transform(&p, x, radix);
}

void sf_butterfly_print(FILE *out, sf_butterfly butterfly) {
    printer p = {.out = out};
    number x[SF_MAX_RADIX] = {0};
    for (int i = 0; i < butterfly.live; i++) {
        x[i].re = read_input(&p, i, "re");
        x[i].im = butterfly.real ? zero : read_input(&p, i, "im");
    }
    transform(&p, x, butterfly.radix);
    for (int i = 0; i < butterfly.radix; i++) {
        write_output(&p, i, "re", x[i].re);
        write_output(&p, i, "im", x[i].im);
    }
}

int sf_butterfly_cost(int radix) {
    if (radix <= 2) {
        return 4 * (radix - 1);
    }
    const int outer = outer_factor(radix);
    const int inner = radix / outer;
    if (inner == 1) {
        return (radix - 1) * (radix + (radix > 7 ? 4 : 3));
    }
    const bool twiddled = radix > 4 && sf_gcd(outer, inner) > 1;
    const int twiddles = twiddled ? 2 * (outer - 1) * (inner - 1) : 0;
    return outer * sf_butterfly_cost(inner) + inner * sf_butterfly_cost(outer) + twiddles;
}
