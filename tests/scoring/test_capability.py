import numpy as np
import pandas as pd
import pytest

from monitor.scoring.capability import Cells, fit_capability, model_capabilities
from monitor.scoring.panel import Panel, from_logit

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

CAPABILITY, SLOPE = np.linspace(-2, 2, 80), np.linspace(0.5, 1.5, 12)


def invented(filled=0.6):
    random = np.random.default_rng(0)
    logits = random.normal(size=12) + SLOPE * CAPABILITY[:, None] + random.normal(0, 0.2, (80, 12))
    return np.where(random.random(logits.shape) < filled, logits, np.nan)


def test_capabilities_and_slopes_are_recovered_within_their_errors():
    fit = fit_capability(Cells.of_matrix(invented()))
    assert fit.slope == pytest.approx(SLOPE, abs=0.1)
    miss = fit.capability - CAPABILITY
    assert 0.8 <= (np.abs(miss - miss.mean()) < 1.645 * fit.error).mean() <= 0.97


def test_a_model_with_fewer_scores_is_less_certain():
    logits = invented(filled=1)
    logits[0, 1:] = np.nan
    error = fit_capability(Cells.of_matrix(logits)).error
    assert error[0] > 3 * error[1:].max()


def test_one_typo_barely_moves_a_model():
    logits = invented(filled=1)
    clean = fit_capability(Cells.of_matrix(logits)).capability[-1]
    logits[-1, -1] = -3.9
    assert fit_capability(Cells.of_matrix(logits)).capability[-1] == pytest.approx(clean, abs=0.1)


def test_a_model_placed_afterwards_gets_the_capability_of_its_double():
    logits = invented()
    fit = fit_capability(Cells.of_matrix(logits))
    placed = fit.placing(Cells.of_matrix(logits[[70, 5]]))
    assert placed.capability == pytest.approx(fit.capability[[70, 5]], abs=0.02)


def test_an_own_model_gets_a_capability_and_changes_no_other():
    wide = pd.DataFrame(from_logit(invented())).rename(index="m{}".format, columns="b{}".format)
    cells = (
        wide.rename_axis(index="model", columns="benchmark").stack().dropna().rename("score").reset_index()
    )
    own = cells[cells["model"] == "m60"].assign(model="ours", in_field=False)
    private = own.head(1).assign(model="unlinked", benchmark="private")
    public = model_capabilities(Panel.from_cells(cells))
    mixed = model_capabilities(Panel.from_cells(pd.concat([cells.assign(in_field=True), own, private])))
    pd.testing.assert_frame_equal(mixed.loc[public.index], public)
    assert mixed.loc["ours"].tolist() == pytest.approx(public.loc["m60"].tolist())
    assert mixed.loc["ours", "capability_above"] == pytest.approx(0.75, abs=0.05)
    assert mixed.loc["unlinked"].isna().all()
