"""A scored sentence: its candidate arcs, and tables for the larger parts that they can form."""

from libc.stdint cimport int32_t, int64_t, uint32_t

from arcwise._core.decode.arcs cimport Arc, cross
from arcwise._core.scoring.words cimport NONE, ROOT

LONG = MOST_WORDS


cdef inline void put(Part* part, int32_t head, int32_t dep, int32_t sibling, int32_t other, int32_t detail,
                     int32_t place) noexcept nogil:
    part.head, part.dep, part.sibling, part.other, part.detail, part.place = head, dep, sibling, other, detail, place


cdef class Sequences:
    cdef float score(self, int32_t head, uint32_t sequence) noexcept nogil:
        return 0


cdef class CalledSequences(Sequences):
    cdef object function

    cdef float score(self, int32_t head, uint32_t sequence) noexcept nogil:
        with gil:
            return self.function(head, NONE, NONE, NONE, sequence)


cdef class Factors(Arcs):
    def score_with(self, functions):
        """Scores each part by `functions[kind](head, dep, sibling, other, detail)`; missing words are -1.

        In sequences, each word is its own tag.
        """
        cdef CalledSequences sequences = CalledSequences()
        sequences.function, sequences.tags = functions.get(SEQUENCES), range(self.n_words + 1)
        self.sequences = sequences
        cdef vector[Part] parts
        cdef Part* part
        cdef size_t i
        self.lay_out(sum([1 << kind for kind in functions]))
        for kind, function in functions.items():
            n_parts = self.list_parts(kind, parts)
            for i in range(n_parts):
                part = &parts[i]
                part.score = function(part.head, part.dep, part.sibling, part.other, part.detail)
            self.absorb(kind, parts.data(), n_parts)
        self.link_pairs()

    def describe(self):
        """Every score but the sequences', as rows of numbers that end with the score. Arcs are named by their index.

        arcs: head, dep. steps: side, sibling, dep, parent. triples: side, earlier, sibling, dep. In those two, -1 is
        a side's edge, or any parent. pairs: two arcs. valencies: word, number of dependents.
        """
        cdef vector[Pair] pairs
        cdef const Side* side
        cdef int32_t index, sibling, dep, other
        steps, triples = [], []
        for index in range(2, 2 * self.n_words + 2):
            side = &self.sides[index]
            arcs = [self.deps[side.first_dep + dep] for dep in range(side.size)]
            for dep in range(side.size):
                for sibling in range(dep or side.size):
                    for other in range(side.n_parents):
                        parent = self.first[index // 2] + other if has_parents(self) else NONE
                        steps.append((index, arcs[sibling], arcs[dep], parent, self.steps[step_at(side, sibling, dep) + other]))
                    for other in range(sibling * has(self, TRI_SIBLINGS)):
                        triples.append((index, arcs[other], arcs[sibling], arcs[dep], self.triples[triple_at(side, sibling, dep) + other]))
        self.all_pairs(pairs)
        return {
            "arcs": [(arc.head, arc.dep, arc.score) for arc in self.items],
            "steps": steps,
            "triples": triples,
            "pairs": [(pair.a, pair.b, pair.score) for pair in pairs],
            "valencies": [
                (index, dep, self.valencies[index * (MOST_DEPS + 1) + min(dep, <int32_t>MOST_DEPS)])
                for index in range(1, (self.n_words + 1) * has(self, VALENCIES)) for dep in range(n_deps(self, index) + 1)
            ],
        }

    cdef int list_pairs(self, int32_t kind) except -1 nogil:
        cdef int32_t word, i, j
        for word in range(1, self.n_words + 1):
            if kind == ALL_SIBLINGS:
                for j in range(n_deps(self, word)):
                    for i in range(j):
                        self.pairs.push_back(Pair(dep_in_order(self, word, j), dep_in_order(self, word, i), 0))
            elif word < self.n_words:
                for i in range(self.first[word], self.first[word + 1]):
                    for j in range(self.first[word + 1], self.first[word + 2]):
                        self.pairs.push_back(Pair(i, j, 0))
        return 0

    cdef int link_pairs(self) except -1 nogil:
        """Indexes the scored pairs by arc."""
        cdef Pair pair
        cdef size_t i
        self.first_link.assign(self.items.size() + 2, 0)
        self.links.resize(2 * self.pairs.size())
        for pair in self.pairs:
            self.first_link[pair.a + 2] = self.first_link[pair.a + 2] + 1
            self.first_link[pair.b + 2] = self.first_link[pair.b + 2] + 1
        for i in range(2, self.first_link.size()):
            self.first_link[i] = self.first_link[i] + self.first_link[i - 1]
        for pair in self.pairs:
            self.links[self.first_link[pair.a + 1]] = Link(pair.b, pair.score)
            self.links[self.first_link[pair.b + 1]] = Link(pair.a, pair.score)
            self.first_link[pair.a + 1] = self.first_link[pair.a + 1] + 1
            self.first_link[pair.b + 1] = self.first_link[pair.b + 1] + 1
        return 0

    cdef int all_pairs(self, vector[Pair]& pairs) except -1 nogil:
        """With the crossings too, for the decoders that need each factor spelled out."""
        cdef int32_t a, b
        pairs.assign(self.pairs.begin(), self.pairs.end())
        for a in range(<int32_t>self.items.size() * has(self, CROSSINGS)):
            for b in range(self.first[self.items[a].dep]):
                if cross(self.items[a].head, self.items[a].dep, self.items[b].head, self.items[b].dep):
                    pairs.push_back(Pair(a, b, self.crossings[a] + self.crossings[b]))
        return 0

    cdef bint lay_out(self, int32_t kinds) except -1 nogil:
        """Makes tables of zeros for these kinds of part, or returns false and uses none if they would be too large."""
        cdef int32_t n_arcs = self.items.size(), arc, word, index, n_slots = 0
        cdef int64_t n_steps = 0, n_triples = 0
        cdef Side* side
        self.kinds = kinds & ~(1 << <int>ARCS) if self.n_words <= MOST_WORDS else 0
        self.pairs.clear()
        if not self.kinds:
            return False
        self.sides.assign(2 * self.n_words + 2, Side(0, 1, 1, 0, 0))
        self.ranks.resize(n_arcs)
        for arc in range(n_arcs):
            if self.items[arc].head != ROOT:
                side = &self.sides[side_of(self, arc)]
                self.ranks[arc] = side.size
                side.size += 1
        for index in range(2 * self.n_words + 2):
            side, word = &self.sides[index], index // 2
            if word != ROOT and has_parents(self):
                side.n_parents = self.first[word + 1] - self.first[word]
            side.first_dep, side.steps, side.triples = n_slots, n_steps, n_triples
            n_slots += side.size
            n_steps += side.size * side.size * side.n_parents
            n_triples += side.size * side.size * side.size * has(self, TRI_SIBLINGS)
        if n_steps + n_triples > MOST_SCORES:
            self.kinds = 0
            return False
        self.deps.assign(n_slots, NONE)
        for arc in range(n_arcs):
            if self.items[arc].head != ROOT:
                side = &self.sides[side_of(self, arc)]
                if self.items[arc].dep < self.items[arc].head:
                    self.ranks[arc] = side.size - self.ranks[arc]
                self.deps[side.first_dep + self.ranks[arc]] = arc
        self.steps.assign(n_steps, 0)
        self.triples.resize(n_triples)
        self.crossings.resize(n_arcs)
        self.valencies.resize((self.n_words + 1) * (MOST_DEPS + 1))
        return True

    cdef int32_t list_parts(self, int32_t kind, vector[Part]& room) except -1 nogil:
        """Writes the parts of one kind that the candidates can form, and returns their number."""
        cdef int32_t index, head, sibling, dep, other, arc, place
        cdef int32_t words[MOST_WORDS + 1]
        cdef Side side
        cdef const Arc* parents
        cdef int32_t first_pair = self.pairs.size()
        cdef Arc a, b
        if kind == ALL_SIBLINGS or kind == ADJACENT_HEADS:
            self.list_pairs(kind)
        room.resize(max(room.size(), self.items.size(), self.steps.size(), self.triples.size(), self.pairs.size(), self.valencies.size()))
        cdef Part* out = room.data()
        if kind > CROSSINGS:
            for place in range(first_pair, <int32_t>self.pairs.size()):
                a, b = self.items[self.pairs[place].a], self.items[self.pairs[place].b]
                if kind == ALL_SIBLINGS:
                    put(out, a.head, a.dep, b.dep, NONE, 0, place)
                else:
                    put(out, a.head, a.dep, NONE, b.head, 0, place)
                out += 1
            for head in range(1, (self.n_words + 1) * (kind == VALENCIES)):
                for dep in range(min(n_deps(self, head), <int32_t>MOST_DEPS) + 1):
                    put(out, head, NONE, NONE, NONE, dep, head * (MOST_DEPS + 1) + dep)
                    out += 1
            return out - room.data()
        if kind == CROSSINGS:
            for arc in range(<int32_t>self.items.size()):
                put(out + arc, self.items[arc].head, self.items[arc].dep, NONE, NONE, 0, arc)
            return self.items.size()
        words[EDGE] = NONE
        for index in range(2, 2 * self.n_words + 2):
            side, head = self.sides[index], index // 2
            parents = self.items.data() + self.first[head]
            for dep in range(1, side.size):
                words[dep] = self.items[self.deps[side.first_dep + dep]].dep
            for dep in range(kind == GRANDPARENTS, side.size):
                for sibling in range(kind == TRI_SIBLINGS, 1 if kind == GRANDPARENTS else dep or side.size):
                    place = step_at(&side, sibling, dep)
                    if kind == SIBLINGS:
                        put(out, head, words[dep], words[sibling], NONE, index % 2, place)
                        out += 1
                    elif kind == TRI_SIBLINGS:
                        place = triple_at(&side, sibling, dep)
                        for other in range(sibling):
                            put(out, head, words[dep], words[sibling], words[other], index % 2, place + other)
                            out += 1
                    else:
                        for other in range(side.n_parents):
                            put(out, head, words[dep], words[sibling], parents[other].head, index % 2, place + other)
                            # No tree has a word as both the head and a dependent of another.
                            out += (parents[other].head != words[dep]) & (parents[other].head != words[sibling])
        return out - room.data()

    cdef void absorb(self, int32_t kind, const Part* parts, int32_t n_parts) noexcept nogil:
        """Adds the scores of listed parts to the tables."""
        cdef const Part* part
        cdef const Side* side
        cdef int32_t i, k
        for i in range(n_parts):
            part = &parts[i]
            side = &self.sides[2 * part.head + (part.detail & 1)]
            if kind == GRAND_SIBLINGS:
                self.steps[part.place] += part.score
            elif kind == TRI_SIBLINGS:
                self.triples[part.place] = part.score
            elif kind == SIBLINGS:
                for k in range(side.n_parents):
                    self.steps[part.place + k] += part.score
            elif kind == GRANDPARENTS:
                for k in range(side.size):
                    self.steps[part.place + k * side.size * side.n_parents] += part.score
            elif kind == CROSSINGS:
                self.crossings[part.place] = part.score
            elif kind == VALENCIES:
                self.valencies[part.place] = part.score
            else:
                self.pairs[part.place].score = part.score
