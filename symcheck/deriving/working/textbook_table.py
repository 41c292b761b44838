"""The textbook proofs of lemmas that the kernel takes on trust.

A proof opens with `lemma |- claim`, in the notation of `terms/templates.py` and in the letters of
the lemma's parameters. Without a claim it proves the lemma's whole conclusion. Each other line is:

    let u = ...          a name, which the page spells out
    put u = ...          a name, which the page defines and uses
    suppose ...          a case that the text has named, for the lines after it
    have ...             a fact that is proved first and not shown, for the lines that need it
    say ...              a sentence, with formulas between dollar signs
    from ...             the first member of a chain
    <= ... | reason      its next member; also `>=` and `==`

There are a few more letters: s > 0 and a real h; the size m × n of the first matrix, and a vector z
that the last one can multiply; for a maximum, its `member[j]` for j from `low` to `high`; and for
an L-smooth f, its gradients gx and gy at x and y.
"""

TABLE = """
hoeffding_lemma |-
say If $a == b$ then $X$ is constant, so suppose that $a < b$, and take any real $h$.
suppose a < b
put p = (E(X) - a) / (b - a)
have 0 <= p and p <= 1
have E(exp(h * X)) <= (1 - p) * exp(h * a) + p * exp(h * b)
say The exponential lies below its chord, so
from E(exp(h * (X - E(X))))
<= exp(-h * E(X)) * ((1 - p) * exp(h * a) + p * exp(h * b)) | by convexity
== exp(-p * h * (b - a)) * (1 - p + p * exp(h * (b - a))) | by the laws of exponents
put u = (1 - p) * exp(h * a) / ((1 - p) * exp(h * a) + p * exp(h * b))
say The logarithm of the bound vanishes at $h == 0$, with its slope. Its second derivative is
from (b - a)**2 * u * (1 - u)
<= (b - a)**2 / 4 | as $(2 * u - 1)**2 >= 0$
say So by Taylor's theorem that logarithm is at most $h**2 * (b - a)**2 / 8$.

cantelli |-
let u = var(X) / t
say Shift by $u$ before squaring:
from P(X - E(X) >= t)
<= P((X - E(X) + u)**2 >= (t + u)**2) | by monotonicity
<= E((X - E(X) + u)**2) / (t + u)**2 | by Markov's inequality
== (var(X) + u**2) / (t + u)**2 | expanding the square
== var(X) / (var(X) + t**2) | cancelling

paley_zygmund |- P(X > t) >= (E(X) - t)**2 / E(X**2)
have X - t <= X * indicator(X > t)
say In each outcome $X - t <= X * indicator(X > t)$, and $E(X) - t$ is not negative. So
from (E(X) - t)**2
<= E(X * indicator(X > t))**2 | taking means and squaring
<= E(X**2) * P(X > t) | by the Cauchy–Schwarz inequality
say Now divide by $E(X**2)$.

subgaussian_tail |-
let u = t / v
say With the exponent $u$, which is the best,
from P(X - E(X) >= t)
<= exp(-u * t) * E(exp(u * (X - E(X)))) | by Markov's inequality for the exponential
<= exp(-u * t) * exp(u**2 * v / 2) | by the definition of a sub-Gaussian value
== exp(-t**2 / (2 * v)) | by the laws of exponents

subgaussian_maximum |- E(greatest) <= centre + sqrt(2 * proxy * log(high - low + 1))
let n = high - low + 1
have exp(s * greatest) <= sum(exp(s * member[j]), j, low, high)
say For any $s > 0$,
from exp(s * E(greatest))
<= E(exp(s * greatest)) | by Jensen's inequality
<= E(sum(exp(s * member[j]), j, low, high)) | as it is one of the terms
== sum(E(exp(s * member[j])), j, low, high) | by linearity
<= n * exp(s * centre + s**2 * proxy / 2) | by the hypotheses
say Take logarithms and divide by $s$, for the bound $centre + log(n) / s + s * proxy / 2$.
say Its infimum over $s$ is $centre + sqrt(2 * proxy * log(n))$.

gaussian |-
put K = cov(x, y) * inv(cov(y, y))
say Take from $x$ its regression on $y$. What is left is uncorrelated with $y$:
from cov(x - K * y, y)
== cov(x, y) - K * cov(y, y) | by bilinearity
== 0 * cov(x, y) | cancelling
say The two are jointly Gaussian, and so independent. Given $y$, what is left thus keeps its law.
say Its mean is $E(x) - K * E(y)$, and its covariance is
from cov(x - K * y, x - K * y)
== cov(x - K * y, x) | as it is uncorrelated with $y$
== cov(x, x) - K * cov(y, x) | by bilinearity
say Adding back $K * y$, which is then fixed, gives the claim.

interpolation |- call(f, y) >= call(f, x) + dot(gx, y - x) + norm2(gy - gx) / (2 * L)
put u = y - (gy - gx) / L
say Compare the two bounds on the value at $u$:
from call(f, x) + dot(gx, u - x)
<= call(f, u) | by convexity
<= call(f, y) + dot(gy, u - y) + L * norm2(u - y) / 2 | by the descent lemma
say Expanding both ends gives the claim.

cauchy_schwarz |- dot(u, v)**2 <= norm2(u) * norm2(v)
say Both sides vanish if $v$ does. Otherwise divide this by $norm2(v)$:
from norm2(v) * (norm2(u) * norm2(v) - dot(u, v)**2)
== norm2(norm2(v) * u - dot(u, v) * v) | as expanding shows
>= 0 | being a square

cauchy_schwarz |- norm(u + v) <= norm(u) + norm(v)
from norm2(u + v)
== norm2(u) + 2 * dot(u, v) + norm2(v) | expanding
<= norm2(u) + 2 * norm(u) * norm(v) + norm2(v) | by the Cauchy–Schwarz inequality
== (norm(u) + norm(v))**2 | factorising
say Now take square roots.

holder |- dot(u, v) <= max_norm(u) * one_norm(v)
have forall(abs(u[i]) * abs(v[i]) <= max_norm(u) * abs(v[i]), i, 1, m)
from dot(u, v)
== sum(u[i] * v[i], i, 1, m) | by definition
<= sum(abs(u[i]) * abs(v[i]), i, 1, m) | term by term
<= sum(max_norm(u) * abs(v[i]), i, 1, m) | by the definition of a maximum
== max_norm(u) * one_norm(v) | taking out the factor

norms_by_dimension |- one_norm(v) <= sqrt(m) * norm(v)
have one_norm(v) <= sqrt(m) * norm(v)
from one_norm(v)**2
== sum(abs(v[i]), i, 1, m)**2 | by definition
<= m * norm2(v) | by the Cauchy–Schwarz inequality with a vector of ones
say Now take square roots.

norms_by_dimension |- norm(v) <= sqrt(m) * max_norm(v)
from norm2(v)
== sum(v[i]**2, i, 1, m) | by definition
<= m * max_norm(v)**2 | as no term exceeds the greatest
say Now take square roots.

norms_in_order |- norm(v) <= one_norm(v)
from norm2(v)
== sum(abs(v[i]) * abs(v[i]), i, 1, m) | by definition
<= one_norm(v)**2 | adding the cross terms, of which none is negative
say Now take square roots.

singular_of_sum |- opnorm(A + B) <= opnorm(A) + opnorm(B)
say For any vector $z$,
from norm((A + B) * z)
<= norm(A * z) + norm(B * z) | by the triangle inequality
<= opnorm(A) * norm(z) + opnorm(B) * norm(z) | by the definition of the operator norm
say Now take the supremum over unit vectors.

singular_of_product |- opnorm(A * B) <= opnorm(A) * opnorm(B)
say For any vector $z$,
from norm(A * B * z)
<= opnorm(A) * norm(B * z) | by the definition of the operator norm
<= opnorm(A) * opnorm(B) * norm(z) | likewise
say Now take the supremum over unit vectors.

weyl_above |- eigmax(A + B) <= eigmax(A) + eigmax(B)
say For any vector $z$,
from dot(z, (A + B) * z)
== dot(z, A * z) + dot(z, B * z) | by linearity
<= eigmax(A) * norm2(z) + eigmax(B) * norm2(z) | by the Rayleigh–Ritz bounds
say Now take for $z$ a unit eigenvector for $eigmax(A + B)$.

weyl_below |- eigmin(A + B) >= eigmin(A) + eigmin(B)
say For any vector $z$,
from dot(z, (A + B) * z)
== dot(z, A * z) + dot(z, B * z) | by linearity
>= eigmin(A) * norm2(z) + eigmin(B) * norm2(z) | by the Rayleigh–Ritz bounds
say Now take for $z$ a unit eigenvector for $eigmin(A + B)$.

singular_sum |- norm2(A) == sum(singular(A, j)**2, j, 1, n)
have forall(eigenvalue(A.T * A, j) == singular(A, j)**2, j, 1, n)
from norm2(A)
== tr(A.T * A) | by definition
== sum(eigenvalue(A.T * A, j), j, 1, n) | by the spectral theorem
== sum(singular(A, j)**2, j, 1, n) | by the definition of singular values

singular_sum |- norm2(A) == sum(singular(A, j)**2, j, 1, m)
have forall(eigenvalue(A * A.T, j) == singular(A, j)**2, j, 1, m)
from norm2(A)
== tr(A * A.T) | by definition
== sum(eigenvalue(A * A.T, j), j, 1, m) | by the spectral theorem
== sum(singular(A, j)**2, j, 1, m) | by the definition of singular values

opnorm_and_frobenius |- opnorm(A) <= norm(A)
from opnorm(A)**2
== eigmax(A.T * A) | by the definition of singular values
<= tr(A.T * A) | as no eigenvalue is negative
== norm2(A) | by definition
say Now take square roots.

bilinear_bound |-
from abs(dot(U, A * V))
<= norm(U) * norm(A * V) | by the Cauchy–Schwarz inequality
<= opnorm(A) * norm(U) * norm(V) | by the definition of the operator norm

trace_bound |- abs(tr(A * B)) <= opnorm(A) * tr(B)
have abs(tr(A * B)) <= opnorm(A) * tr(B)
let R = sqrtm(B)
from abs(tr(A * B))
== abs(dot(R, A * R)) | cycling the trace
<= opnorm(A) * norm2(R) | by Cauchy–Schwarz and the definition of the norm
== opnorm(A) * tr(B) | as the root squares to $B$

trace_between |- tr(A * B) <= eigmax(A) * tr(B)
let R = sqrtm(B)
from tr(A * B)
== dot(R, A * R) | cycling the trace
<= eigmax(A) * norm2(R) | by the Rayleigh–Ritz bounds
== eigmax(A) * tr(B) | as the root squares to $B$

trace_between |- tr(A * B) >= eigmin(A) * tr(B)
let R = sqrtm(B)
from tr(A * B)
== dot(R, A * R) | cycling the trace
>= eigmin(A) * norm2(R) | by the Rayleigh–Ritz bounds
== eigmin(A) * tr(B) | as the root squares to $B$
"""
