/* Problems that are chosen for the part of a GPU's planner that they reach. */
#ifndef EXAMPLE_H
#define EXAMPLE_H

#include "check.h"

typedef struct {
    const char *token;
    const char *reaches; /* a regular expression that the text of a GPU plan must match */
    bool misaligned;
} example;

/* Checks them against the reference, and on a GPU also the bits of the general kernel. */
void check_examples(const example *examples, int count);

/* Whether the device is the GPU that some examples need. If not, this marks the test as skipped. */
bool is_sm_90(void);

#endif
