// Layers with int8 weights, for inputs that are bytes with 128 for zero. Sums are exact, so every instruction set
// gives the same bits, and no row's result depends on the others.
#pragma once
#include <stddef.h>

#include "dense.h"
#if defined(__x86_64__)
#include <immintrin.h>
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>
#endif

#define PANEL 64      // outputs whose weights are stored together; in an LSTM, the four gates of BLOCK units
#define MOST_ROWS 48  // in one call

// A row of inputs comes in two pieces, each a number of fours. No weight is beyond 64, so that the sum of two
// products fits 16 bits.
typedef struct {
    int n_panels, n_fours[2];
    const int8_t* weights;   // [panel][four][PANEL][4]
    const int32_t* offsets;  // which take the inputs' 128 out of the sums
    const float *scales, *bias;
} ByteLayer;

// Each of these adds the products of four inputs and four weights to every sum. A tile has ROWS by VECTORS registers.
struct PortableDot {
    enum { BYTES = 16, ROWS = 2, VECTORS = 4, NEEDS_OFFSETS = true };
    typedef int32_t Sums __attribute__((vector_size(16), aligned(1), may_alias));
    typedef int16_t Pairs __attribute__((vector_size(16)));
    static inline void spread(Sums& inputs, int32_t four) { inputs = Sums{} + four; }
    static inline void add(Sums& sums, const Sums& inputs, const Sums& weights) {
        Pairs x = (Pairs)inputs, w = (Pairs)weights;
        Sums pairs = (Sums)((x & 255) * (w << 8 >> 8) + (x >> 8 & 255) * (w >> 8));
        sums += (pairs << 16 >> 16) + (pairs >> 16);
    }
};
#if defined(__x86_64__)
#define AVX2 __attribute__((target("avx2")))
#define VNNI __attribute__((target("avx512f,avx512bw,avx512vl,avx512vnni")))
struct Avx2Dot {
    enum { BYTES = 32, ROWS = 4, VECTORS = 2, NEEDS_OFFSETS = true };
    typedef int32_t Sums __attribute__((vector_size(32), aligned(1), may_alias));
    AVX2 static inline void spread(Sums& inputs, int32_t four) { inputs = (Sums)_mm256_set1_epi32(four); }
    AVX2 static inline void add(Sums& sums, const Sums& inputs, const Sums& weights) {
        sums += (Sums)_mm256_madd_epi16(_mm256_maddubs_epi16((__m256i)inputs, (__m256i)weights), _mm256_set1_epi16(1));
    }
};
struct VnniDot {
    enum { BYTES = 64, ROWS = 6, VECTORS = 4, NEEDS_OFFSETS = true };
    typedef int32_t Sums __attribute__((vector_size(64), aligned(1), may_alias));
    VNNI static inline void spread(Sums& inputs, int32_t four) { inputs = (Sums)_mm512_set1_epi32(four); }
    VNNI static inline void add(Sums& sums, const Sums& inputs, const Sums& weights) {
        asm("vpdpbusd %2, %1, %0" : "+v"(sums) : "v"(inputs), "v"(weights));  // GCC 12 spills around the intrinsic
    }
};
#elif defined(__aarch64__)
#if defined(__ARM_FEATURE_DOTPROD)
#define SDOT
#define HAS_SDOT true
#else
#if defined(__clang__)
#define SDOT __attribute__((target("dotprod")))
#else
#define SDOT __attribute__((target("arch=armv8.2-a+dotprod")))
#endif
#define HAS_SDOT (getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
#endif
struct ArmDot {
    enum { BYTES = 16, ROWS = 5, VECTORS = 4, NEEDS_OFFSETS = false };  // it takes the 128 out of the inputs
    typedef PortableDot::Sums Sums;
    static inline void spread(Sums& inputs, int32_t four) { inputs = Sums{} + (int32_t)(four ^ 0x80808080); }
    SDOT static inline void add(Sums& sums, const Sums& inputs, const Sums& weights) {
        asm("sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(inputs), "w"(weights));
    }
};
#endif

#define UNROLLED _Pragma("GCC unroll 8")

// One panel of ROWS rows, scaled but without the bias.
template <class Dot, int ROWS>
LOOP void multiply_tile(const ByteLayer* layer, int panel, const uint8_t* const* rows, float (*out)[PANEL]) {
    typedef typename Dot::Sums Sums;
    typedef typename Block<Dot::BYTES>::Floats Floats;
    const int n_vectors = PANEL * 4 / Dot::BYTES, n_fours = layer->n_fours[0] + layer->n_fours[1];
    const Sums* offsets = (const Sums*)layer->offsets + panel * n_vectors;
    const Floats* scales = (const Floats*)layer->scales + panel * n_vectors;
    for (int first = 0; first < n_vectors; first += Dot::VECTORS) {
        const Sums* weights = (const Sums*)layer->weights + (size_t)panel * n_fours * n_vectors + first;
        Sums sums[ROWS][Dot::VECTORS];
        UNROLLED for (int row = 0; row < ROWS; row++)
            UNROLLED for (int i = 0; i < Dot::VECTORS; i++) sums[row][i] = Dot::NEEDS_OFFSETS ? offsets[first + i] : Sums{};
        UNROLLED for (int piece = 0; piece < 2; piece++)
            for (ptrdiff_t at = 0, end = 4 * layer->n_fours[piece]; at < end; at += 4, weights += n_vectors)
                UNROLLED for (int row = 0; row < ROWS; row++) {
                    int32_t four;
                    memcpy(&four, rows[2 * row + piece] + at, 4);
                    Sums inputs;
                    Dot::spread(inputs, four);
                    UNROLLED for (int i = 0; i < Dot::VECTORS; i++) Dot::add(sums[row][i], inputs, weights[i]);
                }
        UNROLLED for (int row = 0; row < ROWS; row++)
            UNROLLED for (int i = 0; i < Dot::VECTORS; i++)
                ((Floats*)out[row])[first + i] = __builtin_convertvector(sums[row][i], Floats) * scales[first + i];
    }
}

template <class Dot>
LOOP void multiply_panel(const ByteLayer* layer, int panel, const uint8_t* const* rows, int n, float (*out)[PANEL]) {
    int row = 0;
    for (; row + Dot::ROWS <= n; row += Dot::ROWS) multiply_tile<Dot, Dot::ROWS>(layer, panel, rows + 2 * row, out + row);
    for (; row < n; row++) multiply_tile<Dot, 1>(layer, panel, rows + 2 * row, out + row);
}

// out[row] = leaky ReLU of (sizes[row] * the products + the bias), for all panels.
template <class Dot>
LOOP void dense(const ByteLayer* layer, const uint8_t* const* rows, int n, const float* sizes, float slope, float* out) {
    typedef typename Block<Dot::BYTES>::Floats Floats;
    const int n_vectors = PANEL * 4 / Dot::BYTES;
    alignas(64) float products[MOST_ROWS][PANEL];
    for (int panel = 0; panel < layer->n_panels; panel++) {
        multiply_panel<Dot>(layer, panel, rows, n, products);
        for (int row = 0; row < n; row++)
            for (int i = 0; i < n_vectors; i++) {
                Floats sum = ((Floats*)products[row])[i] * sizes[row] + ((const Floats*)layer->bias)[panel * n_vectors + i];
                ((Floats*)out)[(row * layer->n_panels + panel) * n_vectors + i] = sum > 0 ? sum : sum * slope;
            }
    }
}

// A Padé approximant, within 0.0001 of tanh.
template <typename Floats>
LOOP void take_tanh(Floats& x) {
    const Floats limit = Floats{} + 4.97f;
    x = x < limit ? x : limit;
    x = x > -limit ? x : -limit;
    const Floats s = x * x;
    x *= (((s + 378) * s + 17325) * s + 135135) / (((28 * s + 3150) * s + 62370) * s + 135135);
}

// One step of n sequences. The weights of the sigmoid gates are halved, since sigmoid(x) = (1 + tanh(x / 2)) / 2.
// `cells` and `states` have BLOCK values for each row and panel.
template <class Dot>
LOOP void lstm_step(const ByteLayer* layer, const uint8_t* const* rows, int n, float* cells, uint8_t* states) {
    typedef typename Block<Dot::BYTES>::Floats Floats;
    const int n_vectors = Block<Dot::BYTES>::N;
    alignas(64) float products[MOST_ROWS][PANEL];
    for (int panel = 0; panel < layer->n_panels; panel++) {
        multiply_panel<Dot>(layer, panel, rows, n, products);
        const Floats* bias = (const Floats*)(layer->bias + panel * PANEL);
        for (int row = 0; row < n; row++)
            UNROLLED for (int i = 0; i < 4 * n_vectors; i++) {
                Floats gate = ((Floats*)products[row])[i] + bias[i];
                take_tanh(gate);
                ((Floats*)products[row])[i] = i / n_vectors == 2 ? gate : gate * 0.5f + 0.5f;
            }
        for (int row = 0; row < n; row++) {
            const int place = (row * layer->n_panels + panel) * BLOCK;
            Floats *gates = (Floats*)products[row], *cell = (Floats*)(cells + place);
            for (int i = 0; i < n_vectors; i++) {
                Floats shown = cell[i] = gates[n_vectors + i] * cell[i] + gates[i] * gates[2 * n_vectors + i];
                take_tanh(shown);
                gates[i] = gates[3 * n_vectors + i] * shown * 127 + 128.5f;
            }
            for (int k = 0; k < BLOCK; k++) states[place + k] = (int32_t)products[row][k];
        }
    }
}

// Divides a row by its largest size, which it returns.
LOOP float to_bytes(const float* __restrict row, int n, uint8_t* __restrict out) {
    int32_t largest = 0x358637BD;  // 0.000001; compilers vectorise the maximum of integers but not of floats
    for (int k = 0; k < n; k++) {
        int32_t bits;
        memcpy(&bits, row + k, 4);
        largest = (bits & INT32_MAX) > largest ? bits & INT32_MAX : largest;
    }
    float size;
    memcpy(&size, &largest, 4);
    for (int k = 0; k < n; k++) out[k] = (int32_t)(row[k] * (127 / size) + 128.5f);
    return size;
}

typedef struct {
    void (*dense)(const ByteLayer*, const uint8_t* const*, int, const float*, float, float*);
    void (*lstm_step)(const ByteLayer*, const uint8_t* const*, int, float*, uint8_t*);
    float (*to_bytes)(const float*, int, uint8_t*);
} BytePath;

#define BYTE_PATH(DOT, TARGET)                                                                                          \
    TARGET __attribute__((flatten)) static void DOT##_dense(const ByteLayer* l, const uint8_t* const* r, int n,         \
                                                            const float* s, float a, float* o) {                        \
        dense<DOT>(l, r, n, s, a, o);                                                                                   \
    }                                                                                                                   \
    TARGET __attribute__((flatten)) static void DOT##_step(const ByteLayer* l, const uint8_t* const* r, int n,          \
                                                           float* c, uint8_t* s) {                                      \
        lstm_step<DOT>(l, r, n, c, s);                                                                                  \
    }                                                                                                                   \
    TARGET __attribute__((flatten)) static float DOT##_bytes(const float* r, int n, uint8_t* o) { return to_bytes(r, n, o); } \
    static const BytePath DOT##_path = {DOT##_dense, DOT##_step, DOT##_bytes};

BYTE_PATH(PortableDot, )
#if defined(__x86_64__)
BYTE_PATH(Avx2Dot, AVX2)
BYTE_PATH(VnniDot, VNNI)
#elif defined(__aarch64__)
BYTE_PATH(ArmDot, SDOT)
#endif

// For a place in VECTOR_PATHS.
static const BytePath* byte_path(int number) {
#if defined(__x86_64__)
    if (number) return number == 2 && __builtin_cpu_supports("avx512vnni") ? &VnniDot_path : &Avx2Dot_path;
#elif defined(__aarch64__)
    if (HAS_SDOT) return &ArmDot_path;
#endif
    return &PortableDot_path;
}
