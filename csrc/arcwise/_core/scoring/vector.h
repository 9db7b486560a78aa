// The loops of scoring that need vector instructions. Each is written once and compiled for several
// instruction sets; the portable copy is SSE2 on x86-64 and NEON on ARM. All copies give the same bits.
#pragma once
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define LANES 32
#define WIDE 64           // outputs that are summed at a time in a wide row
#define INT16_ROWS 256    // this many int8 values cannot overflow an int16
#define LOOP static inline __attribute__((always_inline))

typedef struct { uint32_t reg, multiplier; } Atom;
typedef struct { uint32_t seed, n_atoms; } Template;
typedef struct {
    const Template* templates;
    const Atom* atoms;    // of all templates, in order
    int n_templates;
    int shift, align;     // a row starts at (hash >> shift) << align
    uint32_t zero_row;    // where dropped features point
} Hashing;

// Multiply-shift hashing of every template in every lane. A feature is dropped, the same way wherever
// it occurs under one salt, with probability dropout / 2^32.
template <int BYTES, int N_LANES>
LOOP void hash_rows(const Hashing* how, const uint32_t* __restrict registers, uint32_t dropout, uint32_t salt,
                    uint32_t* __restrict rows) {
    typedef uint32_t Hashes __attribute__((vector_size(BYTES), aligned(4)));
    const int n = N_LANES * 4 / BYTES, shift = how->shift, align = how->align;
    const uint32_t zero_row = how->zero_row;
    const Atom* atom = how->atoms;
    for (int t = 0; t < how->n_templates; t++, rows += LANES) {
        Hashes hashes[n] = {};
        for (const Atom* end = atom + how->templates[t].n_atoms; atom < end; atom++)
            for (int i = 0; i < n; i++) hashes[i] += ((const Hashes*)(registers + atom->reg * LANES))[i] * atom->multiplier;
        for (int i = 0; i < n; i++) {
            Hashes row = (hashes[i] + how->templates[t].seed) >> shift << align;
            if (dropout) {
                Hashes draw = (row ^ salt) * 0x9E3779B1u;
                Hashes is_dropped = (Hashes)((draw ^ draw >> 15) * 0x85EBCA6Bu < dropout);
                row ^= (row ^ zero_row) & is_dropped;
            }
            ((Hashes*)rows)[i] = row;
        }
    }
}

LOOP void prefetch_rows(const void* table, size_t unit, const uint32_t* rows, int n_templates, int n_lanes) {
    for (int t = 0; t < n_templates; t++, rows += LANES)
        for (ptrdiff_t i = 0; i < n_lanes; i += 4)
            for (ptrdiff_t k = 0; k < 4; k++) __builtin_prefetch((const char*)table + unit * rows[i + k], 0, 2);
}

// The add_ loops sum several lanes or outputs at once, which keeps many cache misses in flight.
// They use plain loads, since gather instructions are slower on most CPUs.

// One output of eight lanes.
template <typename Weight>
LOOP void add_singles(const Weight* table, const uint32_t* rows, int n_rows, float scale, float* out) {
    decltype(Weight() + 0) sums[8] = {};
    for (int t = 0; t < n_rows; t++, rows += LANES)
        for (int lane = 0; lane < 8; lane++) sums[lane] += table[rows[lane]];
    for (int lane = 0; lane < 8; lane++) out[lane] += sums[lane] * scale;
}

// WIDE outputs of one lane, in registers of BYTES bytes. Shifts split a pair of int8 into two int16.
template <int BYTES>
LOOP void add_wide(const int8_t* table, const uint32_t* rows, int n_rows, float scale, float* __restrict out) {
    typedef int16_t Pairs __attribute__((vector_size(BYTES), aligned(1), may_alias));
    Pairs even[WIDE / BYTES] = {}, odd[WIDE / BYTES] = {};
    for (int t = 0; t < n_rows; t++)
        for (int k = 0; k < WIDE / BYTES; k++) {
            Pairs pairs = ((const Pairs*)(table + rows[t * LANES]))[k];
            even[k] += pairs << 8 >> 8;
            odd[k] += pairs >> 8;
        }
    int16_t sums[2][WIDE / 2];
    memcpy(sums[0], even, WIDE);
    memcpy(sums[1], odd, WIDE);
    for (int k = 0; k < WIDE / 2; k++) {
        out[2 * k] += sums[0][k] * scale;
        out[2 * k + 1] += sums[1][k] * scale;
    }
}

template <int BYTES>
LOOP void add_wide(const float* table, const uint32_t* rows, int n_rows, float scale, float* __restrict out) {
    typedef float Floats __attribute__((vector_size(BYTES), aligned(4)));
    Floats sums[WIDE * 4 / BYTES] = {};
    for (int t = 0; t < n_rows; t++)
        for (int k = 0; k < WIDE * 4 / BYTES; k++) sums[k] += ((const Floats*)(table + rows[t * LANES]))[k];
    for (int k = 0; k < WIDE * 4 / BYTES; k++) ((Floats*)out)[k] += sums[k] * scale;
}

