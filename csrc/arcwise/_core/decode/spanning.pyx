"""Maximum spanning trees: Chu-Liu-Edmonds in Tarjan's (1977) O(n²) form, over sparse candidates."""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

from arcwise._core.scoring.words cimport NONE, ROOT


cdef inline int32_t leader_of(Group* groups, int32_t group) noexcept nogil:
    while groups[group].leader != group:
        groups[group].leader = groups[groups[group].leader].leader
        group = groups[group].leader
    return group


cdef class ChuLiuEdmonds(Decoder):
    """The best tree, projective or not.

    For a single root, an arc from the root is taken only where there is no other. That is the limit of making root
    arcs very costly (Stanojević and Cohen 2021), with no loss of precision and in the same time bound.
    """

    cdef bint decode(self, Arcs arcs, bint single_root, int32_t* heads) except -1 nogil:
        cdef int32_t n_roots = self.search(arcs, False, heads)
        if single_root and n_roots > 1:  # the slower search contracts the whole graph, so it comes second
            return self.search(arcs, True, heads) == 1
        return n_roots > 0

    cdef int32_t search(self, Arcs arcs, bint avoid_root, int32_t* heads) except -2 nogil:
        """Returns the number of roots, or 0 if there is no tree."""
        cdef int32_t n = arcs.n_words, word, group, source, i, best, n_roots = 0
        cdef double gain, highest
        cdef size_t position
        self.entries.resize(arcs.items.size())
        for i in range(<int32_t>arcs.items.size()):
            self.entries[i] = Entry(arcs.items[i].score, arcs.items[i].head, i)
        self.groups.reserve(2 * n + 1)
        self.groups.resize(n + 1)
        cdef Group* groups = self.groups.data()
        for word in range(n + 1):
            groups[word] = Group(arcs.first[word], arcs.first[word + 1], NONE, 0, NONE, word, NONE, NONE)
        groups[ROOT].walk = ROOT
        for word in range(1, n + 1):  # walk up the best arcs until the root, or words known to reach it
            group = leader_of(groups, word)
            self.path.clear()
            while groups[group].walk == NONE:
                best, highest = NONE, -INFINITY
                for i in range(groups[group].start, groups[group].end):
                    gain = self.entries[i].gain
                    if avoid_root and self.entries[i].head == ROOT:
                        gain = min(gain, -1e300)
                    if gain > highest:
                        best, highest = i, gain
                if best == NONE:
                    return 0
                groups[group].chosen, groups[group].gain = self.entries[best].arc, self.entries[best].gain
                groups[group].walk = word
                self.path.push_back(group)
                group = leader_of(groups, self.entries[best].head)
                if groups[group].walk == word:
                    position = self.path.size() - 1
                    while self.path[position] != group:
                        position -= 1
                    group = self.contract(position)
        # Outermost first, each group's arc replaces those of the groups that it enters.
        for group in range(<int32_t>self.groups.size() - 1, 0, -1):
            best = groups[group].chosen
            if best != NONE:
                source = arcs.items[best].dep
                heads[source - 1] = arcs.items[best].head
                n_roots += arcs.items[best].head == ROOT
                while source != group:
                    groups[source].chosen = NONE
                    source = groups[source].parent
        return n_roots

    cdef int32_t contract(self, size_t first) except -1 nogil:
        """Merges the path from `first` on into a new group, keeping one arc from each other group."""
        cdef int32_t cycle = self.groups.size(), start = self.entries.size(), member, source, i
        cdef size_t position
        cdef Entry entry
        self.groups.push_back(Group(start, start, NONE, 0, NONE, cycle, NONE, NONE))
        cdef Group* groups = self.groups.data()
        for position in range(first, self.path.size()):
            groups[self.path[position]].parent = groups[self.path[position]].leader = cycle
        for position in range(first, self.path.size()):
            member = self.path[position]
            for i in range(groups[member].start, groups[member].end):
                entry = self.entries[i]
                entry.gain -= groups[member].gain
                entry.head = source = leader_of(groups, entry.head)
                if source == cycle:
                    continue
                if groups[source].slot < start:
                    groups[source].slot = self.entries.size()
                    self.entries.push_back(entry)
                elif entry.gain > self.entries[groups[source].slot].gain:
                    self.entries[groups[source].slot] = entry
        groups[cycle].end = self.entries.size()
        self.path.resize(first)
        return cycle
