"""English phrases that bear on a relation with names: patterns only, used by `context`."""

from __future__ import annotations

from symcheck.documents.words.cues import Cue

HYPOTHESIS = Cue(
    r"\b(?:let(?:ting)?|set(?:ting)?|if|when(?:ever)?|where|suppos(?:e|ing)|assum(?:e|ing)"
    r"|(?<!start.)with(?! the (?:definition|formula|identity|rule))"
    r"|given(?! by)|provided|tak(?:e|ing)|put(?:ting)?|choos(?:e|ing)|fix|defin(?:e|ing)"
    r"|unless|until|such that|subject to|for which|satisf\w+|obey\w*|impos\w+"
    r"|consider|whether|at|for(?! (?:example|instance|comp)))\b"
)
"""In the formula's own clause."""
ATTRIBUTE = Cue(
    r"\bwith (?!\w+ (?:constraint|condition|property|equation))(?:\w+ ){1,3}$", r"\bat the rate $"
)
CONSEQUENCE = Cue(
    r"\b(?:then|so|thus|hence|therefore|giv(?:es|ing)|yield\w*|gets?|obtain\w*|finds?|found|have"
    r"|has|becomes?|is|are|equals?|follows|implies|leaves|shows?|see|consequently|comes?|reads"
    r"|arriv\w+ at|(?:left|up) with|(?:simplifies|reduces|expands) to)\b"
)
"""What ends a hypothesis and leads to a result."""
CONCLUSION = Cue(
    r"\b(?:then|so|thus|hence|therefore|giv(?:es|ing)|yield\w*|gets?|obtain\w*|consequently)\b"
)

EQUATING = Cue(r"\b(?:solv(?:e|(?:ed|ing)(?! for))|equat(?:e|ing)|setting)\b")
"""In the formula's sentence. Unlike the rest of `SOLVING`, it excuses even a derivative."""
SOLVING = Cue(
    r"\b(?:solv(?:es?|(?:ed|ing)(?! for))|equat(?:e|ing)|(?<!square.)roots?\b)",
    r"\b(?:intersect|fixed.point)",
    r"\b(?:equilibri|steady.state|break.?even|crosses|meets?\b|coincide)",
    r"\b(?:balanc(?:es|ing|e (?:the|each))|(?:to|in) balance)",
    r"\bmust\b(?! (?:keep|remember|take care|be careful|not forget|use|apply))",
    r"\b(?:constraints?|conditions?|iff|requirements?)\b",
    r"\b(?:requir(?:e[sd]?|ing)|demand\w*|needs?|want\w*)\b(?! (?:its|their|a formula"
    r"|the (?:\w+ ){0,2}\w+\W*\x04"
    r"|to (?:comput|calculat|evaluat|know|different|integrat|expand|simplif)))",
    r"\b(?:only (?:if|when|for|at)|exactly when|(?:which|what) values?|for which)",
    r"\bholds? (?:when|if)",
    r"\b(?:solutions? (?:of|to)|(?:the|an|this|these|following|\w+al|\w+ic) equations?\b)",
    r"\b(?:(?<!we.)find (?:all|the|\W)|determines?\b|determining)",
)
"""In the formula's sentence."""
POSITING = Cue(
    r"\b(?:let(?:ting)?|set(?:ting)?|if|when(?:ever)?|suppos|assum|given|provided|tak(?:e|ing)|put"
    r"|choos|defin|unless|until|such that|subject to|satisf|impos|whether|extend)"
)
"""Those words of `HYPOTHESIS` that can give a function a new value."""

REWRITING = Cue(
    r"\b(?:expand|expansion|multipl\w+ out|simplif|factor(?:s|ed|ing|i[sz]\w+)?\b|identity)",
    r"\b(?:complet\w+ the square|rewrit|collect|common denominator|partial fractions|cancel)",
    r"\b(?:decompos|rearrang|solving for)",
    r"\b(?:combin(?:e|es|ing)|distribut(?:e|ing)\b|for (?:all|every|any) (?:real|\W))",
)
LOCAL = Cue(
    r"\b(?:if|when(?:ever)?|at|for|case|or|unless|until|near|about|from|to(?! be)|between)\b"
)
"""Before a value that holds for one sentence only."""

