/* NVRTC, loaded when a kernel is first compiled: which one suits the driver and the GPU. */
#ifndef SF_NVRTC_H
#define SF_NVRTC_H

#include "device/cuda/nvrtc_library.h"

/* An NVRTC, and what it compiles to for one GPU. */
typedef struct {
    const sf_nvrtc *library;
    char option[48];
} sf_compiler;

/* Fails if that NVRTC cannot serve the GPU with this driver. */
surefft_status sf_nvrtc_adapt(const sf_nvrtc *library, int architecture, sf_compiler *found);

/* The first NVRTC of the search that sf_nvrtc_adapt accepts. */
surefft_status sf_nvrtc_find(int architecture, sf_compiler *found);

/* Prints all that the search depends on, besides which files there are. */
void sf_nvrtc_describe_search(int architecture, char *text, size_t bytes);

#endif
