from libc.stdint cimport uint8_t, uint32_t, uint64_t

cdef extern from "text/bytescan.h" namespace "bytescan" nogil:
    cdef cppclass Line:
        size_t size
        size_t n_tabs
        bint is_tidy
        uint32_t tabs[16]

    void split_line(const uint8_t* start, const uint8_t* end, Line* line) noexcept
    size_t count_byte(const uint8_t* text, size_t size, uint8_t byte) noexcept
    bint may_hold_pair(const uint8_t* text, size_t size, char first, char second) noexcept
    uint8_t* copy_loosely(uint8_t* to, const uint8_t* source, size_t size) noexcept
    uint64_t hash_bytes(const uint8_t* text, size_t size) noexcept
