"""English phrases that bear on a relation with names: patterns only, used by `context`."""

from __future__ import annotations

from symcheck.documents.cues import Cue

HYPOTHESIS = Cue(
    r"\b(?:let(?:ting)?|set(?:ting)?|with|if|when(?:ever)?|where|suppos(?:e|ing)|assum(?:e|ing)"
    r"|given|provided|tak(?:e|ing)|put(?:ting)?|choos(?:e|ing)|fix|defin(?:e|ing)|unless|until"
    r"|such that|subject to|for which|satisf\w+|obey\w*|impos\w+"
    r"|consider|whether|at|for(?! (?:example|instance|comp)))\b"
)
"""In the formula's own clause."""
ATTRIBUTE = Cue(r"\bwith (?!\w+ (?:constraint|condition|property|equation))(?:\w+ ){1,3}$")
REASON = Cue(r"\b(?:since|because|as|using|recall\w*|know|fact|property|assumption|by)\b")
CAUSE = Cue(r"\b(?:since|because)\b")
CONSEQUENCE = Cue(
    r"\b(?:then|so|thus|hence|therefore|giv(?:es|ing)|yield\w*|gets?|obtain\w*|finds?|found|have"
    r"|has|becomes?|is|are|equals?|follows|implies|leaves|shows?|see|consequently|comes?|reads"
    r"|arriv\w+ at|(?:left|up) with)\b"
)
"""What ends a hypothesis and leads to a result."""
CONCLUSION = Cue(
    r"\b(?:then|so|thus|hence|therefore|giv(?:es|ing)|yield\w*|gets?|obtain\w*|consequently)\b"
)

SOLVING = Cue(
    r"\b(?:solv(?:es?|(?:ed|ing)(?! for))|equat(?:e|ing)|(?<!square.)roots?\b)",
    r"\b(?:intersect|fixed.point)",
    r"\b(?:equilibri|steady.state|break.?even|crosses|meets?\b|coincide|balanc(?:e|ing))",
    r"\bmust\b(?! (?:keep|remember|take care|be careful|not forget|use|apply))",
    r"\b(?:constraints?|conditions?|iff)\b",
    r"\b(?:requir\w+|demand\w*|needs?|want\w*)\b(?! (?:its|their|a formula|an expression"
    r"|the (?:\w+ )?(?:deriv|grad|slope|formula|identit|expansion|integral|fact|rule)"
    r"|to (?:comput|calculat|evaluat|know|different|integrat|expand|simplif)))",
    r"\b(?:only (?:if|when|for|at)|exactly when|(?:which|what) values?|for which)",
    r"\bholds? (?:when|if)",
    r"\b(?:solutions? (?:of|to)|(?:the|an|this|these|following|\w+al|\w+ic) equations?\b)",
    r"\b(?:(?<!we.)find (?:all|the|\W)|determine)",
)
"""In the formula's sentence."""
UPDATING = Cue(r"\b(?:update|assign|iterat|recur|overwrit|replac)")
TASK = Cue(
    r"\b(?:solve|(?<!we.)find (?:all|the value|\W)|(?:which|what) values?|initial.value problem)"
)
"""In the lines before."""
SOLUTION = Cue(r"\b(?:solv(?:e|es|ed|ing)|solutions?|roots|only (?:if|when|for|at)|forces)\b")
"""In the words after."""

REWRITING = Cue(
    r"\b(?:expand|expansion|multipl\w+ out|simplif|factor(?:s|ed|ing|i[sz]\w+)?\b|identity)",
    r"\b(?:complet\w+ the square|rewrit|collect|common denominator|partial fractions|cancel)",
    r"\b(?:decompos|rearrang|solving for)",
    r"\b(?:combin(?:e|es|ing)|distribut(?:e|ing)\b|for (?:all|every|any) (?:real|\W))",
)
LOCAL = Cue(r"\b(?:if|when(?:ever)?|at|for|case|or|unless|until|near|about|from|to|between)\b")
"""Before a value that holds for one sentence only."""

REDEFINITION = Cue(
    r"\b(?:instead|another|different\b|modif|chang(?:e|ed|ing)\b|replac|redefin|new\b|other\b|revis)",
    r"\b(?:shift|rescal|normali[sz]|perturb|add(?:s|ed|ing)? an?\b|drop|swap|switch|convert)",
    r"\b(?:otherwise|alternatively)\b",
    r"\\(?:begin|end)\{(?:ex|prob|question)|\\item\b|\\(?:chapter|section)\b|(?m:^#{1,2} )",
)
CHANGE = Cue(
    REDEFINITION.pattern,
    r"\b(?:doubl|halv|tripl|twice|increas|decreas|rais|reduc|ris(?:e|es|ing)\b|rose\b|falls?\b)",
    r"\b(?:grow|grew|cut|lower(?:s|ed|ing)\b|larger|smaller|bigger|more\b|fewer|later|after|next)",
    r"\b(?:now\b|repeat|again|updat|adjust|extra|addition|remov|var(?:y|ies|ied)\b|per ?cent)",
    r"(?<![\w{\\:.-])\d",
)
ANY_CHANGE = Cue(
    CHANGE.pattern,
    r"\b(?:if|suppose|when|case|but|however|whereas|while|compar|contrast|second|third|last)\b",
    r"\b(?:zero|two|three|four|five|six|seven|eight|nine|ten|twelve|dozen|\w+teen|\w+ty(?<=[nrfxh]ty)"
    r"|hundred|thousand|million|half|quarter|tenth|unit|fair)\b",
)

CONSTANTS = Cue(r"arbitrary|integra|\\int|absorb|general solution|(?:some|new|another) constant")
MATRICES = Cue(r"\bmatri(?:x|ces)\b|\boperators?\b|\bcommut|\bprojector|[pb]matrix")
COMPLEX = Cue(r"\bcomplex\b|imaginary|conjugate(?! prior| grad)|hermitian|\\mathbb\W?C")
STRUCTURE = Cue(
    r"symmetric|orthogonal|orthonormal|unitary|idempotent|project|diagonal|commut|definite"
    r"|covariance|precision|hessian|rotation|reflect|involut|nilpotent|permutation|hat matrix"
    r"|eigen|quaternion|gram\b"
)
"""Matrices may obey rules that were not read."""
ZERO_OR_ONE = Cue(r"indicator|bernoulli|boolean|binary|rademacher|dummy|coin\b")
ALIKE = Cue(r"\b(?:equal|same|identical|common|i\.?i\.?d|symmetr|balanced|stationar|exchangeab)")
UNRELATED = Cue(r"independen|uncorrelated|\bi\.?i\.?d|orthogonal")
CENTRED = Cue(r"mean (?:of )?\W?(?:zero|0)|zero.mean|cent(?:er|r)ed|standard(?:i[sz]ed| normal)")
APPROXIMATION = Cue(
    r"\b(?:approximat|neglect|ignor|negligible|lineari[sz]|(?:first|second|leading|higher).order)",
    r"\b(?:up to|asymptotic|for (?:small|large)|discard|dropp|truncat|absorb|renam|relabel)",
)
SUPPOSING_THAT = Cue(
    r"\b(?:suppos(?:e|ing)|assum(?:e|ing)|if|so that|such that)(?: that)?(?: we ha(?:ve|d))?\W*$"
)
