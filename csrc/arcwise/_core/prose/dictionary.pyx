"""The tokens of the training data, by the hash of their units."""

cimport cython

N_FACTS = 4


@cython.final
cdef class Dictionary:
    """`facts` has the fields of `Entry` for each key."""

    def __init__(self, const uint32_t[::1] keys, const uint8_t[:, ::1] facts):
        cdef Py_ssize_t i
        if facts.shape[0] != keys.shape[0] or facts.shape[1] != N_FACTS:
            raise ValueError("the dictionary's facts do not fit its words")
        self.slots.resize(2 << len(keys).bit_length())
        self.mask = self.slots.size() - 1
        for i in range(keys.shape[0]):
            entry_of(self, keys[i])[0] = Entry(keys[i], facts[i, 0], facts[i, 1], facts[i, 2], facts[i, 3])
