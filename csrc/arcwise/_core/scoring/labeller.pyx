"""Chooses the labels of arcs: one at a time for a transition parser, or all those of finished trees."""

from libc.math cimport INFINITY, exp, log
from libc.stdint cimport int32_t, uint32_t
from libcpp.vector cimport vector

from arcwise._core.scoring.item_sums cimport GROUP_INPUT
from arcwise._core.scoring.program cimport LANES, place, set_input
from arcwise._core.trees.tree cimport set_label
from arcwise._core.scoring.weights cimport WIDE, best_output
from arcwise._core.trees.whole_trees cimport build_tree
from arcwise._core.scoring.words cimport NONE, ROOT, Words

import numpy as np

from arcwise._core.scoring.words import hash_text

# Label rows are always wide, which keeps `label` to one case.
FEWEST_OUTPUTS = WIDE


cdef class Labeller:
    """`on_root` and `on_word` tell for each label whether it may hang from the root, and from a word.

    No word gets two dependents with one of the `unique` labels.
    """

    def __init__(self, Scorer scorer not None, names, on_root, on_word, float margin=0, unique=()):
        if not (len(names) == len(on_root) == len(on_word) <= scorer.stride >= WIDE and any(on_root) and any(on_word)):
            raise ValueError("the labels do not fit their weights")
        self.scorer, self.margin = scorer, margin
        self.sums = scorer if isinstance(scorer, ItemSums) else None
        weighted = scorer if self.sums is None else self.sums.inner
        self.learner = weighted if isinstance(weighted, Learner) else None
        self.hashes = [hash_text(name) for name in names]
        self.is_unique = [name in unique for name in names]
        allowed = np.zeros((2, scorer.stride), bool)
        allowed[:, :len(names)] = on_word, on_root
        self.penalties = np.where(allowed, 0, -INFINITY).ravel().tolist()

    cdef void label(self, Lanes lanes, int32_t n_lanes, Node* nodes, const int32_t* gold,
                    const float** limits=NULL, bint keeps_scores=False) noexcept nogil:
        """Labels each lane's attached word. With `gold` (a label or NONE for each lane), also learns.

        A lane's limit, unless it is NULL, takes the place of its penalties; while learning, of its gold label.
        """
        cdef int32_t stride = self.scorer.stride, last = self.hashes.size() - 1, lane
        cdef const int32_t* deps = lanes.registers + DEP_INPUT * LANES
        cdef const float* penalties[LANES]
        cdef int32_t best[LANES]
        cdef bint has_repeats = False
        for lane in range(n_lanes):
            penalties[lane] = &self.penalties[stride * (lanes.registers[HEAD_INPUT * LANES + lane] == ROOT)]
            if limits and limits[lane] and not gold:
                penalties[lane] = limits[lane]
        cdef const float* scores = self.scorer.choose(lanes, n_lanes, penalties, best)
        for lane in range(n_lanes):
            best[lane] = min(best[lane], last)
            has_repeats |= self.learner is None and self.repeats(nodes + lanes.tree[lane], deps[lane], best[lane])
        if scores == NULL and (keeps_scores or has_repeats):
            self.scorer.score(lanes, n_lanes)
        for lane in range(n_lanes):
            if gold and gold[lane] != NONE:
                self.learn(lanes, lane, penalties[lane], gold[lane])
            elif gold and limits and limits[lane]:
                self.learn(lanes, lane, penalties[lane], self.best_within(lanes.scores + lane * stride, limits[lane]))
            elif has_repeats:
                for _ in range(self.hashes.size()):
                    if not self.repeats(nodes + lanes.tree[lane], deps[lane], best[lane]):
                        break
                    lanes.scores[lane * stride + best[lane]] = -1e30
                    best[lane] = min(best_output(lanes.scores + lane * stride, penalties[lane], stride), last)
            set_label(nodes + lanes.tree[lane], deps[lane], best[lane], self.hashes[best[lane]])

    cdef inline bint repeats(self, const Node* tree, int32_t dep, int32_t label) noexcept nogil:
        return self.is_unique[label] and has_sibling_with(tree, dep, self.hashes[label])

    cdef int32_t best_within(self, float* scores, const float* limit) noexcept nogil:
        """Any label within the limit may be right, so the others there lose their scores, and cannot be rivals."""
        cdef int32_t best = min(best_output(scores, limit, self.scorer.stride), <int32_t>self.hashes.size() - 1), label
        for label in range(<int32_t>self.hashes.size()):
            if limit[label] == 0 and label != best:
                scores[label] = -1e30
        return best

    cdef void learn(self, Lanes lanes, int32_t lane, const float* penalties, int32_t gold) noexcept nogil:
        cdef float* scores = lanes.scores + lane * self.scorer.stride
        scores[gold] -= self.margin
        cdef int32_t rival = best_output(scores, penalties, self.scorer.stride)
        self.learner.clock += 1
        if rival == gold or penalties[gold] != 0:
            return
        if self.sums is not None:
            self.sums.favour(lanes, lane, gold, rival)
        else:
            self.learner.add(lanes, lane, gold, 1)
            self.learner.add(lanes, lane, rival, -1)

    def label_trees(self, Words words not None, const int32_t[::1] heads, const int32_t[::1] sentences,
                    const int32_t[::1] gold=None, uint32_t seed=0, float[::1] odds=None, float temperature=1,
                    limits=None, const int32_t[::1] groups=None):
        """The label of each word of `sentences`, whose heads must form trees. With `gold` labels, also learns.

        Deeper words go first, and siblings from left to right, so features see the labels of both. Without
        heads, each sentence is a sequence, and is labelled from left to right.
        `odds` receives the log odds of each chosen label, by a softmax at `temperature`.
        `limits` is (each word's row or -1, bool[row, label]): the labels that a word may get or, lacking gold, learn.
        `groups` has each word's, for `ItemSums`.
        """
        cdef bint is_sequence = heads is None, has_groups = groups is not None
        if not is_sequence and len(heads) != words.n_words or has_groups and len(groups) != words.n_words or (
            gold is not None and (self.learner is None or len(gold) != words.n_words)
        ):
            raise ValueError("expected one head and label for each word")
        cdef Lanes lanes = Lanes(words, [self.scorer])
        cdef int32_t room = words.longest + 2, n_lanes = 0, n_started = 0, lane, word, sentence
        cdef vector[Node] nodes = vector[Node](min(<Py_ssize_t>LANES, sentences.shape[0]) * room)
        cdef int32_t first[LANES]
        cdef int32_t todo[LANES]
        cdef int32_t gold_labels[LANES]
        cdef bint is_learning = gold is not None, has_odds = odds is not None
        cdef Node* tree
        cdef bint has_limits = limits is not None
        cdef const int32_t[::1] limit_of
        cdef const float[:, ::1] limit_rows
        cdef const float* lane_limits[LANES]
        if has_limits:
            rows, allowed = limits
            if len(rows) != words.n_words or rows.max(initial=-1) >= len(allowed):
                raise ValueError("expected a row of the limits for each word")
            padded = np.full((len(allowed), self.scorer.stride), -INFINITY, np.float32)
            padded[:, :self.hashes.size()][allowed] = 0
            limit_of, limit_rows = rows, padded
        result = np.zeros(words.n_words, np.int32)
        cdef int32_t[::1] labels = result
        lanes.nodes, lanes.salt = nodes.data(), seed
        for lane in range(LANES):
            lanes.tree[lane], todo[lane] = lane * room + 1, NONE
        with nogil:
            while True:
                while n_lanes < LANES and n_started < sentences.shape[0]:
                    sentence = sentences[n_started]
                    place(lanes, n_lanes, sentence)
                    first[n_lanes] = words.first_word[sentence] - 1
                    todo[n_lanes] = build_tree(
                        &nodes[lanes.tree[n_lanes]],
                        <const int32_t*>NULL if is_sequence else &heads[first[n_lanes] + 1],
                        lanes.length[n_lanes],
                    )
                    n_started += 1
                    n_lanes += 1
                if not n_lanes:
                    break
                for lane in range(n_lanes):
                    set_input(lanes, lane, HEAD_INPUT, ROOT if is_sequence else heads[first[lane] + todo[lane]])
                    set_input(lanes, lane, DEP_INPUT, todo[lane])
                    if has_groups:
                        set_input(lanes, lane, GROUP_INPUT, groups[first[lane] + todo[lane]])
                    if is_learning:
                        gold_labels[lane] = gold[first[lane] + todo[lane]]
                    if has_limits:
                        word = limit_of[first[lane] + todo[lane]]
                        lane_limits[lane] = &limit_rows[word, 0] if word >= 0 else <const float*>NULL
                lanes.salt += 0x9E3779B9u
                self.label(
                    lanes, n_lanes, nodes.data(), &gold_labels[0] if is_learning else <int32_t*>NULL,
                    &lane_limits[0] if has_limits else <const float**>NULL, has_odds,
                )
                for lane in range(n_lanes - 1, -1, -1):
                    tree, word = &nodes[lanes.tree[lane]], todo[lane]
                    labels[first[lane] + word] = tree[word].label_index
                    if has_odds:
                        odds[first[lane] + word] = log_odds(
                            lanes.scores + lane * self.scorer.stride,
                            &self.penalties[self.scorer.stride * (tree[word].head == ROOT)],
                            self.hashes.size(), tree[word].label_index, temperature,
                        )
                    todo[lane] = tree[word].after
                    if todo[lane] == NONE:
                        n_lanes -= 1
                        lanes.tree[lane], lanes.tree[n_lanes] = lanes.tree[n_lanes], lanes.tree[lane]
                        lanes.origin[lane], lanes.length[lane] = lanes.origin[n_lanes], lanes.length[n_lanes]
                        first[lane], todo[lane] = first[n_lanes], todo[n_lanes]
        return result


cdef inline bint has_sibling_with(const Node* tree, int32_t dep, uint32_t label) noexcept nogil:
    cdef int32_t head = tree[dep].head, side, sibling
    for side in range(2 * (head != ROOT)):
        sibling = tree[head].rdep if side else tree[head].ldep
        while sibling != NONE:
            if tree[sibling].label == label:
                return True
            sibling = tree[sibling].inner
    return False


cdef float log_odds(const float* scores, const float* penalties, size_t n, size_t chosen,
                    float temperature) noexcept nogil:
    cdef double others = 1e-15
    cdef size_t label
    for label in range(n):
        if label != chosen and penalties[label] == 0:
            others += exp((scores[label] - scores[chosen]) / temperature)
    return -log(others)
