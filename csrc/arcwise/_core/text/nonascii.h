// The only parts of a text that can be invalid UTF-8 or change under NFC: its runs of non-ASCII bytes, each with the
// printable ASCII character before it, which an accent may join. Python's library judges these excerpts, not the
// whole text, because it holds the GIL meanwhile.
#pragma once
#include <string>
#include <vector>

#include "bytescan.h"

namespace nonascii {

template <class Visit> inline void each_excerpt(const uint8_t* text, size_t size, Visit visit) {
    bytescan::each_non_ascii_run(text, size, [&](size_t start, size_t length) {
        bool has_base = start > 0 && text[start - 1] > ' ';
        visit(reinterpret_cast<const char*>(text) + start - has_base, length + has_base);
    });
}

// Longer excerpts are no words and stay as they are: Python sorts a pile of accents in quadratic time.
constexpr size_t LONGEST_NORMALISED = 1024;

// Every excerpt to normalise, one a line.
inline std::string excerpts(const uint8_t* text, size_t size) {
    std::string lines;
    each_excerpt(text, size, [&](const char* start, size_t length) {
        if (length <= LONGEST_NORMALISED) lines.append(start, length) += '\n';
    });
    return lines;
}

// The same without most repeats. `text` is padded. Short excerpts take no branch on their length or novelty, since
// neither can be predicted.
inline std::string distinct_excerpts(const uint8_t* text, size_t size) {
    constexpr uint64_t ONES = ~0ULL, FIRST_BYTES[8] = {ONES, ONES, ONES, ONES, 0, 0, 0, 0};
    constexpr size_t KEY_BYTES = 32, SLOT_BITS = 12;
    struct Key { uint64_t part[4]; };
    std::vector<Key> recent;
    std::string lines;
    size_t used = 0;
    each_excerpt(text, size, [&](const char* start, size_t length) {
        if (used + length + KEY_BYTES > lines.size()) {
            lines.resize(2 * used + length + KEY_BYTES);
            recent.resize(1 << SLOT_BITS);
        }
        char* out = &lines[used];
        bytescan::copy_loosely(reinterpret_cast<uint8_t*>(out), reinterpret_cast<const uint8_t*>(start), length);
        out[length] = '\n';
        uint64_t difference = length > KEY_BYTES;
        if (!difference) {
            Key key, mask;
            std::memcpy(&key, start, KEY_BYTES);
            std::memcpy(&mask, reinterpret_cast<const char*>(FIRST_BYTES) + KEY_BYTES - length, KEY_BYTES);
            for (int i = 0; i < 4; i++) key.part[i] &= mask.part[i];
            uint64_t sum = key.part[0] + 3 * key.part[1] + 5 * key.part[2] + 7 * key.part[3];
            Key& seen = recent[(sum ^ sum >> 29) * 0x9E3779B97F4A7C15ULL >> (64 - SLOT_BITS)];
            for (int i = 0; i < 4; i++) difference |= key.part[i] ^ seen.part[i];
            seen = key;
        }
        used += (length + 1) & -size_t(difference != 0);
    });
    lines.resize(used);
    return lines;
}

// The text with those excerpts replaced by `lines`, which has one line for each.
inline std::string replace_excerpts(const uint8_t* text, size_t size, const std::string& lines) {
    std::string result;
    auto copied = reinterpret_cast<const char*>(text), end = copied + size;
    size_t line = 0;
    each_excerpt(text, size, [&](const char* start, size_t length) {
        if (length > LONGEST_NORMALISED) return;
        size_t line_end = lines.find('\n', line);
        result.append(copied, start).append(lines, line, line_end - line);
        copied = start + length;
        line = line_end + 1;
    });
    return result.append(copied, end);
}

}  // namespace nonascii
