// Byte searches of the reader and writer, 64 bytes at a time. SSE2 and NEON are part of their architectures, so
// nothing is chosen at run time; -DARCWISE_PORTABLE builds the portable twin.
#pragma once
#include <cstddef>
#include <cstdint>
#include <cstring>

#if defined(__SSE2__) && !defined(ARCWISE_PORTABLE)
#include <emmintrin.h>
#elif defined(__aarch64__) && !defined(ARCWISE_PORTABLE)
#include <arm_neon.h>
#endif

namespace bytescan {

// Each method returns one bit per byte, the first byte lowest.
#if defined(__SSE2__) && !defined(ARCWISE_PORTABLE)
struct Chunk {
    __m128i part[4];
    explicit Chunk(const uint8_t* at) {
        for (int i = 0; i < 4; i++) part[i] = _mm_loadu_si128(reinterpret_cast<const __m128i*>(at) + i);
    }
    template <class Test> uint64_t bits(Test test) const {
        uint64_t mask = 0;
        for (int i = 0; i < 4; i++) mask |= uint64_t(uint32_t(_mm_movemask_epi8(test(part[i])))) << 16 * i;
        return mask;
    }
    uint64_t either(char a, char b) const {
        return bits([=](__m128i v) {
            return _mm_or_si128(_mm_cmpeq_epi8(v, _mm_set1_epi8(a)), _mm_cmpeq_epi8(v, _mm_set1_epi8(b)));
        });
    }
    uint64_t non_ascii() const { return bits([](__m128i v) { return v; }); }
};
#elif defined(__aarch64__) && !defined(ARCWISE_PORTABLE)
struct Chunk {
    uint8x16_t part[4];
    explicit Chunk(const uint8_t* at) {
        for (int i = 0; i < 4; i++) part[i] = vld1q_u8(at + 16 * i);
    }
    template <class Test> uint64_t bits(Test test) const {
        const uint8x16_t weights = vreinterpretq_u8_u64(vdupq_n_u64(0x8040201008040201ULL));
        uint8x16_t low = vpaddq_u8(vandq_u8(test(part[0]), weights), vandq_u8(test(part[1]), weights));
        uint8x16_t high = vpaddq_u8(vandq_u8(test(part[2]), weights), vandq_u8(test(part[3]), weights));
        uint8x16_t sums = vpaddq_u8(low, high);
        return vgetq_lane_u64(vreinterpretq_u64_u8(vpaddq_u8(sums, sums)), 0);
    }
    uint64_t either(char a, char b) const {
        return bits([=](uint8x16_t v) { return vorrq_u8(vceqq_u8(v, vdupq_n_u8(a)), vceqq_u8(v, vdupq_n_u8(b))); });
    }
    uint64_t non_ascii() const { return bits([](uint8x16_t v) { return vcgeq_u8(v, vdupq_n_u8(128)); }); }
};
#else
struct Chunk {
    uint8_t bytes[64];
    explicit Chunk(const uint8_t* at) { std::memcpy(bytes, at, 64); }
    template <class Test> uint64_t bits(Test test) const {
        uint64_t mask = 0;
        for (int i = 0; i < 64; i++) mask |= uint64_t(test(bytes[i])) << i;
        return mask;
    }
    uint64_t either(char a, char b) const { return bits([=](uint8_t v) { return v == a || v == b; }); }
    uint64_t non_ascii() const { return bits([](uint8_t v) { return v >= 128; }); }
};
#endif

// Bytes from `end` on read as line feeds.
inline Chunk load(const uint8_t* at, const uint8_t* end) {
    uint8_t tail[64];
    if (__builtin_expect(end - at < 64, 0)) {
        std::memset(tail, '\n', 64);
        std::memcpy(tail, at, end - at);
        at = tail;
    }
    return Chunk(at);
}

struct Line {
    size_t size;  // without its CR or LF
    size_t n_tabs;
    bool is_tidy;  // no empty cell, and no space at either end of a cell
    uint32_t tabs[16];  // where the first 15 are
};

inline void split_line(const uint8_t* start, const uint8_t* end, Line* line) {
    size_t n_tabs = 0;
    uint64_t untidy = 0, previous = 1;
    for (size_t base = 0;; base += 64) {
        Chunk chunk = load(start + base, end);
        uint64_t ends = chunk.either('\n', '\r'), inside = ends ^ (ends - 1);
        uint64_t tabs = chunk.either('\t', '\t') & inside;
        uint64_t gaps = (tabs | ends | chunk.either(' ', ' ')) & inside;
        untidy |= gaps & (gaps << 1 | previous);
        previous = gaps >> 63;
        for (; tabs; tabs &= tabs - 1) {
            line->tabs[n_tabs < 15 ? n_tabs : 15] = uint32_t(base + __builtin_ctzll(tabs));
            n_tabs++;
        }
        if (ends) {
            line->size = base + __builtin_ctzll(ends);
            line->n_tabs = n_tabs;
            line->is_tidy = !untidy;
            return;
        }
    }
}

// Calls visit(start, size) for each longest run of bytes above 127.
template <class Visit> inline void each_non_ascii_run(const uint8_t* text, size_t size, Visit visit) {
    size_t start = 0;
    uint64_t previous = 0;
    bool is_open = false;
    for (size_t base = 0; base <= size; base += 64) {
        uint64_t high = load(text + base, text + size).non_ascii();
        for (uint64_t edges = high ^ (high << 1 | previous); edges; edges &= edges - 1) {
            size_t at = base + __builtin_ctzll(edges);
            if (is_open) visit(start, at - start);
            start = at;
            is_open = !is_open;
        }
        previous = high >> 63;
    }
}

inline size_t count_byte(const uint8_t* text, size_t size, uint8_t byte) {
    size_t total = 0, at = 0;
    for (; at + 192 <= size; at += 192) {
        uint8_t count = 0;  // narrow, so that the compiler counts a vector at a time
        for (int i = 0; i < 192; i++) count += text[at + i] == byte;
        total += count;
    }
    for (; at < size; at++) total += text[at] == byte;
    return total;
}

// Whether `first` may stand right before `second` in a padded text; exact for up to 64 bytes.
inline bool may_hold_pair(const uint8_t* text, size_t size, char first, char second) {
    if (size - 1 >= 64) return size;
    Chunk chunk(text);
    return (chunk.either(first, first) << 1 & chunk.either(second, second)) << (64 - size);
}

// A short copy that may read and write up to 32 bytes too many. Returns the end of the copy.
inline uint8_t* copy_loosely(uint8_t* to, const uint8_t* from, size_t size) {
    size_t at = 0;
    do std::memcpy(to + at, from + at, 32);
    while ((at += 32) < size);
    return to + size;
}

// For tables that live inside one call; may read 8 bytes past the text.
inline uint64_t hash_bytes(const uint8_t* text, size_t size) {
    uint64_t hash = size, word;
    for (;; text += 8, size -= 8) {
        std::memcpy(&word, text, 8);
        if (size < 8) break;
        hash = (hash ^ word) * 0x9E3779B97F4A7C15ULL;
        hash ^= hash >> 32;
    }
#if __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__
    word = __builtin_bswap64(word);
#endif
    return (hash ^ (word & ((1ULL << 8 * size) - 1))) * 0x9E3779B97F4A7C15ULL >> 32;
}

}  // namespace bytescan
