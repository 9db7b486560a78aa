"""Finished trees as features see them: the one to label, and those of guide parsers."""

from libc.stdint cimport int32_t, uint32_t
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from arcwise._core.trees.tree cimport NODE_SIZE, attach, clear_tree, set_label
from arcwise._core.scoring.words cimport NONE, ROOT, Words, length_of, origin_of


def write_tree_columns(Words words not None, const int32_t[::1] heads, const uint32_t[::1] labels,
                       vector[pair[int32_t, int32_t]] columns, *, bint is_mirrored):
    """Fills each (column, index in NODE_FIELDS) from any heads, tree or not. `labels` are hashes.

    Without heads, the words are a sequence, and have only labels.
    """
    cdef bint is_sequence = heads is None
    if len(labels) != words.n_words or not is_sequence and len(heads) != words.n_words:
        raise ValueError("expected one head and label for each word")
    if not all([0 <= column < words.n_columns and 0 <= field < NODE_SIZE for column, field in list(columns)]):
        raise ValueError("no such column")
    cdef vector[Node] nodes = vector[Node](words.longest + 2)
    cdef vector[int32_t] places = vector[int32_t](words.longest + 1), directed = vector[int32_t](words.longest + 1)
    cdef Node* tree = &nodes[1]
    cdef int32_t sentence, n, word, head
    cdef size_t i
    cdef uint32_t* row
    cdef int32_t label_field = <uint32_t*>&tree.label - <uint32_t*>tree
    cdef bint needs_tree = not is_sequence or is_mirrored or columns.size() != 1 or columns[0].second != label_field
    with nogil:
        for sentence in range(0 if columns.empty() else words.n_sentences):
            n = length_of(words, sentence)
            if not needs_tree:
                row = words.cells + <size_t>(origin_of(words, sentence) + NONE) * words.n_columns + columns[0].first
                for word in range(NONE, n + 1):
                    row[0] = labels[words.first_word[sentence] + word - 1] if word > ROOT else 0
                    row += words.n_columns
                continue
            for word in range(n):
                places[word] = words.first_word[sentence] + (n - 1 - word if is_mirrored else word)
                head = ROOT if is_sequence else heads[places[word]]
                directed[word] = n + 1 - head if is_mirrored and head > ROOT else head
            build_tree(tree, <int32_t*>NULL if is_sequence else directed.data(), n)
            for word in range(1, n + 1):
                if tree[word].head != NONE:
                    set_label(tree, word, 0, labels[places[word - 1]])
            for word in range(NONE, n + 1):
                row = words.cells + <size_t>(origin_of(words, sentence) + word) * words.n_columns
                for i in range(columns.size()):
                    row[columns[i].first] = (<uint32_t*>&tree[word])[columns[i].second]


cdef int32_t build_tree(Node* tree, const int32_t* heads, int32_t n_words) noexcept nogil:
    """Builds the tree, chains its words through `after` in the order to label them, and returns the first.

    Words that do not reach the root are left out of the chain. Without heads, the order is that of the words.
    """
    cdef int32_t word, dep, last = ROOT, first = NONE
    cdef Node* parent
    clear_tree(tree, n_words)
    if heads == NULL:
        for word in range(n_words, 0, -1):
            tree[word].head, tree[word].after, first = ROOT, first, word
        return first
    for word in range(n_words, 0, -1):
        if word < heads[word - 1] <= n_words:
            attach(tree, heads[word - 1], word, NULL)
    for word in range(1, n_words + 1):
        if word > heads[word - 1] >= ROOT:
            attach(tree, heads[word - 1], word, NULL)
    # Breadth first and right to left, queued through `below`; the reverse is the order wanted.
    word = ROOT
    while word != NONE:
        dep = tree[word].rdep
        while dep != NONE:
            tree[last].below = dep
            last, dep = dep, tree[dep].inner
        dep = tree[word].ldep
        while dep != NONE and tree[dep].inner != NONE:
            dep = tree[dep].inner
        while dep != NONE:
            tree[last].below = dep
            last, dep = dep, tree[dep].outer
        if word != ROOT:
            tree[word].after, first = first, word
        word = tree[word].below
    word = first
    while word != NONE:
        parent = &tree[tree[word].head]
        parent.ledge, parent.redge = min(parent.ledge, tree[word].ledge), max(parent.redge, tree[word].redge)
        word = tree[word].after
    return first
