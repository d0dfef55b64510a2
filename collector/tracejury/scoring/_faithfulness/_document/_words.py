"""Sets a sentence with no figure against the corpus's sentences."""

from dataclasses import replace

from tracejury.scoring._faithfulness._document._corpus import Corpus
from tracejury.scoring._faithfulness._document._labels import label_terms
from tracejury.scoring._faithfulness._judgement import Judgement
from tracejury.scoring._faithfulness._wording._opposites import agrees, opposed
from tracejury.scoring._faithfulness._wording._passages import Passage
from tracejury.scoring._text._spoken import ENGLISH, language
from tracejury.scoring._text._stance import clauses
from tracejury.scoring._text._tokens import keys

_RESTATED, _ALIKE = 0.9, 0.5
"""Shares of a sentence's words that another must hold."""


def judge_words(sentence: str, corpus: Corpus, judgement: Judgement) -> None:
    """Only a sentence in nearly the same words can bear it out, or say the opposite."""
    terms = label_terms(sentence)
    found = [each for each in corpus.search(dict.fromkeys(terms, 1), 4) if not each.fields]
    shares = {each: corpus.worth(terms & label_terms(each.text)) for each in found}
    near = {
        Passage(keys(each.text), each.place(), each.text, ()): share / corpus.worth(terms)
        for each, share in shares.items()
        if share >= _ALIKE * corpus.worth(terms)
    }
    spoken = language(sentence) or ENGLISH
    said = clauses(sentence, spoken) if near else []
    for clause in said:
        if fault := opposed(clause, list(near), spoken):
            message = f'The document says "{clause.text.strip(" .,")[:120]}"'
            judgement.faults.append(replace(fault, message=f"{message}; the corpus, the opposite."))
    if not (judgement.support or judgement.doubt):
        same = (it for it, share in near.items() if share >= _RESTATED and agrees(said, it, spoken))
        judgement.support += [each.place for each in same][:1]
    if not judgement.support:
        judgement.suspect("No passage of the corpus says it in these words.")
