/* Turns a fault in a mapped file into a message and the exit status 1. Such a fault comes when the
 * file has been cut short, or its disk fails. */
#ifndef CLI_MAPPING_FAULTS_H
#define CLI_MAPPING_FAULTS_H

#include <stddef.h>

/* Call these only while no other thread uses a mapping. */
void mapping_faults_watch(const char *start, size_t bytes, const char *path);
void mapping_faults_forget(const char *start);

#endif
