#pragma once

// Compiles a function for AVX-512, AVX2 and plain x86-64, chosen when the program loads. OpenMP
// regions are not cloned, so this goes on the functions that they call.
#if defined(__x86_64__) && !defined(__clang__) && __GNUC__ >= 12
#define VQ_VECTORISED __attribute__((target_clones("arch=x86-64-v4", "arch=x86-64-v3", "default")))
#else
#define VQ_VECTORISED
#endif
