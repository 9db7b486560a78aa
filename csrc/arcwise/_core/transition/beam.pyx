"""Beam search over any transition system, and its global training (Zhang and Clark 2008).

The hypotheses share one history, a tree of steps that records which words each move edited. When a hypothesis has
several successors, the extra ones take over the memory of dead ones, and copy only the words edited since the two
parted. A finished derivation idles, at a learned score, until all are finished (Zhu et al. 2013), so that derivations
are always compared after the same number of steps.
"""

cimport cython
from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX, int32_t, uint8_t, uint64_t
from libcpp.algorithm cimport nth_element, sort
from libcpp.pair cimport pair
from libcpp.vector cimport vector

from arcwise._core.scoring.labeller cimport Labeller
from arcwise._core.transition.oracles cimport GoldWord, Oracle
from arcwise._core.scoring.program cimport LANES, Lanes
from arcwise._core.scoring.random cimport next_random
from arcwise._core.transition.transitions cimport MOST_MOVES, SHIFT, State, System, budget_for_gold
from arcwise._core.trees.tree cimport Node, set_label
from arcwise._core.transition.state_views cimport show_arc, show_state
from arcwise._core.scoring.weights cimport Learner, Scorer
from arcwise._core.scoring.words cimport NONE, Words, length_of

import numpy as np

cdef enum:
    IDLE = SHIFT  # no other state looks like a finished one, so idling can use any move's weights
    WIDEST = 256
    # This often only the best hypothesis survives. Old differences would crowd the beam, and be slow to copy.
    COMMIT_STEPS = 512

cdef struct Step:
    int32_t parent, move, label
    int32_t first_edit, end_edit

cdef struct Hypothesis:
    State state
    int32_t step, legal
    double score
    int32_t n_errors  # while learning: none on the gold path; off it, one more than its wrong arcs


