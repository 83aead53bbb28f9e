/* The CPU back end. */
#ifndef SF_CPU_ENGINE_H
#define SF_CPU_ENGINE_H

#include "device/device.h"

extern const sf_backend sf_cpu_backend;

#endif
