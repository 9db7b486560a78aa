"""Greedy transition parsing and its training. Up to 32 sentences step in turn, which hides the weights' latency."""

cimport cython
from libc.stdint cimport int32_t, uint64_t
from libcpp.vector cimport vector

from arcwise._core.scoring.labeller cimport HEAD_INPUT, Labeller
from arcwise._core.transition.oracles cimport GoldWord, Oracle
from arcwise._core.scoring.program cimport LANES, Lanes
from arcwise._core.scoring.random cimport happens, next_random
from arcwise._core.transition.transitions cimport SHIFT, State, System, budget_for_gold
from arcwise._core.trees.tree cimport Node
from arcwise._core.transition.state_views cimport show_arc, show_state
from arcwise._core.scoring.weights cimport Learner, Scorer, best_output
from arcwise._core.scoring.words cimport NONE, Words, length_of

import numpy as np

cdef struct Job:
    State state
    int32_t sentence, legal
    int32_t tree  # where its root is in the memory for nodes, and in that for gold words


@cython.final
cdef class Trace:
    """A row for each decision: the token of its sentence's root, two values, and some of its lane's registers."""

    cdef vector[int32_t] registers, values

    def __init__(self, Scorer scorer, registers):
        if not all([0 <= number < scorer.program.n_registers for number in registers]):
            raise ValueError("expected registers of the scorer's program")
        self.registers = registers

    cdef void note(self, Lanes lanes, int32_t lane, int32_t first, int32_t second) noexcept nogil:
        cdef int32_t number
        self.values.push_back(lanes.origin[lane])
        self.values.push_back(first)
        self.values.push_back(second)
        for number in self.registers:
            self.values.push_back(lanes.registers[number * LANES + lane])

    def rows(self):
        values = (<char*>self.values.data())[:self.values.size() * sizeof(int32_t)] if self.values.size() else b""
        return np.frombuffer(values, np.int32).reshape(-1, 3 + self.registers.size())


