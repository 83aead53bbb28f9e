/* Counts in mixed radix, and keeps a weighted sum of the digits, with no division. */
#ifndef SF_ODOMETER_H
#define SF_ODOMETER_H

/* A zeroed odometer has no digits. The highest digit never wraps around. */
typedef struct {
    int sum;
    int count;
    struct {
        int value, radix, weight;
    } digit[16]; /* the lowest first */
} sf_odometer;

static inline void sf_odometer_add_digit(sf_odometer *odometer, int radix, int weight) {
    odometer->digit[odometer->count].radix = radix;
    odometer->digit[odometer->count++].weight = weight;
}

/* Returns the sum, and then counts one further. */
static inline int sf_odometer_next(sf_odometer *odometer) {
    const int sum = odometer->sum;
    for (int d = 0; d < odometer->count; d++) {
        odometer->sum += odometer->digit[d].weight;
        if (++odometer->digit[d].value < odometer->digit[d].radix || d + 1 == odometer->count) {
            break;
        }
        odometer->sum -= odometer->digit[d].radix * odometer->digit[d].weight;
        odometer->digit[d].value = 0;
    }
    return sum;
}

#endif
