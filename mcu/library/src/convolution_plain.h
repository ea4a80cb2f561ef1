/* The kernels of convolution.h for any core. One loop serves every shape. */

INLINE int32_t sum_at(const struct convolution *shape, const int8_t *weights, const int16_t *in, int position)
{
    int32_t sum = 0;
    for (int k = 0; k < shape->taps; k++) {
        int time = shape->start + position + k * shape->dilation;
        if (time < 0 || time >= shape->in.length)
            continue;
        for (int c = 0; c < shape->in.channels; c++)
            sum += weights[k * weights_per_tap(shape) + 2 * c] * in[offset_of(&shape->in, time, c)];
    }
    return sum;
}

/* Takes either kind of filters. */
INLINE void convolve_plain(const struct convolution *shape, const int8_t *weights, const struct filter *filters,
                           const struct fused_filter *fused, const int16_t *in, int16_t *out)
{
    for (int f = 0; f < shape->filters; f++) {
        clear_padding(&shape->out, out + channel_offset(&shape->out, f));
        for (int t = 0; t < shape->out.length; t++) {
            int32_t best = INT32_MIN;
            for (int p = 0; p < shape->pool; p++)
                best = larger(best, sum_at(shape, weights_of(shape, weights, f), in, t * shape->stride + p));
            out[offset_of(&shape->out, t, f)] =
                fused ? rescale_fused(&shape->range, fused[f], best) : rescale(&shape->range, filters[f], best);
        }
    }
}

#define convolve_fused(shape, correlate, scratch, weights, filters, in, out) \
    convolve_plain(shape, weights, 0, filters, in, out)
#define convolve_tiles(shape, correlate, scratch, weights, filters, in, out) \
    convolve_plain(shape, weights, filters, 0, in, out)
#define convolve_signal(shape, weights, filters, in, out) convolve_plain(shape, weights, filters, 0, in, out)
