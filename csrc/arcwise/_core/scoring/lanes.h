// Vector instructions for the register machine of program.pyx.
#pragma once
#include <stddef.h>

#include "vector.h"

#if defined(__clang__)
#define SHUFFLE(a, b, ...) __builtin_shufflevector(a, b, __VA_ARGS__)
#else
#define SHUFFLE(a, b, ...) __builtin_shuffle(a, b, (Quad){__VA_ARGS__})
#endif
#define LOW_HALVES(a, b) SHUFFLE(a, b, 0, 4, 1, 5)
#define HIGH_HALVES(a, b) SHUFFLE(a, b, 2, 6, 3, 7)

typedef int32_t* __restrict Result;  // a register that no operand shares

// Four adjacent cells of each lane's row, each into a register of its own. Turning rows into columns with shuffles
// costs little more than fetching one cell at a time does. It may fill lanes past `n_lanes`, with copies.
LOOP void gather_four(const int32_t* cells, const int32_t* rows, int n_lanes, int32_t* registers, const int32_t* outs) {
    typedef int32_t Quad __attribute__((vector_size(16), aligned(4), may_alias));
    int32_t *w = registers + outs[0], *x = registers + outs[1], *y = registers + outs[2], *z = registers + outs[3];
    auto turn = [&](ptrdiff_t i, ptrdiff_t second, ptrdiff_t third, ptrdiff_t fourth) __attribute__((always_inline)) {
        Quad a = *(const Quad*)(cells + (uint32_t)rows[i]), b = *(const Quad*)(cells + (uint32_t)rows[second]);
        Quad c = *(const Quad*)(cells + (uint32_t)rows[third]), d = *(const Quad*)(cells + (uint32_t)rows[fourth]);
        Quad low = LOW_HALVES(a, c), high = HIGH_HALVES(a, c), next_low = LOW_HALVES(b, d), next_high = HIGH_HALVES(b, d);
        *(Quad*)(w + i) = LOW_HALVES(low, next_low);
        *(Quad*)(x + i) = HIGH_HALVES(low, next_low);
        *(Quad*)(y + i) = LOW_HALVES(high, next_high);
        *(Quad*)(z + i) = HIGH_HALVES(high, next_high);
    };
    ptrdiff_t i = 0, last = n_lanes - 1;
    for (; i + 3 <= last; i += 4) turn(i, i + 1, i + 2, i + 3);
    if (i <= last) turn(i, i + (i < last), last, last);
}

// Calls a function that is compiled, with all that it calls, for the vector path of that number.
#define ON_PATH(number, function, ...) on_path(number, [&] { function(__VA_ARGS__); })

#if defined(__x86_64__)
template <typename F> AVX2 __attribute__((flatten)) static void on_avx2(F f) { f(); }
template <typename F> AVX512 __attribute__((flatten)) static void on_avx512(F f) { f(); }
template <typename F> static void on_path(int number, F f) { number == 2 ? on_avx512(f) : number ? on_avx2(f) : f(); }
#else
template <typename F> static void on_path(int, F f) { f(); }
#endif
