"""The manual's examples that need torch, and what the manual says comes of them."""

import examples
import pytest


def of_the_readme(names):
    assert 0.63 < names["report"]["win_rate"] < 0.71


def of_the_guide(names):
    assert 0.5 < names["against_buyer"]["win_rate"] < 0.66
    assert names["against_expert"]["win_rate"] < 0.25


CLAIMS = {"README.md": of_the_readme, "docs/research/guide.md": of_the_guide}


@pytest.mark.parametrize("page", [it for it in examples.PAGES if examples.split_at_torch(it)[1]], ids=examples.name_of)
def test_the_examples(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("EUROPOLY_HOME", str(tmp_path / "home"))
    names = examples.run(examples.split_at_torch(page)[1])
    if claim := CLAIMS.get(examples.name_of(page)):
        claim(names)
