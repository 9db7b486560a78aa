"""Errors planted in a treebank, for `check` to find."""

import random


def plant(text: str, share: float = 0.02, seed: int = 1) -> tuple[str, set[tuple[int, int]]]:
    """Moves heads by up to three words, and draws labels by frequency. Gives the text, and each error's place."""
    draw = random.Random(seed)
    blocks = [[line.split("\t") for line in block.split("\n")] for block in text.strip().split("\n\n")]
    sentences = [[row for row in block if row[0].isdecimal()] for block in blocks]
    words = [(number, row) for number, rows in enumerate(sentences) for row in rows if row[6] != "0"]
    labels, planted = [row[7] for _, row in words], set()
    for number, row in draw.sample(words, len(words)):
        rows, old = sentences[number], int(row[6])
        if draw.random() < 0.5:
            row[7] = draw.choice([label for label in draw.sample(labels, 50) if label != row[7]])
        elif heads := [h for h in range(max(old - 3, 1), min(old + 3, len(rows)) + 1) if _is_free(rows, row, h)]:
            row[6] = str(draw.choice(heads))
        else:
            continue
        planted.add((number + 1, int(row[0])))
        if len(planted) >= share * sum(map(len, sentences)):
            break
    return "".join("".join("\t".join(row) + "\n" for row in block) + "\n" for block in blocks), planted


def _is_free(rows: list[list[str]], row: list[str], head: int) -> bool:
    """Is it another head, and one that makes no cycle?"""
    if head == int(row[6]):
        return False
    while head and head != int(row[0]):
        head = int(rows[head - 1][6])
    return head == 0
