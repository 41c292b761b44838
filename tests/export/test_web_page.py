"""The web page: self-contained, and laid out by a real browser at a phone's width."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from symcheck.export.formats.mathml import mathml
from tests.export import samples
from tests.export.support import exported

# The page allows no script, so the measuring is done from a page that frames it.
_FRAME = """<iframe width="{width}" srcdoc="{page}" onload="
  const page = this.contentDocument, all = (selector) => [...page.querySelectorAll(selector)];
  document.body.textContent = JSON.stringify({{
    overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
    scrolling: all('.display').filter((e) => e.scrollWidth > e.clientWidth + 1).length,
    fractions: all('mfrac').map((e) => [...e.children].map((c) => c.getBoundingClientRect().top)),
    broken: all('a').filter((a) => !page.getElementById(a.hash.slice(1))).length,
    reasons: all('.proof .reason').map((e) => e.innerText),
  }})"></iframe>"""


@pytest.fixture(scope="module")
def page():
    return exported(*samples.ALL)["index.html"]


def test_it_loads_nothing_and_leaves_no_latex(page):
    assert not re.search(r'src=|url\(|@import|<link|href="[^#]', page)
    assert not any("\\" in maths for maths in re.findall(r"<math.*?</math>", page))


def test_letters_in_different_fonts_stay_different():
    fonts = ("mathcal", "mathbb", "mathbf", "mathrm", "mathsf", "mathfrak", "boldsymbol")
    spellings = [*(rf"\{font}{{E}}" for font in fonts), "E"]
    assert len({re.search(r"<mi.*</mi>", mathml(each))[0] for each in spellings}) == len(spellings)
    assert mathml(r"\mathcal E") == mathml(r"\mathcal{E}")


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not installed")
def test_chromium_sets_it_to_fit_a_phone(page, tmp_path):
    frame = tmp_path / "frame.html"
    frame.write_text(_FRAME.format(width=375, page=html.escape(page)), encoding="utf-8")
    options = ["--headless", "--disable-gpu", "--disable-background-networking", "--dump-dom"]
    options += [f"--user-data-dir={tmp_path / 'profile'}", *["--no-sandbox"] * (os.geteuid() == 0)]
    run = subprocess.run(
        ["chromium", *options, frame.as_uri()], capture_output=True, text=True, timeout=120
    )
    seen = json.loads(html.unescape(re.search(r"<body>(.*)</body>", run.stdout, re.DOTALL)[1]))
    assert (seen["overflow"], seen["scrolling"], seen["broken"]) == (0, 0, 0)
    assert seen["fractions"]
    assert all(above < below for above, below in seen["fractions"])
    links = [link for each in samples.ALL for step in each.derivation.steps for link in step.links]
    assert len(seen["reasons"]) == len(links)
    assert set(seen["reasons"]) == {"proved the test says so", "admitted admitted"}
