// The loops of dense scoring, compiled for the instruction sets of vector.h. All copies give the same bits, and
// no lane's result depends on the others.
#pragma once
#include "vector.h"

#define BLOCK 16  // floats that are summed side by side, whatever the width of a register
#define GROUP 4   // lanes that share each load of a layer's weights

template <int BYTES>
struct Block {
    typedef float Floats __attribute__((vector_size(BYTES), aligned(4), may_alias));
    static const int N = BLOCK * 4 / BYTES;
};

// out[i] = left[i] . right[i], for vectors of `size` floats.
template <int BYTES>
LOOP void dots(const float* const* left, const float* const* right, int n_lanes, int size, float* out) {
    typedef typename Block<BYTES>::Floats Floats;
    typedef float Quad __attribute__((vector_size(16)));
    const int n = Block<BYTES>::N, whole = size & -BLOCK;
    for (int lane = 0; lane < n_lanes; lane++) {
        const float *a = left[lane], *b = right[lane];
        Floats sums[n] = {};
        for (int k = 0; k < whole; k += BLOCK)
            for (int i = 0; i < n; i++) sums[i] += ((const Floats*)(a + k))[i] * ((const Floats*)(b + k))[i];
        Quad quads[4];
        memcpy(quads, sums, sizeof quads);
        Quad quad = (quads[0] + quads[2]) + (quads[1] + quads[3]);
        float sum = (quad[0] + quad[2]) + (quad[1] + quad[3]);
        for (int k = whole; k < size; k++) sum += a[k] * b[k];
        out[lane] = sum;
    }
}

// A hidden layer: `width` rectified sums of `n_summed` rows, then the products of the remaining rows in pairs.
// The layer of `weights` follows, which has `n_padded` columns, a multiple of BLOCK, and the bias as its last row.
typedef struct {
    int n_summed, width, n_products;
    const int* product_widths;
    int n_inputs, n_padded;
    const float* weights;
} Layers;

template <int BYTES>
LOOP void fill_hidden(const Layers* layers, const float* const* rows, float* __restrict out) {
    typedef typename Block<BYTES>::Floats Floats;
    const int width = layers->width, n_summed = layers->n_summed;
    auto rectify = [&](auto sum, int k) __attribute__((always_inline)) {
        const auto zero = sum;
        for (int slot = 0; slot < n_summed; slot++) {
            decltype(sum) term;
            memcpy(&term, rows[slot] + k, sizeof term);
            sum += term;
        }
        sum = sum > zero ? sum : zero;
        memcpy(out + k, &sum, sizeof sum);
    };
    int k = 0;
    for (; k + BYTES / 4 <= width; k += BYTES / 4) rectify(Floats{}, k);
    for (; k < width; k++) rectify(0.0f, k);
    rows += n_summed;
    out += width;
    for (int product = 0; product < layers->n_products; product++, rows += 2) {
        const int size = layers->product_widths[product];
        for (int k = 0; k < size; k++) out[k] = rows[0][k] * rows[1][k];
        out += size;
    }
}

// A batch's vectors outgrow the cache.
LOOP void prefetch_vector(const float* row, int size) {
    for (int k = 0; k < size; k += BLOCK) __builtin_prefetch(row + k, 0, 2);
}

// The scores of up to GROUP lanes, whose rows follow one another. `hidden` has room for GROUP * n_inputs floats.
template <int BYTES>
LOOP void feed_forward(const Layers* layers, const float* const* rows, int n_lanes, float* hidden, int stride,
                       float* out) {
    typedef typename Block<BYTES>::Floats Floats;
    const int n = Block<BYTES>::N, n_inputs = layers->n_inputs, n_padded = layers->n_padded;
    for (int lane = 0; lane < n_lanes; lane++)
        fill_hidden<BYTES>(layers, rows + lane * (layers->n_summed + 2 * layers->n_products), hidden + lane * n_inputs);
    memset(out, 0, sizeof(float) * n_lanes * stride);
    for (int first = 0; first < n_padded; first += BLOCK) {
        const float* weights = layers->weights + first;
        Floats sums[GROUP][n] = {};
        for (int k = 0; k < n_inputs; k++, weights += n_padded)
            for (int lane = 0; lane < GROUP; lane++)
                for (int i = 0; i < n; i++) sums[lane][i] += ((const Floats*)weights)[i] * hidden[lane * n_inputs + k];
        float scores[GROUP][BLOCK];
        for (int lane = 0; lane < GROUP; lane++)
            for (int i = 0; i < n; i++) ((Floats*)scores[lane])[i] = sums[lane][i] + ((const Floats*)weights)[i];
        for (int lane = 0; lane < n_lanes; lane++)
            memcpy(out + lane * stride + first, scores[lane], sizeof(float) * (stride < BLOCK ? stride : BLOCK));
    }
}

// Decoders rely on sums of scores being finite, whatever a model file holds.
LOOP void limit_scores(float* scores, int n) {
    const float largest = 1e6f;
    for (int k = 0; k < n; k++) scores[k] = scores[k] > -largest ? (scores[k] < largest ? scores[k] : largest) : -largest;
}

typedef struct {
    void (*dots)(const float* const*, const float* const*, int, int, float*);
    void (*feed_forward)(const Layers*, const float* const*, int, float*, int, float*);
} DensePath;

#define DENSE_PATH(NAME, BYTES, TARGET)                                                                            \
    TARGET static void NAME##_dots(const float* const* a, const float* const* b, int l, int n, float* o) {         \
        dots<BYTES>(a, b, l, n, o);                                                                                \
    }                                                                                                              \
    TARGET static void NAME##_feed(const Layers* w, const float* const* r, int l, float* h, int s, float* o) {     \
        feed_forward<BYTES>(w, r, l, h, s, o);                                                                     \
        limit_scores(o, l * s);                                                                                    \
    }                                                                                                              \
    static const DensePath NAME##_dense = {NAME##_dots, NAME##_feed};

// In the order of VECTOR_PATHS.
DENSE_PATH(portable, 16, )
#if defined(__x86_64__)
DENSE_PATH(avx2, 32, __attribute__((target("avx2"))))
DENSE_PATH(avx512, 64, __attribute__((target("avx512f,avx512bw,avx512vl"))))
static const DensePath* const DENSE_PATHS[] = {&portable_dense, &avx2_dense, &avx512_dense};
#else
static const DensePath* const DENSE_PATHS[] = {&portable_dense};
#endif
