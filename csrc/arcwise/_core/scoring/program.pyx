"""The register machine that computes the atoms of feature templates.

Each instruction fills the next register for all lanes, so interpreting it is paid once for up to 32 decisions.
Programs come only from arcwise.features.compiler, which guarantees that an operand used as an address holds one.
"""

from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memcpy

from arcwise._core.trees.tree cimport NODE_SIZE, Node
from arcwise._core.scoring.words cimport MISSING, N_COUNTED, NONE, ROOT

import numpy as np

cdef extern from "scoring/lanes.h" nogil:
    ctypedef int32_t* Result

    void gather_four(const int32_t* cells, const int32_t* rows, int n_lanes, int32_t* registers, const int32_t* outs)
    void on_path "ON_PATH"(int path, void (*)(Program, Lanes, int32_t) noexcept nogil, Program, Lanes, int32_t)

cpdef enum Operation:  # a and b are registers, c is a constant
    WORD_ROW  # where address a's attributes start
    WORD  # column c of the row a
    NODE_ROW  # where address a's node starts
    NODE  # field c of the row a
    OFFSET  # the address c words after a
    GAP  # b - a as an index into a table, in the order of GAPS
    LOOK_UP  # item a of the table that starts at c
    AGREE  # 0 if a value is missing, 1 if both are the same, else 2
    EQUAL
    COMBINE  # a * c + b
    CONSTANT
    LAST  # the address of the last word
    TALLY_ROW  # where the tag counts start, up to the earlier of addresses a and b (c = 0) or short of the later one
    TALLY  # four counts, from byte c of the row a
    COUNT  # byte c of b minus that of a, up to 2
    LESS
    CHOOSE  # a if the register c is not 0, else b
    BIN  # how many bounds the size of a reaches; the table at c has their number, then the bounds
    ADDRESS  # a if the sentence has such a word
    TOP  # the end of the chain of heads from address a
    DESCENDANT  # the first (c = 1) or last (c = -1) word below address a
    CONTEXT  # of the loose words between addresses a and b, number c from the left, or number -1 - c from the right
    FOUR_WORDS  # these two stand for up to four of WORD or NODE on one row, from c on
    FOUR_NODES

cdef enum:
    TABLE_SIZE = 128
    WIDEST_GAP = 62
    MOST_COUNTED = 2

GAPS = ("none", "from root", "to root", *range(-WIDEST_GAP, WIDEST_GAP + 1))
NODE_FIELDS = (
    "head", "ldep", "rdep", "inner", "outer", "ledge", "redge", "below", "after", "below_other",
    "label", "lvalency", "rvalency", "llabels", "rlabels",
)
INPUT_REGISTERS = N_INPUTS
COUNTED_TAGS = N_COUNTED - 1

cdef int path = 0


cdef void use_path(int number) noexcept:
    global path
    path = number


cdef class Lanes:
    def __init__(self, Words words not None, scorers):
        sizes = [
            max([scorer.program.n_registers for scorer in scorers]) + 1,  # for the cells that nothing reads
            max([scorer.n_templates for scorer in scorers]),
            max([scorer.stride for scorer in scorers]),
        ]
        if any([scorer.program.n_columns > words.n_columns for scorer in scorers]):
            raise ValueError("the words lack columns that the features read")
        cdef int32_t[::1] memory = np.zeros((sum(sizes) + 1) * LANES, np.int32)
        self.words, self.memory = words, memory
        self.registers = <int32_t*>((<size_t>&memory[0] + 63) & ~<size_t>63)
        self.rows = <uint32_t*>self.registers + <size_t>sizes[0] * LANES
        self.scores = <float*>self.rows + <size_t>sizes[1] * LANES
        if fallbacks := [scorer.fallback for scorer in scorers if scorer.fallback is not None]:
            self.spare = Lanes(words, fallbacks)


