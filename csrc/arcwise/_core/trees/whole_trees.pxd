from libc.stdint cimport int32_t

from arcwise._core.trees.tree cimport Node


cdef int32_t build_tree(Node* tree, const int32_t* heads, int32_t n_words) noexcept nogil
