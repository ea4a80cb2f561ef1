/*
 * A convolution along time with its max pooling. Rescaling keeps order, so the sums are pooled and only
 * the largest is rescaled.
 *
 * Weights lie two filters at a time: [filter / 2][tap][channel][filter % 2]. Zero weights make the
 * numbers of filters and channels even.
 */
#ifndef WW_CONVOLUTION_H
#define WW_CONVOLUTION_H

#include "layout.h"
#include "rescale.h"

/* Output t is the largest sum at positions t * stride + (0 to pool - 1).
 * At position p, tap k reads the input at time start + p + k * dilation. */
struct convolution {
    int filters, taps, dilation, start, pool, stride;
    struct activation range;
    struct layout in, out;
};

/* A function made from correlate.inc. */
typedef void correlation(const int16_t *in, const int8_t *weights, int32_t *widened, void *out,
                         const struct fused_filter *filters);

INLINE int weights_per_tap(const struct convolution *shape)
{
    return 2 * (shape->in.channels + shape->in.channels % 2);
}

INLINE const int8_t *weights_of(const struct convolution *shape, const int8_t *weights, unsigned filter)
{
    return weights + filter / 2 * shape->taps * weights_per_tap(shape) + filter % 2;
}

INLINE int32_t larger(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

#if WW_DSP
#include "convolution_dsp.h"
#else
#include "convolution_plain.h"
#endif

#endif
