from libc.stdint cimport uint32_t, uint64_t


cdef inline uint32_t next_random(uint64_t* state) noexcept nogil:
    """SplitMix64, whose numbers are the same on every platform."""
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef uint64_t value = (state[0] ^ state[0] >> 30) * 0xBF58476D1CE4E5B9ULL
    value = (value ^ value >> 27) * 0x94D049BB133111EBULL
    return value >> 32


cdef inline bint happens(uint64_t* state, double probability) noexcept nogil:
    return next_random(state) < probability * 4294967296.0


cdef inline float exp_of_negative(float x) noexcept nogil:
    """Close to exp(x) for x <= 0, and unlike the C library's, the same bits everywhere."""
    x = max(1 + x / 256, <float>0)
    for _ in range(8):
        x *= x
    return x
