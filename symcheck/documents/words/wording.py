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
REASON = Cue(r"\b(?:since|because|as|using|recall\w*|know|fact|property|assumption|by)\b")
WORKING = Cue(r"\b(?:evaluat|comput|calculat|work(?:ing)? out)")
CAUSE = Cue(r"\b(?:since|because)\b")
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
UPDATING = Cue(r"\b(?:(?<!one.)update|assign|iterat|recur|overwrit|replac)")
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
SUBSTITUTING = Cue(r"\b(?:substitut|plugg?(?:ing)?\b|insert|eliminat)")
CASE = Cue(r"\b(?:if|when(?:ever)?|case|similarly|likewise|with)|\x04")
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
    r"\b(?:measur(?:ed|ing)|express(?:ed|ing))",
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
NOTATION = Cue(
    r"\bcosets?\b|quotient (?:space|group|ring)|minkowski",
    r"\b(?:prime|dot|superscript|upper ind\w+)s? "
    r"(?:\w+ )?(?:denot|mean|stand|number|index|label|mark)",
)
DEGREES = Cue(r"\bin degrees")
OPERATORS = Cue(r"\boperators?\b|\bfor differentiation")
RANGE = Cue(
    r"\b(?:interval|support|range|between|inside|within|region)\b",
    r"\bin (?:thousands|millions|billions|per ?cent)",
)
"""In the sentence of a function's formula, which may hold only there or in those units."""
CONSTANTS = Cue(r"arbitrary|integra|\\int|absorb|general solution|(?:some|new|another) constant")
MATRICES = Cue(r"\bmatri(?:x|ces)\b|\boperators?\b|\bcommut|\bprojector|determinant|[pb]matrix")
OTHER_PRODUCT = Cue(
    r"elements? of (?:a|the) (?:group|ring)|quaternion|non-?commut|permutations\b|operators"
)
OTHER_NORM = Cue(
    r"(?:any|spectral|operator|nuclear|max\w*|sup\w*|[1p]\W*).norm\b|\bsets?\b(?= \W*(?-i:[A-Z]))"
)
COMPLEX = Cue(
    r"[+-] ?(?:i[yb]|[yb]i)\b",
    r"\bcomplex\b|imaginary|conjugate(?! prior| grad)|hermitian|\\mathbb\W?C",
)
REAL_I = Cue(r"\b(?:rate|interest|current|index|term|row) \W{1,2}[ij]\W")
STRUCTURE = Cue(
    r"symmetric|orthogonal|orthonormal|unitary|idempotent|project|diagonal|commut|definite"
    r"|covariance|precision|hessian|rotation|reflect|involut|nilpotent|permutation|hat matrix"
    r"|eigen|skew|quaternion|gram\b"
)
"""Matrices may obey rules that were not read."""
SKEW = Cue(r"\bskew(?!ness|ed)|anti.?(?:symm|commut)")
ZERO_OR_ONE = Cue(
    r"\b(?:0|zero)\W{0,3}(?: or (?:\w+ )?|[/–-])\W{0,2}(?:1|one)\b|\{\W?0\W+1\W{0,2}\}",
    r"indicator|bernoulli|boolean|binary|rademacher|dumm[yi]|coin\b",
    r"\bo(?:n|ff) or o|\bgates?\b|\blogic|one.hot|\bmask",
)
SIGN_VALUED = Cue(r"rademacher|\bspins?\b|(?<!\\)\blabels?\b|\bsigns\b|\\pm 1|±")
ALIKE = Cue(r"\b(?:equal|same|identical|common|i\.?i\.?d|symmetr|balanced|stationar|exchangeab)")
UNRELATED = Cue(r"independen|uncorrelated|\bi\.?i\.?d|orthogonal")
CENTRED = Cue(r"mean (?:of )?\W?(?:zero|0)|zero.mean|cent(?:er|r)ed|standard(?:i[sz]ed| normal)")
APPROXIMATION = Cue(
    r"\b(?:approximat|neglect|ignor|negligible|lineari[sz])",
    r"\b(?:first|second|leading|higher).order\b(?! (?:plant|system|filter|auto|moving|markov|ODE))",
    r"\b(?:(?<!add.)(?<!adds.)(?<!sum.)up to|asymptotic)",
    r"\b(?:for (?:small|large)|discard|dropp|truncat|absorb|renam|relabel)",
)
DIFFERENTIATING = Cue(
    r"\b(?:derivative|differentiat|slope|velocity|(?:chain|product|quotient) rule)"
)
DIFFERENCING = Cue(r"estimat|approximat|differen(?:ce|cing)|numerical|secant|step")
SUPPOSING_THAT = Cue(
    r"\b(?:suppos(?:e|ing)|assum(?:e|ing)|if|(?<!,.)so that|such that)"
    r"(?: that)?(?: we ha(?:ve|d))?\W*$"
)