REDEFINITION = Cue(
    r"\b(?:instead|another|different\b|modif|chang(?:e|ed|ing)\b|replac|redefin|new\b|revised)",
    r"(?<!the.)(?<!each.)\bother\b(?! words)",
    r"\b(?:shift|rescal|(?<!to.)normali[sz]|perturb|drop|swap|switch)",
    r"\b(?:(?:add|subtract)(?:s|ed|ing)? (?:an?\b|\x04)|(?:to|from) it\b|enlarg|extend|augment)",
    r"\b(?:otherwise|alternatively|halv\w+|doubl(?:e|ed|ing) (?:it|th)|in place of|repeat|convert)",
    r"\b(?:from (?:here|now) on|henceforth)",
    r"\b(?:(?:multipl|divid|scal)\w+ (?:it|this|that) (?!by itself))",
    r"\b(?:twice \x04|along (?:the|a|this) )",
    r"\*\*\W?(?:\w+ )?\d+[.):]*\*\*",
    r"\\(?:begin|end)\{(?:ex|prob|question)|\\item\b|\\(?:chapter|section)\b|(?m:^#{1,2} )",
)
CHANGE = Cue(
    REDEFINITION.pattern,
    r"\b(?:doubl|halv|tripl|quadrupl|\w+fold|twice)",
    r"\b(?:increas|decreas|rais|reduc|ris(?:e|es|ing)\b|rose\b|falls?\b)",
    r"\b(?:grow|grew|cut|lower(?:s|ed|ing)\b|larger|smaller|bigger|more\b|fewer|later|after|next)",
    r"\b(?:now\b|repeat|again|updat|adjust|extra|additional|remov|var(?:y|ies|ied)\b|per ?cent)",
    r"\b(?:discard|exclud|omit|measur(?:ed|ing)|express(?:ed|ing))",
    r"\bin (?:seconds|minutes|hours|days|weeks|months|years)",
    r"(?<![\w{\\:.-])\d",
)
ANY_CHANGE = Cue(
    CHANGE.pattern,
    r"\b(?:if|suppose|when|case|but|however|whereas|while|compar|contrast|second|third|last)\b",
    r"\b(?:zero|two|three|four|five|six|seven|eight|nine|ten|twelve|dozen|\w+teen|\w+ty(?<=[nrfxh]ty)"
    r"|hundred|thousand|million|half|quarter|tenth|unit|fair)\b",
)

SCALE = Cue(r"[\s~\\,]{0,3}(?:%|per ?cent|basis|thousand|million|billion|degrees|cents)")
"""Directly after a value, which a later formula may take in other units."""
RANGE = Cue(
    r"\b(?:interval|support|range|between|inside|within|region)\b",
    r"\bin (?:thousands|millions|billions|per ?cent)",
)
"""In the sentence of a function's formula, which may hold only there or in those units."""
MATRICES = Cue(r"\bmatri(?:x|ces)\b|\boperators?\b|\bcommut|\bprojector|determinant|[pb]matrix")
OTHER_PRODUCT = Cue(r"elements? of (?:a|the) (?:group|ring)|quaternion|non-?commut")
OTHER_NORM = Cue(
    r"(?:any|spectral|operator|nuclear|max\w*|sup\w*|[1p]\W*).norm\b|\bsets?\b(?= \W*(?-i:[A-Z]))"
)
COMPLEX = Cue(r"\bcomplex (?:numb|plane|conj|val|var|root|exp)|imaginary|hermitian")
REAL_I = Cue(r"\b(?:rate|interest|current) \W")
STRUCTURE = Cue(
    r"symmetric|orthogonal|orthonormal|unitary|idempotent|project|diagonal|commut|definite"
    r"|covariance|precision|hessian|rotation|reflect|involut|nilpotent|permutation|hat matrix"
    r"|eigen|skew|quaternion|gram\b"
)
"""Matrices may obey rules that were not read."""
ZERO_OR_ONE = Cue(
    r"\b(?:0|zero)\W{0,3}(?: or (?:\w+ )?|[/–-])\W{0,2}(?:1|one)\b|\{\W?0\W+1\W{0,2}\}",
    r"indicator|bernoulli|boolean|binary|rademacher|dumm[yi]|coin\b",
    r"\bo(?:n|ff) or o|\bgates?\b|\blogic|one.hot|\bmask",
)
SUPPOSING_THAT = Cue(
    r"\b(?:suppos(?:e|ing)|assum(?:e|ing)|if|(?<!,.)so that|such that)"
    r"(?: that)?(?: we ha(?:ve|d))?\W*$"
)
EXPLANATION = Cue(
    r"\W*(?:where|with(?! equality)|since|because|using|as\b|here|for|when\b)",
    r"\W*in (?:which|the (?:\w+ )?(?:step|line|equal))",
    r"\W*(?:we (?:have )?use|the (?:\w+ )?(?:step|line|equality) (?:uses|follows|holds))",
)
"""At the start of the words after a display."""
NEGATION = Cue(r"\b(?:unless|not|never|except|whether|nor)\b|n't")
PROVISO = Cue(
    r"\b(?:if|when(?:ever)?|where|for|provided|long as|since|because|assuming|with|and)\b"
)
CASE_OF = Cue(r"\b(?:if|when(?:ever)?|for(?! (?:all|any|every|some))|case|or|until)\b")
OTHER_ALGEBRA = Cue(
    r"\bskew(?!ness|ed)|anti.?(?:symm|commut)|\bcosets?\b",
    r"quotient (?:space|group|ring)|projective|parity|subspaces",
    r"from one (?:\w+ )?to (?:the next|another)|at each (?:occurrence|appearance)",
    r"line to line|in degrees",
)
"""Signs or factors may not obey the usual rules."""
TWO_VALUED = Cue(ZERO_OR_ONE.pattern, r"rademacher|\bspins?\b|\bsigns\b|\\pm 1|±|idempot|project")
REARRANGING = Cue(
    r"\b(?:solv\w+ (?:\w+ )?for|rearrang|conversely|invert|turning this|equivalently)"
)
LISTING = Cue(r"(?:\W|and\b|or\b)*\$\Z")
"""All the words between two formulas that are merely listed, with a `$` put after them."""
