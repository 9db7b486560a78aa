"""spaCy's small English model without NER, as a process: `spacy_peer.py IN OUT`. Its labels are not UD's."""

import sys
from pathlib import Path

import spacy

MODEL = "en_core_web_sm"


def main(source: str, target: str) -> None:
    nlp = spacy.load(MODEL, exclude=["ner"])
    with open(target, "w", encoding="utf-8") as file:
        for doc in nlp.pipe(Path(source).read_text("utf-8").split("\n\n")):
            for sentence in doc.sents:
                for word in sentence:
                    number, head = word.i - sentence.start + 1, word.head.i - sentence.start + 1
                    cells = number, word.text, word.lemma_, word.pos_, word.tag_, word.morph, head, word.dep_
                    print(*cells, sep="\t", file=file)
                print(file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
