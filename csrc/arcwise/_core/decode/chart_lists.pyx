"""The k best projective trees, read lazily from one Eisner chart (Huang and Chiang 2005, algorithm 3).

After the chart's O(n³), each tree takes O(n log k), and each item's first visit O(n).
"""

from libc.math cimport INFINITY

from arcwise._core.scoring.words cimport ROOT


cdef inline int64_t key_of(Item item) noexcept nogil:
    return (<int64_t>item.head << 32 | item.end) << 2 | <int>item.shape


cdef inline bint is_leaf(Item item) noexcept nogil:
    return item.head == item.end


cdef class ChartLists:
    def __init__(self, Eisner chart not None):
        self.chart = chart

    cdef int32_t search(self, Arcs arcs, bint single_root, int32_t k, vector[int32_t]& heads) except -1 nogil:
        """Writes `heads` as [rank, word], and returns the number of trees."""
        cdef int32_t n = arcs.n_words, rank = 0
        cdef Item top = Item(ROOTED if single_root else COMPLETE, ROOT, n)
        self.ways.clear()
        self.found.clear()
        self.waiting.clear()
        heads.resize(n)
        if self.chart.decode_piece(arcs, 0, n, single_root, heads.data()):
            while rank < k and self.find(top, rank):
                heads.resize(<size_t>(rank + 1) * n)
                self.read(top, rank, &heads[<size_t>rank * n])
                rank += 1
        heads.resize(<size_t>rank * n)
        return rank

    cdef bint find(self, Item item, int32_t rank) except -1 nogil:
        """Lists the item's ways up to this rank, or returns false if it has fewer."""
        if is_leaf(item):
            return rank == 0
        cdef vector[Scored]* found = &self.found[key_of(item)]
        cdef priority_queue[Scored]* waiting = &self.waiting[key_of(item)]
        cdef Item halves[2]
        cdef Way last
        cdef int32_t split
        cdef bint skips_left = item.shape != INCOMPLETE and item.head < item.end
        while <int32_t>found.size() <= rank:
            if found.empty():
                for split in range(min(item.head, item.end), max(item.head, item.end)):
                    self.offer(item, split + skips_left, 0, 0)
            else:
                last = self.ways[-found.back().second]
                self.halve(item, last.split, halves)
                if self.find(halves[1], last.ranks[1] + 1):
                    self.offer(item, last.split, last.ranks[0], last.ranks[1] + 1)
                if last.ranks[1] == 0 and self.find(halves[0], last.ranks[0] + 1):  # so each pair is offered once
                    self.offer(item, last.split, last.ranks[0] + 1, 0)
            if waiting.empty():
                return False
            found.push_back(waiting.top())
            waiting.pop()
        return True

    cdef int offer(self, Item item, int32_t split, int32_t first_rank, int32_t second_rank) except -1 nogil:
        """Queues a way whose halves are listed already, or are the chart's best."""
        cdef Item halves[2]
        cdef Way way
        cdef float arc = self.halve(item, split, halves), score = 0
        cdef int32_t i, cell
        way.split, way.ranks[0], way.ranks[1] = split, first_rank, second_rank
        for i in range(2):
            cell = halves[i].head * self.chart.size + halves[i].end
            if way.ranks[i]:
                score += self.found[key_of(halves[i])][way.ranks[i]].first
            else:
                score += self.chart.complete[cell] if halves[i].shape == COMPLETE else self.chart.incomplete[cell]
        if score + arc > -INFINITY:
            self.waiting[key_of(item)].push(Scored(score + arc, -<int32_t>self.ways.size()))
            self.ways.push_back(way)
        return 0

    cdef float halve(self, Item item, int32_t split, Item* halves) noexcept nogil:
        """Writes the two items that join at `split`, and returns the score of the arc that this adds, if any."""
        if item.shape == COMPLETE:
            halves[0], halves[1] = Item(INCOMPLETE, item.head, split), Item(COMPLETE, split, item.end)
            return 0
        if item.shape == ROOTED:
            halves[0], halves[1] = Item(COMPLETE, split, 1), Item(COMPLETE, split, item.end)
            return self.chart.arc[split]
        halves[0] = Item(COMPLETE, min(item.head, item.end), split)
        halves[1] = Item(COMPLETE, max(item.head, item.end), split + 1)
        return self.chart.arc[item.head * self.chart.size + item.end]

    cdef int read(self, Item item, int32_t rank, int32_t* heads) except -1 nogil:
        cdef Item halves[2]
        cdef Way way
        cdef int32_t i
        if not is_leaf(item):
            self.find(item, rank)
            way = self.ways[-self.found[key_of(item)][rank].second]
            if item.shape != INCOMPLETE:
                heads[way.split - 1] = item.head
            self.halve(item, way.split, halves)
            for i in range(2):
                self.read(halves[i], way.ranks[i], heads)
        return 0
