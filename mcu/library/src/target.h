/* What the compiler and the core offer. Included from C and from assembly. */
#ifndef WW_TARGET_H
#define WW_TARGET_H

/* Define WW_PLAIN_C to leave the DSP instructions unused. Both paths give the same result. */
#if defined(__thumb2__) && defined(__ARM_FEATURE_SIMD32) && !defined(__ARM_BIG_ENDIAN) && !defined(WW_PLAIN_C)
#define WW_DSP 1
#else
#define WW_DSP 0
#endif

/* A kernel is inlined into one function for each shape, where every size becomes a constant. */
#define INLINE static inline __attribute__((always_inline))
#define STEP static __attribute__((noinline))
#define PRAGMA(text) _Pragma(#text)
#define UNROLL(times) PRAGMA(GCC unroll times)

/* Hides where a value came from, so that the compiler keeps it in a register instead of deriving it again. */
#define KEEP(value) __asm__ volatile("" : "+r"(value))

#endif
