# A dependency tree under construction, as features see it. Word i is nodes[i]; nodes[NONE] is never written, so every
# link of a missing word leads to NONE again.

from libc.stdint cimport int32_t, uint32_t

from arcwise._core.scoring.words cimport NONE, ROOT

cdef struct Node:  # the order of the fields is NODE_FIELDS of program.pyx
    int32_t head
    int32_t ldep, rdep  # the outermost dependent on each side
    int32_t inner, outer  # the next sibling on the same side of the head, toward it and away from it
    int32_t ledge, redge  # the ends of the subtree, as it was when its last dependent was attached
    int32_t below, after  # the next word on the stack, and in the buffer
    int32_t below_other  # the next word on a second stack
    uint32_t label  # its hash
    int32_t lvalency, rvalency
    uint32_t llabels, rlabels  # Bloom filters of the dependents' labels on each side
    int32_t label_index

cdef enum:
    NODE_SIZE = 16  # fields


cdef inline void clear_tree(Node* nodes, int32_t n_words) noexcept nogil:
    cdef int32_t word
    for word in range(NONE, n_words + 1):
        nodes[word] = Node(NONE, NONE, NONE, NONE, NONE, word, word, NONE, NONE, NONE, 0, 0, 0, 0, 0, 0)


cdef inline Node* edit(Node* nodes, int32_t word, int32_t* edited) noexcept nogil:
    """Notes the word in `edited` (a count, then the words), so that beam search can record what a move changed."""
    if edited:
        edited[0] += 1
        edited[edited[0]] = word
    return &nodes[word]


cdef inline void attach(Node* nodes, int32_t head, int32_t dep, int32_t* edited) noexcept nogil:
    """Adds an unlabelled arc, in constant time if `dep` is the head's outermost dependent."""
    cdef Node* parent = edit(nodes, head, edited)
    cdef Node* child = edit(nodes, dep, edited)
    cdef bint is_left = dep < head
    cdef int32_t outer = NONE, inner = parent.ldep if is_left else parent.rdep
    while inner != NONE and (inner < dep) == is_left:
        outer, inner = inner, nodes[inner].inner
    child.head, child.inner, child.outer = head, inner, outer
    if inner != NONE:
        edit(nodes, inner, edited).outer = dep
    if outer != NONE:
        edit(nodes, outer, edited).inner = dep
    elif is_left:
        parent.ldep = dep
    else:
        parent.rdep = dep
    parent.lvalency += is_left
    parent.rvalency += not is_left
    parent.ledge = min(parent.ledge, child.ledge)
    parent.redge = max(parent.redge, child.redge)


cdef inline void set_label(Node* nodes, int32_t dep, int32_t index, uint32_t label) noexcept nogil:
    """Labels an attached word. It changes only the two nodes that `attach` always does."""
    cdef Node* parent = &nodes[nodes[dep].head]
    cdef uint32_t bits = 1u << (label & 31) | 1u << (label >> 5 & 31) | 1u << (label >> 10 & 31)
    nodes[dep].label, nodes[dep].label_index = label, index
    if dep < nodes[dep].head:
        parent.llabels |= bits
    else:
        parent.rlabels |= bits
