/* Tells what kind of memory an address lies in. */
#ifndef FAULTS_MAPPING_H
#define FAULTS_MAPPING_H

#pragma GCC visibility push(hidden)

enum memory { MEMORY_ORDINARY, MEMORY_STACK, MEMORY_STATIC, MEMORY_READ_ONLY, MEMORY_FILE };

enum memory memory_at(const void *address);

#pragma GCC visibility pop

#endif