cdef class Program:
    def __init__(self, instructions, tables):
        """`instructions` are (operation, a, b, c); `tables` are the lists of LOOK_UP and BIN, end to end."""
        cdef Instruction instruction
        self.tables = tables
        self.n_registers = N_INPUTS + len(instructions)
        self.n_columns = max([4] + [c + 1 for operation, _, _, c in instructions if operation == WORD])
        registers, fetched = {own: N_INPUTS + number for number, own in enumerate(instructions)}, set()
        for (operation, a, b, c), register in registers.items():
            outs = [register] * 4
            if register in fetched:
                continue
            if operation in (WORD, NODE):
                last_start = (self.n_columns if operation == WORD else NODE_SIZE) - 4
                start = min(c - c % 4, last_start)
                found = [registers.get((operation, a, b, start + k)) for k in range(4)]
                if len(set(found) - fetched - {None}) > 1:
                    fetched.update(found)
                    operation, c = FOUR_WORDS if operation == WORD else FOUR_NODES, start
                    outs = [own or self.n_registers for own in found]
            instruction.operation, instruction.a, instruction.b, instruction.c = operation, a, b, c
            instruction.outs = [own * LANES for own in outs]
            self.instructions.push_back(instruction)

    cdef void run(self, Lanes lanes, int32_t n_lanes) noexcept nogil:
        on_path(path, interpret, self, lanes, n_lanes)


cdef inline void interpret(Program program, Lanes lanes, int32_t n_lanes) noexcept nogil:
    cdef int32_t* registers = lanes.registers
    cdef const Instruction* instruction
    cdef const int32_t* a
    cdef const int32_t* source
    cdef int32_t* out
    cdef int32_t i
    cdef size_t step
    for step in range(program.instructions.size()):
        instruction = &program.instructions[step]
        a, out = registers + instruction.a * LANES, registers + instruction.outs[0]
        if instruction.operation == FOUR_WORDS:
            gather_four(<const int32_t*>lanes.words.cells + instruction.c, a, n_lanes, registers, instruction.outs)
        elif instruction.operation == FOUR_NODES:
            gather_four(<const int32_t*>lanes.nodes + instruction.c, a, n_lanes, registers, instruction.outs)
        elif instruction.operation == WORD:
            gather(lanes.words.cells + instruction.c, 4, a, n_lanes, out)
        elif instruction.operation == NODE:
            gather(<const int32_t*>lanes.nodes + instruction.c, 4, a, n_lanes, out)
        elif instruction.operation == TALLY:
            gather(lanes.words.counts + instruction.c, 1, a, n_lanes, out)
        elif instruction.operation == LOOK_UP:
            source = &program.tables[instruction.c]
            for i in range(n_lanes):
                out[i] = source[min(<uint32_t>a[i], <uint32_t>(TABLE_SIZE - 1))]
        elif not calculate(instruction, lanes, out):
            run_rare(instruction[0], program.tables.data(), lanes, n_lanes, out)


cdef inline bint calculate(const Instruction* instruction, Lanes lanes, Result out) noexcept nogil:
    """The operations that read no memory. They fill all lanes, so that each is a few vectors and no loop."""
    cdef const int32_t* a = lanes.registers + instruction.a * LANES
    cdef const int32_t* b = lanes.registers + instruction.b * LANES
    cdef int32_t i, low, high, c = instruction.c
    if instruction.operation == WORD_ROW:
        for i in range(LANES):
            out[i] = <uint32_t>(lanes.origin[i] + a[i]) * <uint32_t>lanes.words.n_columns
    elif instruction.operation == NODE_ROW:
        for i in range(LANES):
            out[i] = (lanes.tree[i] + a[i]) * NODE_SIZE
    elif instruction.operation == OFFSET:
        for i in range(LANES):
            low = a[i] + c
            out[i] = low | -((a[i] <= ROOT) | (low <= ROOT) | (low > lanes.length[i]))
    elif instruction.operation == GAP:
        for i in range(LANES):
            low = min(max(b[i] - a[i], -WIDEST_GAP), <int32_t>WIDEST_GAP) + WIDEST_GAP + 3
            low = 1 if a[i] == ROOT else low
            low = 2 if b[i] == ROOT else low
            out[i] = 0 if (a[i] | b[i]) < 0 else low
    elif instruction.operation == AGREE:
        for i in range(LANES):
            out[i] = (1 + (a[i] != b[i])) & -((a[i] != MISSING) & (b[i] != MISSING))
    elif instruction.operation == EQUAL:
        for i in range(LANES):
            out[i] = a[i] == b[i]
    elif instruction.operation == COMBINE:
        for i in range(LANES):
            out[i] = <uint32_t>a[i] * <uint32_t>c + <uint32_t>b[i]
    elif instruction.operation == CONSTANT:
        for i in range(LANES):
            out[i] = c
    elif instruction.operation == LAST:
        memcpy(out, lanes.length, sizeof(lanes.length))
    elif instruction.operation == TALLY_ROW:
        for i in range(LANES):
            low = max(min(a[i], b[i]), <int32_t>ROOT)
            high = max(max(a[i], b[i]) - 1, low)
            out[i] = <uint32_t>(lanes.origin[i] + (high if c else low)) * N_COUNTED
    elif instruction.operation == COUNT:
        for i in range(LANES):
            out[i] = min((b[i] >> 8 * c) - (a[i] >> 8 * c) & 255, <int32_t>MOST_COUNTED)
    else:
        return False
    return True