// Four outputs of four lanes.
LOOP void add_quads(const int8_t* table, const uint32_t* rows, int n_rows, float scale, float* out, int stride) {
    typedef int32_t Quads __attribute__((vector_size(16)));
    typedef int16_t Pairs __attribute__((vector_size(16)));
    typedef int32_t Quad __attribute__((aligned(1), may_alias));
    Pairs even = {}, odd = {};
    for (int t = 0; t < n_rows; t++, rows += LANES) {
        Pairs pairs = (Pairs)(Quads){*(const Quad*)(table + rows[0]), *(const Quad*)(table + rows[1]),
                                     *(const Quad*)(table + rows[2]), *(const Quad*)(table + rows[3])};
        even += pairs << 8 >> 8;
        odd += pairs >> 8;
    }
    for (int i = 0; i < 8; i++) {
        out[i / 2 * stride + i % 2 * 2] += even[i] * scale;
        out[i / 2 * stride + i % 2 * 2 + 1] += odd[i] * scale;
    }
}

LOOP void add_quads(const float* table, const uint32_t* rows, int n_rows, float scale, float* out, int stride) {
    typedef float Quad __attribute__((vector_size(16), aligned(4)));
    Quad sums[4] = {};
    for (int t = 0; t < n_rows; t++, rows += LANES)
        for (int lane = 0; lane < 4; lane++) sums[lane] += *(const Quad*)(table + rows[lane]);
    for (int lane = 0; lane < 4; lane++) *(Quad*)(out + lane * stride) += sums[lane] * scale;
}

// out[lane * stride + k] = scale * the sum over templates of table[rows[template][lane] + k].
// The stride is 1, 4, 8 or a multiple of WIDE, and `out` has room for LANES lanes.
template <int BYTES, typename Weight>
LOOP void sum_rows(const Weight* table, const uint32_t* rows, int n_templates, int n_lanes, int stride, float scale,
                   float* out) {
    memset(out, 0, sizeof(float) * stride * (stride < WIDE ? LANES : n_lanes));
    for (int first = 0; first < n_templates; first += INT16_ROWS, rows += INT16_ROWS * LANES) {
        int n = n_templates - first < INT16_ROWS ? n_templates - first : INT16_ROWS;
        if (stride == 1)
            for (int i = 0; i < n_lanes; i += 8) add_singles(table, rows + i, n, scale, out + i);
        else if (stride < WIDE)
            for (int i = 0; i < n_lanes; i += 4)
                for (int k = 0; k < stride; k += 4) add_quads(table + k, rows + i, n, scale, out + i * stride + k, stride);
        else
            for (int i = 0; i < n_lanes; i++)
                for (int k = 0; k < stride; k += WIDE)
                    add_wide<BYTES>(table + k, rows + i, n, scale, out + i * stride + k);
    }
}

// The first index of the largest scores[k] + penalties[k]; n is a multiple of WIDE.
LOOP int best_index(const float* scores, const float* penalties, int n) {
    // Compilers vectorise the maximum of integers but not of floats, so compare order-preserving bits.
    auto key = [&](int k) __attribute__((always_inline)) {
        float value = scores[k] + penalties[k];
        int32_t bits;
        memcpy(&bits, &value, sizeof bits);
        return bits ^ (bits >> 31 & INT32_MAX);
    };
    int32_t best = INT32_MIN, index = n;
    n &= -WIDE;
    for (int k = 0; k < n; k++) best = key(k) > best ? key(k) : best;
    for (int k = 0; k < n; k++) {
        int32_t candidate = key(k) == best ? k : n;
        index = candidate < index ? candidate : index;
    }
    return index;
}

typedef struct {
    const char* name;
    int (*is_supported)();
    void (*hash_rows)(const Hashing*, const uint32_t*, int, uint32_t, uint32_t, uint32_t*);
    void (*sum_int8)(const int8_t*, const uint32_t*, int, int, int, float, float*);
    void (*sum_float)(const float*, const uint32_t*, int, int, int, float, float*);
    int (*best_index)(const float*, const float*, int);
} VectorPath;

#define VECTOR_PATH(NAME, BYTES, TARGET, SUPPORTED)                                                                   \
    static int NAME##_supported() { return SUPPORTED; }                                                               \
    TARGET static void NAME##_hash(const Hashing* h, const uint32_t* r, int l, uint32_t d, uint32_t s, uint32_t* o) { \
        l > LANES / 2 ? hash_rows<BYTES, LANES>(h, r, d, s, o) : hash_rows<BYTES, LANES / 2>(h, r, d, s, o);          \
    }                                                                                                                 \
    TARGET static void NAME##_int8(const int8_t* t, const uint32_t* r, int n, int l, int s, float c, float* o) {      \
        sum_rows<BYTES>(t, r, n, l, s, c, o);                                                                         \
    }                                                                                                                 \
    TARGET static void NAME##_float(const float* t, const uint32_t* r, int n, int l, int s, float c, float* o) {      \
        sum_rows<BYTES>(t, r, n, l, s, c, o);                                                                         \
    }                                                                                                                 \
    TARGET static int NAME##_best(const float* s, const float* p, int n) { return best_index(s, p, n); }              \
    static const VectorPath NAME = {#NAME, NAME##_supported, NAME##_hash, NAME##_int8, NAME##_float, NAME##_best};

VECTOR_PATH(portable, 16, , 1)
#if defined(__x86_64__)
#define AVX2 __attribute__((target("avx2")))
#define AVX512 __attribute__((target("avx512f,avx512bw,avx512vl")))
VECTOR_PATH(avx2, 32, AVX2, __builtin_cpu_supports("avx2"))
VECTOR_PATH(avx512, 64, AVX512, __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"))
static const VectorPath* const VECTOR_PATHS[] = {&portable, &avx2, &avx512, NULL};
#else
static const VectorPath* const VECTOR_PATHS[] = {&portable, NULL};
#endif
