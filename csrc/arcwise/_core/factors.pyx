"""A scored sentence: its candidate arcs, and tables for the larger parts that they can form."""

from libc.stdint cimport int32_t, int64_t

from arcwise._core.arcs cimport Arc
from arcwise._core.words cimport NONE, ROOT

LONG = MOST_WORDS


cdef inline void put(Part* part, int32_t head, int32_t dep, int32_t sibling, int32_t other, int32_t detail,
                     int32_t place) noexcept nogil:
    part.head, part.dep, part.sibling, part.other, part.detail, part.place = head, dep, sibling, other, detail, place


cdef class Factors(Arcs):
    def score_with(self, functions):
        """Scores each part by `functions[kind](head, dep, sibling, other, detail)`; missing words are -1."""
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

    cdef bint lay_out(self, int32_t kinds) except -1 nogil:
        """Makes tables of zeros for these kinds of part, or returns false and uses none if they would be too large."""
        cdef int32_t n_arcs = self.items.size(), arc, word, index, n_deps = 0
        cdef int64_t n_steps = 0, n_triples = 0
        cdef Side* side
        self.kinds = kinds & ~(1 << <int>ARCS) if self.n_words <= MOST_WORDS else 0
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
            side.first_dep, side.steps, side.triples = n_deps, n_steps, n_triples
            n_deps += side.size
            n_steps += side.size * side.size * side.n_parents
            n_triples += side.size * side.size * side.size * has(self, TRI_SIBLINGS)
        if n_steps + n_triples > MOST_SCORES:
            self.kinds = 0
            return False
        self.deps.assign(n_deps, NONE)
        for arc in range(n_arcs):
            if self.items[arc].head != ROOT:
                side = &self.sides[side_of(self, arc)]
                if self.items[arc].dep < self.items[arc].head:
                    self.ranks[arc] = side.size - self.ranks[arc]
                self.deps[side.first_dep + self.ranks[arc]] = arc
        self.steps.assign(n_steps, 0)
        self.triples.resize(n_triples)
        self.crossings.resize(n_arcs)
        return True

    cdef int32_t list_parts(self, int32_t kind, vector[Part]& room) except -1 nogil:
        """Writes the parts of one kind that the candidates can form, and returns their number."""
        cdef int32_t index, head, sibling, dep, other, arc, place
        cdef int32_t words[MOST_WORDS + 1]
        cdef Side side
        cdef const Arc* parents
        room.resize(max(room.size(), self.items.size(), self.steps.size(), self.triples.size()))
        cdef Part* out = room.data()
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
            side = &self.sides[2 * part.head + part.detail]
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
            else:
                self.crossings[part.place] = part.score