cdef void run_rare(
    Instruction instruction, const int32_t* tables, Lanes lanes, int32_t n_lanes, int32_t* out
) noexcept nogil:
    """The operations that no built-in feature set needs, lane by lane."""
    cdef int32_t i, k, a, b, n_words, c = instruction.c
    cdef const Node* nodes
    for i in range(n_lanes):
        a, b = lanes.registers[instruction.a * LANES + i], lanes.registers[instruction.b * LANES + i]
        n_words = lanes.length[i]
        if instruction.operation == LESS:
            out[i] = a < b
        elif instruction.operation == CHOOSE:
            out[i] = a if lanes.registers[c * LANES + i] else b
        elif instruction.operation == BIN:
            out[i] = 0
            for k in range(tables[c]):
                out[i] += max(a, -a) >= tables[c + 1 + k]
        elif instruction.operation == ADDRESS:
            out[i] = a if ROOT <= a <= n_words else NONE
        else:
            nodes = lanes.nodes + lanes.tree[i]
            if instruction.operation == TOP:
                out[i] = top(nodes, n_words, a)
            elif instruction.operation == DESCENDANT:
                out[i] = descendant(nodes, n_words, a, c)
            else:
                out[i] = loose_word(nodes, n_words, a, b, c)


cdef inline int32_t top(const Node* nodes, int32_t n_words, int32_t word) noexcept nogil:
    for _ in range(n_words):
        if nodes[word].head == NONE:
            break
        word = nodes[word].head
    return word


cdef inline int32_t descendant(const Node* nodes, int32_t n_words, int32_t ancestor, int32_t sign) noexcept nogil:
    """Tours the subtree, since `ledge` and `redge` miss what was attached further down later."""
    cdef int32_t word = ancestor, best = NONE, following, head
    cdef bint is_descending = True
    for _ in range(2 * n_words + 1):  # each word is entered once and left once
        if is_descending:
            following = nodes[word].ldep if nodes[word].ldep != NONE else nodes[word].rdep
        elif word == ancestor:
            break
        else:
            head, following = nodes[word].head, nodes[word].inner
            if following == NONE and word < head:
                following = nodes[head].rdep
            if following == NONE:
                word = head
        is_descending = following != NONE
        if is_descending:
            word = following
            if best == NONE or sign * word < sign * best:
                best = word
    return best


cdef inline int32_t loose_word(const Node* nodes, int32_t n_words, int32_t a, int32_t b, int32_t number) noexcept nogil:
    """A word between a and b is loose unless its head is one of them or between them. The root counts as last."""
    if a == NONE or b == NONE:
        return NONE
    a, b = a or n_words + 1, b or n_words + 1
    cdef int32_t low = min(a, b), high = max(a, b), to_skip = number if number >= 0 else -1 - number, i, word
    for i in range(1, high - low):
        word = low + i if number >= 0 else high - i
        if not low <= nodes[word].head <= high:
            if to_skip == 0:
                return word
            to_skip -= 1
    return NONE


cdef inline void gather(const void* source, size_t unit, const int32_t* rows, size_t n, int32_t* out) noexcept nogil:
    """out[i] = the four bytes at source + unit * rows[i]."""
    cdef size_t i, k
    for i in range(0, n - n % 8, 8):
        for k in range(8):  # a constant count, which the compiler unrolls
            memcpy(&out[i + k], <const uint8_t*>source + unit * <uint32_t>rows[i + k], 4)
    for i in range(n - n % 8, n):
        memcpy(&out[i], <const uint8_t*>source + unit * <uint32_t>rows[i], 4)