@cython.final
cdef class BeamRun:
    """One pass over some sentences, which either parses them or learns from them."""

    cdef System system
    cdef Scorer scorer
    cdef Labeller labeller
    cdef Words words
    cdef bint single_root
    cdef int32_t width, sentence, n_live, n_steps
    cdef float lead
    cdef Lanes move_lanes, label_lanes
    cdef vector[Node] nodes
    cdef vector[Hypothesis] beam, successors  # the live ones first; while learning, the gold one follows them
    cdef vector[pair[double, int32_t]] candidates  # minus the score, and hypothesis * MOST_MOVES + move
    cdef vector[uint8_t] is_inherited
    cdef vector[Step] history
    cdef vector[int32_t] edits, edited, path, rival_path
    # While learning:
    cdef Oracle oracle
    cdef Learner learner
    cdef vector[GoldWord] gold
    cdef const int32_t* gold_labels
    cdef int32_t gold_move
    cdef float margin

    def __init__(self, System system not None, Scorer scorer not None, Labeller labeller not None,
                 Words words not None, *, bint single_root, int32_t width, float lead=INFINITY):
        """A hypothesis that is more than `lead` behind the best one is dropped."""
        if scorer.n_outputs != system.n_moves or not 1 <= width <= WIDEST or not lead >= 0:
            raise ValueError("the weights are for another transition system, or the beam has an impossible width")
        self.system, self.scorer, self.labeller, self.words = system, scorer, labeller, words
        self.single_root, self.width, self.lead = single_root, width, lead
        self.move_lanes, self.label_lanes = Lanes(words, [scorer]), Lanes(words, [labeller.scorer])
        self.nodes.resize((width + 1) * (words.longest + 2))
        self.move_lanes.nodes = self.label_lanes.nodes = self.nodes.data()
        self.beam.resize(width + 1)
        self.successors.resize(width + 1)
        self.edited.resize(2 * words.longest + 9)

    def parse(self):
        """Each word's head and label."""
        cdef int32_t[:, ::1] result = np.zeros((2, self.words.n_words), np.int32)
        cdef int32_t sentence, word, first
        cdef const Node* tree
        with nogil:
            for sentence in range(self.words.n_sentences):
                self.start(sentence, self.single_root)
                while self.advance():
                    pass
                tree, first = self.beam[0].state.nodes, self.words.first_word[sentence] - 1
                for word in range(1, length_of(self.words, sentence) + 1):
                    result[0, first + word], result[1, first + word] = tree[word].head, tree[word].label_index
        return np.asarray(result[0]), np.asarray(result[1])

    def learn(self, Oracle oracle not None, const int32_t[::1] heads, const int32_t[::1] labels,
              const int32_t[::1] sentences, *, float margin, uint64_t seed):
        """For each sentence, updates where the best hypothesis most outscores the gold one (Huang et al. 2012)."""
        if not len(heads) == len(labels) == self.words.n_words or self.labeller.learner is None:
            raise ValueError("expected one head and label for each word, and weights that can learn")
        self.oracle, self.learner, self.margin = oracle, <Learner?>self.scorer, margin
        self.gold.resize(self.words.longest + 2)
        cdef Py_ssize_t i
        cdef int32_t first
        with nogil:
            for i in range(sentences.shape[0]):
                first = self.words.first_word[sentences[i]]
                self.move_lanes.salt, self.label_lanes.salt = next_random(&seed), next_random(&seed)
                self.gold_labels = &labels[first] - 1
                oracle.start(&self.gold[1], &heads[first], length_of(self.words, sentences[i]))
                self.learn_sentence(sentences[i])

    cdef int start(self, int32_t sentence, bint single_root) except -1 nogil:
        cdef int32_t n_words = length_of(self.words, sentence), i
        cdef State state
        self.sentence, self.n_live, self.n_steps = sentence, 1, 0
        self.history.assign(1, Step(NONE, IDLE, NONE, 0, 0))
        self.edits.clear()
        for i in range(self.width + 1):
            self.system.start(&state, &self.nodes[i * (n_words + 2) + 1], n_words, single_root)
            self.beam[i] = Hypothesis(state, 0, self.system.legal(&state), 0, 0)
        return 0

    cdef bint advance(self) except -1 nogil:
        """Takes one step, or returns false if every derivation is finished."""
        cdef bint is_learning = self.oracle is not None, is_unfinished = False
        cdef int32_t i
        for i in range(self.n_live):
            is_unfinished |= self.beam[i].legal != 0
        if is_learning:
            is_unfinished |= self.beam[self.width].legal != 0
        if is_unfinished:
            self.score_moves()
            self.choose_successors()
            self.label_arcs()
        return is_unfinished

    cdef inline int32_t in_turn(self, int32_t i) noexcept nogil:
        """The live hypotheses, then the gold one."""
        return i if i < self.n_live else self.width

    cdef int score_moves(self) except -1 nogil:
        cdef int32_t n = self.n_live + (self.oracle is not None), first = 0, lane, n_lanes, move, moves, i
        cdef const float* scores
        cdef Hypothesis* hypothesis = &self.beam[self.width]
        cdef double cost
        if self.oracle is not None:
            self.gold_move = IDLE
            if hypothesis.legal:
                self.gold_move = self.oracle.static_move(&self.gold[1], &hypothesis.state, hypothesis.legal)
                self.oracle.follow(&self.gold[1], &hypothesis.state, self.gold_move)
        self.candidates.clear()
        while first < n:
            n_lanes = min(n - first, <int32_t>LANES)
            for lane in range(n_lanes):
                show_state(self.move_lanes, lane, self.sentence, &self.beam[self.in_turn(first + lane)].state)
            scores = self.scorer.score(self.move_lanes, n_lanes)
            for i in range(first, first + n_lanes):
                hypothesis = &self.beam[self.in_turn(i)]
                if i == self.n_live:
                    hypothesis.score += scores[self.gold_move]
                    break
                moves = hypothesis.legal or 1 << IDLE
                for move in range(self.system.n_moves):
                    if moves >> move & 1:
                        cost = self.margin * (hypothesis.n_errors == 0 and move != self.gold_move)
                        self.candidates.push_back(
                            pair[double, int32_t](-(hypothesis.score + scores[move] + cost), i * MOST_MOVES + move)
                        )
                scores += self.scorer.stride
            first += n_lanes
        return 0

    cdef int choose_successors(self) except -1 nogil:
        cdef int32_t n = min(<int32_t>self.candidates.size(), self.width), i, parent, free = 0
        cdef Hypothesis* successor
        nth_element(self.candidates.begin(), self.candidates.begin() + n - 1, self.candidates.end())
        sort(self.candidates.begin(), self.candidates.begin() + n)
        while self.candidates[n - 1].first - self.candidates[0].first > self.lead:
            n -= 1
        self.n_steps += 1
        if self.n_steps % COMMIT_STEPS == 0:
            n = 1
        self.is_inherited.assign(self.width, False)
        for i in range(n):
            parent = self.candidates[i].second // MOST_MOVES
            self.successors[i] = self.beam[parent]
            if self.is_inherited[parent]:
                self.successors[i].state.nodes = NULL
            self.is_inherited[parent] = True
        for i in range(self.width):
            successor = &self.successors[i]
            if i >= n or successor.state.nodes == NULL:
                while self.is_inherited[free]:
                    free += 1
                if i >= n:
                    successor[0] = self.beam[free]
                else:
                    self.catch_up(&self.beam[free], &self.beam[self.candidates[i].second // MOST_MOVES])
                    successor.state.nodes = self.beam[free].state.nodes
                free += 1
        self.successors[self.width] = self.beam[self.width]
        self.beam.swap(self.successors)
        self.n_live = n
        for i in range(n):
            self.beam[i].score = -self.candidates[i].first
            self.apply(&self.beam[i], self.candidates[i].second % MOST_MOVES)
        if self.oracle is not None:
            self.apply(&self.beam[self.width], self.gold_move)
        return 0

    cdef inline void catch_up(self, const Hypothesis* dead, const Hypothesis* live) noexcept nogil:
        """Makes the dead hypothesis's nodes equal to the live one's."""
        cdef int32_t later = dead.step, earlier = live.step, edit, word
        while later != earlier:
            later, earlier = max(later, earlier), min(later, earlier)
            for edit in range(self.history[later].first_edit, self.history[later].end_edit):
                word = self.edits[edit]
                dead.state.nodes[word] = live.state.nodes[word]
            later = self.history[later].parent

    cdef inline int apply(self, Hypothesis* hypothesis, int32_t move) except -1 nogil:
        cdef int32_t first_edit = self.edits.size(), i, dep
        self.edited[0] = 0
        hypothesis.state.edited, hypothesis.state.dep = self.edited.data(), NONE
        if hypothesis.legal:
            self.system.apply(&hypothesis.state, move)
            hypothesis.legal = self.system.legal(&hypothesis.state)
        for i in range(self.edited[0]):
            self.edits.push_back(self.edited[i + 1])
        self.history.push_back(Step(hypothesis.step, move, NONE, first_edit, self.edits.size()))
        hypothesis.step = self.history.size() - 1
        if self.oracle is not None:
            dep = hypothesis.state.dep
            hypothesis.n_errors += hypothesis.n_errors == 0 and move != self.gold_move
            if hypothesis.state.nodes[dep].head != self.gold[1 + dep].head:
                hypothesis.n_errors += 1
                hypothesis.score += self.margin
        return 0

    cdef int label_arcs(self) except -1 nogil:
        cdef int32_t n = self.n_live + (self.oracle is not None), i, n_lanes = 0, lane
        cdef int32_t gold_labels[LANES]
        cdef Hypothesis* labelled[LANES]
        cdef Hypothesis* hypothesis
        for i in range(n):
            hypothesis = &self.beam[self.in_turn(i)]
            if hypothesis.state.dep != NONE:
                show_arc(self.label_lanes, n_lanes, self.sentence, &hypothesis.state)
                labelled[n_lanes] = hypothesis
                gold_labels[n_lanes] = self.gold_labels[hypothesis.state.dep] if i == self.n_live else NONE
                n_lanes += 1
            if n_lanes == LANES or n_lanes and i == n - 1:
                self.labeller.label(self.label_lanes, n_lanes, self.nodes.data(), gold_labels)
                for lane in range(n_lanes):
                    hypothesis = labelled[lane]
                    self.history[hypothesis.step].label = hypothesis.state.nodes[hypothesis.state.dep].label_index
                n_lanes = 0
        return 0

    cdef int learn_sentence(self, int32_t sentence) except -1 nogil:
        cdef bint single_root = self.single_root and self.gold[1].n_pending == 1
        cdef int32_t gold_step = NONE, rival_step = NONE, i
        cdef double violation, worst = 0
        self.start(sentence, single_root)
        budget_for_gold(&self.beam[self.width].state)
        while self.beam[self.width].state.budget and self.advance():
            for i in range(self.n_live):
                violation = self.beam[i].score - self.beam[self.width].score
                if self.beam[i].n_errors and violation >= worst:
                    worst, gold_step, rival_step = violation, self.beam[self.width].step, self.beam[i].step
        self.learner.clock += 1
        if gold_step != NONE:
            self.trace(gold_step, self.path)
            self.trace(rival_step, self.rival_path)
            self.update(single_root)
        return 0

    cdef int trace(self, int32_t step, vector[int32_t]& path) except -1 nogil:
        """The steps that lead to `step`, last first."""
        path.clear()
        while step:
            path.push_back(step)
            step = self.history[step].parent
        return 0

    cdef int update(self, bint single_root) except -1 nogil:
        """Replays both derivations, raising the gold one's moves and lowering the rival's from where they part."""
        cdef int32_t n_words = length_of(self.words, self.sentence), side, i
        cdef bint has_parted = False
        cdef State states[2]
        cdef Step steps[2]
        for side in range(2):
            self.system.start(&states[side], &self.nodes[side * (n_words + 2) + 1], n_words, single_root)
            states[side].budget = INT32_MAX
        for i in range(<int32_t>self.path.size() - 1, -1, -1):
            steps[0], steps[1] = self.history[self.path[i]], self.history[self.rival_path[i]]
            has_parted |= steps[0].move != steps[1].move
            if has_parted:
                for side in range(2):
                    show_state(self.move_lanes, side, self.sentence, &states[side])
                self.learner.find_rows(self.move_lanes, 2)
                for side in range(2):
                    self.learner.add(self.move_lanes, side, steps[side].move, 1 - 2 * side)
            for side in range(2):
                if self.system.legal(&states[side]):
                    self.system.apply(&states[side], steps[side].move)
                if steps[side].label != NONE:
                    set_label(
                        states[side].nodes, states[side].dep, steps[side].label, self.labeller.hashes[steps[side].label]
                    )
        return 0