@cython.final
cdef class GreedyRun:
    """One pass over some sentences, which either parses them or learns from them."""

    cdef System system
    cdef Scorer scorer
    cdef Labeller labeller
    cdef Words words
    cdef bint single_root
    cdef Lanes move_lanes, label_lanes
    cdef const float[:, ::1] penalties  # [set of moves, move]: minus infinity for the others
    cdef Job jobs[LANES]
    cdef vector[Node] nodes
    cdef int32_t[::1] heads, labels  # the result
    # While learning:
    cdef Oracle oracle
    cdef Learner learner
    cdef const int32_t[::1] gold_heads, gold_labels
    cdef vector[GoldWord] gold
    cdef bint is_static
    cdef float margin, exploration
    cdef uint64_t random
    cdef Trace move_trace, label_trace  # instead of the learners

    def __init__(self, System system not None, Scorer scorer not None, Labeller labeller not None,
                 Words words not None, *, bint single_root):
        if scorer.n_outputs != system.n_moves:
            raise ValueError("the weights are for another transition system")
        self.system, self.scorer, self.labeller, self.words = system, scorer, labeller, words
        self.single_root = single_root
        self.move_lanes, self.label_lanes = Lanes(words, [scorer]), Lanes(words, [labeller.scorer])
        is_in_set = np.arange(1 << system.n_moves)[:, None] >> np.arange(scorer.stride) & 1
        self.penalties = np.where(is_in_set, 0, -np.inf).astype(np.float32)
        self.heads, self.labels = np.zeros((2, words.n_words), np.int32)

    def parse(self):
        """Each word's head and label."""
        cdef const int32_t[::1] sentences = self.words.longest_first()
        with nogil:
            self.run(sentences)
        return np.asarray(self.heads), np.asarray(self.labels)

    def learn(self, Oracle oracle not None, const int32_t[::1] heads, const int32_t[::1] labels,
              const int32_t[::1] sentences, *, bint is_static, float margin, float exploration, uint64_t seed):
        """Updates the weights on `sentences`, following a wrong move with probability `exploration`."""
        if not len(heads) == len(labels) == self.words.n_words or self.labeller.learner is None:
            raise ValueError("expected one head and label for each word, and weights that can learn")
        self.oracle, self.learner, self.gold_heads, self.gold_labels = oracle, <Learner?>self.scorer, heads, labels
        self.margin, self.exploration, self.random = margin, exploration, seed
        self.is_static = is_static
        with nogil:
            self.run(sentences)

    def trace(self, Oracle oracle not None, const int32_t[::1] heads, const int32_t[::1] labels, move_registers,
              label_registers, *, bint is_static, float exploration, uint64_t seed):
        """Walks all sentences as `learn` does, for scorers that learn elsewhere, and returns the rows of two `Trace`s.

        Each state that allows a wrong move has its legal and its best moves, as bits. Each correct arc has its gold
        label and its head.
        """
        if not len(heads) == len(labels) == self.words.n_words or self.scorer.fallback is not None:
            raise ValueError("expected one head and label for each word, and no shortcut")
        self.oracle, self.learner, self.gold_heads, self.gold_labels = oracle, None, heads, labels
        self.move_trace = Trace(self.scorer, move_registers)
        self.label_trace = Trace(self.labeller.scorer, label_registers)
        self.is_static, self.exploration, self.random = is_static, exploration, seed
        cdef const int32_t[::1] sentences = np.arange(self.words.n_sentences, dtype=np.int32)
        with nogil:
            self.run(sentences)
        return self.move_trace.rows(), self.label_trace.rows()

    cdef int run(self, const int32_t[::1] sentences) except -1 nogil:
        cdef int32_t n_jobs = 0, n_started = 0, lane
        self.nodes.resize(min(<Py_ssize_t>LANES, sentences.shape[0]) * (self.words.longest + 2))
        self.gold.resize(self.nodes.size() if self.oracle is not None else 0)
        self.move_lanes.nodes = self.label_lanes.nodes = self.nodes.data()
        for lane in range(LANES):
            self.jobs[lane].tree = lane * (self.words.longest + 2) + 1
        while n_jobs or n_started < sentences.shape[0]:
            while n_jobs < LANES and n_started < sentences.shape[0]:
                self.start(&self.jobs[n_jobs], sentences[n_started])
                n_jobs += 1
                n_started += 1
            self.step(n_jobs)
            for lane in range(n_jobs - 1, -1, -1):
                if not self.jobs[lane].legal:
                    self.finish(&self.jobs[lane])
                    n_jobs -= 1
                    self.jobs[lane], self.jobs[n_jobs] = self.jobs[n_jobs], self.jobs[lane]

    cdef void start(self, Job* job, int32_t sentence) noexcept nogil:
        cdef int32_t n_words = length_of(self.words, sentence)
        job.sentence = sentence
        self.system.start(&job.state, &self.nodes[job.tree], n_words, self.single_root)
        if self.oracle is not None:
            self.oracle.start(&self.gold[job.tree], &self.gold_heads[self.words.first_word[sentence]], n_words)
            job.state.single_root &= self.gold[job.tree].n_pending == 1
            budget_for_gold(&job.state)
        self.skip_forced_shifts(job)

    cdef inline void apply(self, Job* job, int32_t move) noexcept nogil:
        if self.oracle is not None:
            self.oracle.follow(&self.gold[job.tree], &job.state, move)
        self.system.apply(&job.state, move)

    cdef inline void skip_forced_shifts(self, Job* job) noexcept nogil:
        job.legal = self.system.legal(&job.state)
        while job.legal == 1 << SHIFT:
            self.apply(job, SHIFT)
            job.legal = self.system.legal(&job.state)

    cdef void step(self, int32_t n_jobs) noexcept nogil:
        cdef int32_t lane, move, dep, head, word, n_arcs = 0
        cdef int32_t gold_labels[LANES]
        cdef int32_t best[LANES]
        cdef const float* penalties[LANES]
        cdef Job* job
        cdef bint has_oracle = self.oracle is not None, is_learning = self.learner is not None
        for lane in range(n_jobs):
            show_state(self.move_lanes, lane, self.jobs[lane].sentence, &self.jobs[lane].state)
            penalties[lane] = &self.penalties[self.jobs[lane].legal, 0]
        if is_learning:
            self.move_lanes.salt, self.label_lanes.salt = next_random(&self.random), next_random(&self.random)
        cdef const float* scores = self.scorer.choose(self.move_lanes, n_jobs, penalties, best)
        for lane in range(n_jobs):
            job, move = &self.jobs[lane], best[lane]
            self.apply(job, self.correct(job, lane, scores + lane * self.scorer.stride, move) if has_oracle else move)
            dep = job.state.dep
            if dep != NONE:
                show_arc(self.label_lanes, n_arcs, job.sentence, &job.state)
                if has_oracle:
                    word, head = self.words.first_word[job.sentence] + dep - 1, job.state.nodes[dep].head
                    gold_labels[n_arcs] = self.gold_labels[word] if self.gold_heads[word] == head else NONE
                n_arcs += 1
            self.skip_forced_shifts(job)
            if has_oracle and not job.state.budget:
                job.legal = 0  # the right moves may no longer be legal
        if n_arcs:
            self.labeller.label(
                self.label_lanes, n_arcs, self.nodes.data(), &gold_labels[0] if is_learning else <int32_t*>NULL
            )
        if has_oracle and not is_learning:
            for lane in range(n_arcs):
                if gold_labels[lane] != NONE:
                    head = self.label_lanes.registers[HEAD_INPUT * LANES + lane]
                    self.label_trace.note(self.label_lanes, lane, gold_labels[lane], head)

    cdef int32_t correct(self, Job* job, int32_t lane, const float* scores, int32_t predicted) noexcept nogil:
        """Learns from the state, or notes it, and returns the move to make."""
        cdef GoldWord* gold = &self.gold[job.tree]
        cdef int32_t best_moves = (
            1 << self.oracle.static_move(gold, &job.state, job.legal) if self.is_static
            else self.oracle.best_moves(gold, &job.state, job.legal)
        )
        cdef int32_t good = best_output(scores, &self.penalties[best_moves, 0], self.scorer.stride)
        if self.learner is not None:
            self.update(lane, scores, good, job.legal & ~best_moves)
        elif job.legal != best_moves:
            self.move_trace.note(self.move_lanes, lane, job.legal, best_moves)
        if predicted != good and not self.is_static and job.state.n_words <= self.oracle.longest_dynamic:
            return predicted if happens(&self.random, self.exploration) else good
        return good

    cdef inline void update(self, int32_t lane, const float* scores, int32_t good, int32_t wrong_moves) noexcept nogil:
        """Changes the weights unless the good move leads by the margin."""
        cdef int32_t bad
        self.learner.clock += 1
        if wrong_moves:
            bad = best_output(scores, &self.penalties[wrong_moves, 0], self.scorer.stride)
            if scores[good] - scores[bad] <= self.margin:
                self.learner.add(self.move_lanes, lane, good, 1)
                self.learner.add(self.move_lanes, lane, bad, -1)

    cdef void finish(self, const Job* job) noexcept nogil:
        cdef int32_t word, first = self.words.first_word[job.sentence] - 1
        for word in range(1, job.state.n_words + 1):
            self.heads[first + word] = job.state.nodes[word].head
            self.labels[first + word] = job.state.nodes[word].label_index
