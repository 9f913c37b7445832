"""The blend and the cascade in the app."""

import pytest

from cutline.ui.text import percent
from support.app import LARGE, opened

pytestmark = [pytest.mark.anyio, pytest.mark.slow]


async def test_the_blend_shows_what_it_leans_on_and_why_it_scores_a_row_so(workspace, blended):
    leading, why = workspace.blend_weights()[0], workspace.explain("1-terse")
    async with opened(size=LARGE) as user:
        await user.press(*["down"] * workspace.calibrate().ranking().index("blend"))
        await user.sees(f"Leans on {leading.title} {leading.share:.0%}")
        await user.press("3")
        await user.sees("What the blend leans on", leading.title)
        await user.press("4", "w")
        await user.sees(why.sentence, f"{why.reasons[0].push:+.2f}")


async def test_the_blends_inputs_are_chosen_and_reset(workspace, blended):
    async with opened() as user:
        await user.command("Choose the blend's inputs")
        await user.sees("[ ] judge")
        await user.press("space", "ctrl+s")
        assert workspace.blend_choice == ("judge",)
        await user.command("Choose the blend's inputs")
        await user.sees("[x] judge")
        await user.press("space", "ctrl+s")
    assert workspace.blend_choice == ()


async def test_a_cascade_is_set_and_shows_its_trade_between_calls_and_errors(workspace, blended):
    async with opened(size=LARGE) as user:
        await user.command("Set the cascade")
        await user.pick("#model", "judge")
        await user.press("ctrl+s")
        tradeoff = workspace.cascade_tradeoff()
        await user.sees(tradeoff.sentence[:60])
        await user.press("3")
        await user.sees(f"▶ {tradeoff.chosen.share_sent:.0%} {percent(tradeoff.chosen.error)}")
        await user.command("Set the cascade")
        await user.pick("#model", "")
        await user.press("ctrl+s")
    assert workspace.cascade_choice is None
