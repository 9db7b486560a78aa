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

// Every excerpt, one a line.
inline std::string excerpts(const uint8_t* text, size_t size) {
    std::string lines;
    each_excerpt(text, size, [&](const char* start, size_t length) { lines.append(start, length) += '\n'; });
    return lines;
}

// The same without most repeats. `text` is padded.
inline std::string distinct_excerpts(const uint8_t* text, size_t size) {
    struct Seen { uint32_t start, length; };
    std::vector<Seen> recent(4096);
    std::string lines;
    each_excerpt(text, size, [&](const char* start, size_t length) {
        auto bytes = reinterpret_cast<const uint8_t*>(start);
        Seen& seen = recent[bytescan::hash_bytes(bytes, length) % 4096];
        if (seen.length == length && !std::memcmp(text + seen.start, start, length)) return;
        seen = {uint32_t(bytes - text), uint32_t(length)};
        lines.append(start, length) += '\n';
    });
    return lines;
}

// The text with its excerpts replaced by `lines`, which has one line for each.
inline std::string replace_excerpts(const uint8_t* text, size_t size, const std::string& lines) {
    std::string result;
    auto copied = reinterpret_cast<const char*>(text), end = copied + size;
    size_t line = 0;
    each_excerpt(text, size, [&](const char* start, size_t length) {
        size_t line_end = lines.find('\n', line);
        result.append(copied, start).append(lines, line, line_end - line);
        copied = start + length;
        line = line_end + 1;
    });
    return result.append(copied, end);
}

}  // namespace nonascii
