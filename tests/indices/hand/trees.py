"""Gold trees in a short notation, and the passages that several families' cases share."""

from prosa_kernels.model.morphology import FEATURES

_FEATURES = {feature.split("=")[1]: feature for feature in FEATURES}
_FEATURES |= {"Poss": "Poss=Yes", "Imp": "Mood=Imp", "Impf": "Tense=Imp"}
PARAGRAPH = "# newpar"


def conllu(*sentences):
    """CoNLL-U from sentences of tokens like `dogs=dog/NOUN/3/nsubj/Plur`; the tag may end a token.

    A token that starts with `+` touches the one before it, and `[do]` is a contraction of the next two.
    """
    lines = []
    for sentence in sentences:
        if sentence == PARAGRAPH:
            lines.append(PARAGRAPH)
            continue
        items, number = sentence.split(), 0
        for item, following in zip(items, [*items[1:], ""], strict=True):
            if item.startswith("["):
                lines.append(f"{number + 1}-{number + 2}\t{item[1:-1]}" + "\t_" * 8)
                continue
            number += 1
            word, tag, *rest = item.removeprefix("+").split("/")
            if not rest or not rest[0].isdigit():
                rest = [str(int(number > 1)), "dep", *rest]
            form, _, lemma = word.partition("=")
            features = "|".join(_FEATURES[name] for name in rest[2].split(",")) if rest[2:] else "_"
            spacing = "SpaceAfter=No" if following.startswith("+") else "_"
            fields = (str(number), form, lemma or "_", tag, "_", features, rest[0], rest[1], "_", spacing)
            lines.append("\t".join(fields))
        lines.append("")
    return "\n".join(lines) + "\n"


#: 11 + 14 + 12 = 37 words.
ENGLISH = conllu(
    """When/ADV/4/advmod my/PRON/3/nmod:poss/Poss,Prs,1,Sing dog/NOUN/4/nsubj/Sing
    barked=bark/VERB/15/advcl/Fin,Ind,Past +,/PUNCT/4/punct the/DET/8/det/Def,Art old/ADJ/8/amod
    man/NOUN/15/nsubj/Sing +,/PUNCT/11/punct a/DET/11/det/Art farmer/NOUN/8/appos/Sing +,/PUNCT/8/punct
    did=do/AUX/15/aux/Fin,Ind,Past +n't=not/PART/15/advmod/Neg move/VERB/0/root/Inf +./PUNCT/15/punct""",
    """But/CCONJ/5/cc this/DET/3/det/Dem,Sing window/NOUN/5/nsubj:pass/Sing was=be/AUX/5/aux:pass/Fin,Ind,Past
    broken=break/VERB/0/root/Part,Past,Pass +,/PUNCT/10/punct and/CCONJ/10/cc we/PRON/10/nsubj/Prs,1,Plur
    will/AUX/10/aux/Fin sell/VERB/5/conj/Inf it/PRON/10/obj/Prs,3,Sing to/ADP/13/case Ann/PROPN/10/obl/Sing
    or/CCONJ/15/cc Bo/PROPN/13/conj/Sing +./PUNCT/5/punct""",
    """It/PRON/4/nsubj/Prs,3,Sing is=be/AUX/4/cop/Fin,Ind,Pres a/DET/4/det/Art tale/NOUN/0/root/Sing
    that/PRON/9/obj/Rel they/PRON/7/nsubj/Prs,3,Plur want/VERB/4/acl:relcl/Fin,Ind,Pres to/PART/9/mark
    hear/VERB/7/xcomp/Inf +,/PUNCT/11/punct hoping=hope/VERB/7/advcl/Part,Pres you/PRON/13/nsubj/Prs,2
    agree/VERB/11/ccomp/Fin,Ind,Pres +./PUNCT/4/punct""",
)

#: 11 + 10 = 21 words, annotated as Bosque does.
PORTUGUESE = conllu(
    """Se/SCONJ/3/mark você/PRON/3/nsubj/Prs,3,Sing quiser=querer/VERB/11/advcl/Fin,Sub,Fut +,/PUNCT/3/punct
    o/DET/6/det/Def,Art livro/NOUN/11/nsubj [do] de/ADP/10/case o/DET/10/det/Def,Art meu/DET/10/det/Prs
    pai/NOUN/6/nmod poderá=poder/VERB/0/root/Fin,Ind,Fut ser/AUX/13/aux:pass/Inf
    vendido=vender/VERB/11/xcomp/Part,Pass +./PUNCT/11/punct""",
    """Eles/PRON/2/nsubj/Prs,3,Plur,Masc foram=ir/VERB/0/root/Fin,Ind lá/ADV/2/advmod e/CCONJ/5/cc
    [queixaram-se] queixaram=queixar/VERB/2/conj/Fin,Ind,Past se/PRON/5/expl/Prs,3 ,/PUNCT/8/punct
    dizendo=dizer/VERB/5/advcl/Ger que/SCONJ/12/mark nada/PRON/12/nsubj o=ele/PRON/12/obj/Prs,3,Sing,Masc
    salvaria=salvar/VERB/8/ccomp/Fin,Cnd +./PUNCT/2/punct""",
)


def incidences(words, **counts):
    """NAME_incidence for each count."""
    return {f"{name}_incidence": 1000 * count / words for name, count in counts.items()}
