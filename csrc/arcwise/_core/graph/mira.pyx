"""Trains a graph parser's linear models by MIRA (Crammer et al. 2006; McDonald et al. 2005)."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libcpp.algorithm cimport copy
from libcpp.atomic cimport atomic
from libcpp.vector cimport vector

from arcwise._core.decode.arcs cimport Arc, cross
from arcwise._core.decode.factors cimport (
    ADJACENT_HEADS, ALL_SIBLINGS, ARCS, CROSSINGS, GRAND_SIBLINGS, GRANDPARENTS, MOST_DEPS, MOST_WORDS, N_KINDS,
    SEQUENCES, SIBLINGS, TRI_SIBLINGS, VALENCIES, Part, extended,
)
from arcwise._core.graph.feeding cimport focus, learn_parts, score_parts
from arcwise._core.graph.graph_run cimport GraphRun
from arcwise._core.graph.part_scoring cimport LinearScoring, tag_of
from arcwise._core.scoring.weights cimport Learner, Scorer
from arcwise._core.scoring.words cimport NONE, ROOT, length_of

cdef enum:
    N_PASSES = 3  # of Hildreth's method over k rivals


@cython.final
cdef class Queue:
    """Sentences, each for the first thread that is free."""

    cdef const int32_t[::1] sentences
    cdef atomic[Py_ssize_t] n_taken

    def __init__(self, sentences):
        self.sentences = sentences
        self.n_taken.store(0)


@cython.final
cdef class Mira:
    """`annotated` heads are negative where unknown, and `losses` has what a wrong head costs each word.

    Several threads, each with its own Mira, may share the arrays:
    `gold` gets the annotated trees, completed, and `rivals` [rank, word] those that most violate the margin."""

    cdef GraphRun run
    cdef LinearScoring scoring
    cdef const int32_t[::1] annotated
    cdef const uint8_t[::1] losses
    cdef int32_t[::1] gold
    cdef int32_t[:, ::1] rivals
    cdef uint32_t seed
    cdef int32_t sentence
    cdef int32_t learning  # one bit for each kind of part whose weights can change
    cdef vector[uint8_t] is_changed  # of each word: do its head or its dependents differ between the two trees?
    cdef vector[Part] parts
    cdef vector[int32_t] nearest, outer

    def __init__(self, GraphRun run not None, annotated, losses, gold, rivals, uint32_t seed):
        self.run, self.scoring, self.seed = run, <LinearScoring?>run.scoring, seed
        self.annotated, self.losses, self.gold, self.rivals = annotated, losses, gold, rivals
        if not len(annotated) == len(losses) == len(gold) == rivals.shape[1] == run.words.n_words:
            raise ValueError("expected one head for each word")
        self.learning = sum([1 << kind for kind, scorer in enumerate(self.scoring.scorers) if isinstance(scorer, Learner)])

    def find_rivals(self, Queue queue not None):
        """Changes no weight, so threads can share a minibatch."""
        cdef Py_ssize_t i
        with nogil:
            while (i := queue.n_taken.fetch_add(1)) < queue.sentences.shape[0]:
                self.search(queue.sentences[i])

    def update(self, const int32_t[::1] sentences, double largest_step):
        """Makes the least change that puts each gold tree ahead of its rivals by their numbers of errors."""
        cdef vector[double] steps
        cdef double taken
        cdef Py_ssize_t i, k = self.rivals.shape[0], turn
        cdef int32_t kind
        with nogil:
            for i in range(sentences.shape[0]):
                self.enter(sentences[i])
                for kind in range(N_KINDS):
                    if self.learning >> kind & 1:
                        tick(<Learner>self.scoring.by_kind[kind])
                steps.assign(k, 0)
                for turn in range(k * N_PASSES if k > 1 else 1):
                    taken = steps[turn % k]
                    steps[turn % k] = taken + self.step(sentences[i], turn % k, -taken, largest_step - taken)

    cdef void enter(self, int32_t sentence) noexcept nogil:
        self.sentence = sentence
        self.scoring.lanes.salt = (self.seed + sentence) * 0x9E3779B1u
        focus(self.scoring.lanes, sentence)

    cdef int search(self, int32_t sentence) except -1 nogil:
        cdef int32_t first = self.run.words.first_word[sentence], n = length_of(self.run.words, sentence)
        cdef const int32_t* annotated = &self.annotated[first]
        cdef int32_t word, n_roots = 0, n_trees = 1, rank
        cdef bint is_partial = False
        cdef const int32_t* tree
        cdef size_t i
        cdef Arc* arc
        self.enter(sentence)
        for word in range(n):
            self.gold[first + word] = annotated[word]
            n_roots += annotated[word] == ROOT
            is_partial |= annotated[word] < ROOT
        cdef bint single_root = self.run.single_root and n_roots <= 1
        if is_partial:
            self.scoring.fill(sentence, NULL, annotated, self.run.factors)
            self.run.decode(single_root)
            copy(self.run.trees.begin(), self.run.trees.end(), &self.gold[first])
        self.scoring.fill(sentence, &self.gold[first], NULL, self.run.factors)
        for i in range(self.run.factors.items.size()):
            arc = &self.run.factors.items[i]
            arc.score += self.losses[first + arc.dep - 1] * (annotated[arc.dep - 1] != arc.head)
        self.run.decode(single_root)
        if self.rivals.shape[0] > 1:
            n_trees = self.run.rank_trees(self.rivals.shape[0], single_root)
        for rank in range(self.rivals.shape[0]):
            tree = &self.gold[first]
            if rank < n_trees:
                tree = &self.run.trees[self.run.ranking[rank].second * n if n_trees > 1 else 0]
            copy(tree, tree + n, &self.rivals[rank, first])
        return 0

    cdef double step(self, int32_t sentence, int32_t rank, double least, double most) except? -1 nogil:
        cdef int32_t first = self.run.words.first_word[sentence], n = length_of(self.run.words, sentence), word, kind
        cdef const int32_t* gold = &self.gold[first] - 1
        cdef const int32_t* rival = &self.rivals[rank, first] - 1
        cdef int32_t kinds = self.scoring.kinds if n <= MOST_WORDS else 1 << <int>ARCS
        cdef size_t i, n_gold
        cdef double loss = 0, margin = 0, squared_norm = 0
        self.is_changed.assign(n + 1, False)
        for word in range(1, n + 1):
            if rival[word] != gold[word]:
                loss += self.losses[first + word - 1]
                self.is_changed[word] = self.is_changed[gold[word]] = self.is_changed[rival[word]] = True
        if not loss:
            return 0
        for kind in range(N_KINDS):
            if kinds >> kind & 1:
                self.parts.clear()
                self.list_parts(kind, gold, rival, n, 1)
                n_gold = self.parts.size()
                self.list_parts(kind, rival, gold, n, -1)
                if kind != ARCS and kind != CROSSINGS:
                    n_gold = self.drop_shared_parts(n_gold)
                if not self.learning >> kind & 1:
                    score_parts(<Scorer>self.scoring.by_kind[kind], self.scoring.lanes, self.parts.data(), self.parts.size())
                    for i in range(self.parts.size()):
                        margin += self.parts[i].score if i < n_gold else -self.parts[i].score
                    continue
                learn_parts(
                    <Learner>self.scoring.by_kind[kind], self.scoring.lanes, self.parts.data(),
                    self.parts.size(), True,
                )
                (<Learner>self.scoring.by_kind[kind]).measure(&margin, &squared_norm)
        cdef double step = min(max((loss - margin) / max(squared_norm, 1.0), least), most)
        for kind in range(N_KINDS):
            if (kinds & self.learning) >> kind & 1:
                (<Learner>self.scoring.by_kind[kind]).commit(step)
        return step

    cdef size_t drop_shared_parts(self, size_t n_gold) noexcept nogil:
        """Those that both trees have would cancel out. Returns how many of the gold tree's, which come first, remain."""
        cdef Part* parts = self.parts.data()
        cdef size_t n_parts = self.parts.size(), i = 0, j
        while i < n_gold:
            for j in range(n_gold, n_parts):
                if is_same(parts[i], parts[j]):
                    n_gold, n_parts = n_gold - 1, n_parts - 2
                    parts[j], parts[i] = parts[n_parts + 1], parts[n_gold]
                    parts[n_gold] = parts[n_parts]
                    break
            else:
                i += 1
        self.parts.erase(self.parts.begin() + n_parts, self.parts.end())
        return n_gold

    cdef int list_parts(self, int32_t kind, const int32_t* heads, const int32_t* others, int32_t n, float sign) except -1 nogil:
        """Adds the parts of a tree, but for some that the other tree is sure to have too."""
        cdef vector[Part]* parts = &self.parts
        cdef int32_t word, other, index, head, dep, sibling, earlier
        if kind == ARCS or kind == CROSSINGS:
            for word in range(1, n + 1):
                if kind == ARCS and heads[word] != others[word]:
                    parts.push_back(Part(heads[word], word, NONE, NONE, 0, 0, sign))
                for other in range(1, n + 1 if kind == CROSSINGS else 0):
                    if cross(heads[word], word, heads[other], other):
                        if heads[word] != others[word] or heads[other] != others[other]:
                            parts.push_back(Part(heads[word], word, NONE, NONE, 0, 0, sign))
            return 0
        if kind > CROSSINGS:
            return self.list_global_parts(kind, heads, others, n, sign)
        self.nearest.assign(2 * n + 2, NONE)
        self.outer.resize(n + 1)
        for word in range(1, n + 1):
            for index in range(2):  # left dependents from the left, and right ones from the right
                dep = n + 1 - word if index else word
                if (dep > heads[dep]) == index:
                    self.outer[dep], self.nearest[2 * heads[dep] + index] = self.nearest[2 * heads[dep] + index], dep
        for index in range(2, 2 * n + 2):
            head, dep, sibling, earlier = index // 2, self.nearest[index], NONE, NONE
            while self.is_changed[head]:
                if kind == SIBLINGS:
                    parts.push_back(Part(head, dep, sibling, NONE, index % 2, 0, sign))
                elif kind == GRAND_SIBLINGS:
                    parts.push_back(Part(head, dep, sibling, heads[head], index % 2, 0, sign))
                elif kind == GRANDPARENTS and dep != NONE:
                    parts.push_back(Part(head, dep, NONE, heads[head], index % 2, 0, sign))
                elif kind == TRI_SIBLINGS and sibling != NONE:
                    parts.push_back(Part(head, dep, sibling, earlier, index % 2, 0, sign))
                if dep == NONE:
                    break
                earlier, sibling, dep = sibling, dep, self.outer[dep]
        return 0

    cdef int list_global_parts(self, int32_t kind, const int32_t* heads, const int32_t* others, int32_t n,
                               float sign) except -1 nogil:
        cdef int32_t word, dep, sibling, n_deps
        cdef uint32_t sequence
        for word in range(1, n + 1):
            if kind == ADJACENT_HEADS:
                if word < n and (heads[word] != others[word] or heads[word + 1] != others[word + 1]):
                    self.parts.push_back(Part(heads[word], word, NONE, heads[word + 1], 0, 0, sign))
            elif self.is_changed[word]:
                n_deps = sequence = 0
                for dep in range(1, n + 1):
                    if heads[dep] == word:
                        n_deps += 1
                        sequence = extended(sequence, tag_of(self.run.words, self.sentence, dep), dep > word)
                        for sibling in range(1, dep * (kind == ALL_SIBLINGS)):
                            if heads[sibling] == word:
                                self.parts.push_back(Part(word, dep, sibling, NONE, 0, 0, sign))
                if kind == VALENCIES:
                    self.parts.push_back(Part(word, NONE, NONE, NONE, min(n_deps, <int32_t>MOST_DEPS), 0, sign))
                elif kind == SEQUENCES:
                    self.parts.push_back(Part(word, NONE, NONE, NONE, sequence, 0, sign))
        return 0


cdef inline bint is_same(const Part& a, const Part& b) noexcept nogil:
    return a.dep == b.dep and a.head == b.head and a.sibling == b.sibling and a.other == b.other and a.detail == b.detail


cdef inline void tick(Learner learner) noexcept nogil:
    learner.clock += 1
