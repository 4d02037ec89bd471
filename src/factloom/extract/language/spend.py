"""Count tokens and money, and hold a run to its budget."""

from __future__ import annotations

import re
import threading
from collections import Counter
from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec import Struct

from factloom.extract.language.endpoint import UnansweredError
from factloom.extract.language.options import LanguageModel

if TYPE_CHECKING:
    from factloom.extract.language.chat import Reply

_AMOUNT = re.compile(r"(?i)[$€£¥]?([0-9]+(?:\.[0-9]+)?|\.[0-9]+) ?([km]?) ?(tokens)?")
_SCALES = {"": 1, "k": 1_000, "m": 1_000_000}
_INPUT_MARGIN = 2


def estimate_tokens(text: str) -> int:
    """Estimate a text's tokens without the model's tokenizer: four ASCII characters, or three other bytes."""
    plain = len(text.encode("ascii", "ignore"))
    return round(plain / 4 + (len(text.encode(errors="replace")) - plain) / 3)


class BudgetError(Exception):
    """One more call could pass the budget."""

    stop = expected = True


class Budget(Struct, frozen=True):
    """The most that one run may spend, in tokens or in the currency of the prices."""

    limit: float
    in_tokens: bool

    @classmethod
    def parse(cls, written: str | float, options: LanguageModel) -> Budget:
        """Read "2.50" or "300k tokens"."""
        match = _AMOUNT.fullmatch(written.strip() if isinstance(written, str) else f"{written:.9f}")
        if match is None or (match[2] and not match[3]):
            raise ValueError(
                f"The budget {written!r} is not an amount. Write it as 2.50, or as '300k tokens'."
            )
        if not match[3] and options.cost(0, 0) is None:
            raise ValueError(
                "A budget in money needs the model's prices. Set `input_price` and `output_price` under "
                "`llm` in factloom.yaml, or give the budget in tokens: '300k tokens'."
            )
        return cls(float(match[1]) * _SCALES[match[2].lower()], bool(match[3]))

    def refusal(self, spent: float, worst: float) -> str:
        """Say why no further call is made."""
        limit, spent_, worst_ = map(self._shown, (self.limit, spent, worst))
        if not spent:
            cure = "Raise it, or lower `max_tokens` under `llm`."
            return f"The budget of {limit} covers no call, as one could take {worst_}. {cure}"
        return f"The budget of {limit} is used up: {spent_} spent, and the next call could take {worst_}."

    def _shown(self, amount: float) -> str:
        return f"{amount:,.0f} tokens" if self.in_tokens else money(amount)


def money(amount: float) -> str:
    """Return an amount with two decimals, or more where it is small."""
    return f"{amount:,.2f}" if amount >= 1 or not amount else re.sub("0{1,4}$", "", f"{amount:.6f}")


class Purse:
    """Counts calls, and lets one start only while the budget covers the worst case of all in flight."""

    def __init__(self, budget: Budget | None, options: LanguageModel) -> None:
        self._budget, self._options = budget, options
        self._spent = self._dearest = 0.0
        self._promised: list[float] = []
        self._tally: Counter[str] = Counter()
        self._settled = threading.Condition()

    def pay(self, input_tokens: int, call: Callable[[], Reply]) -> Reply:
        """Make a call of about `input_tokens`, or raise `BudgetError` once those in flight have ended."""
        worst = self._promise(self._amount(input_tokens * _INPUT_MARGIN, self._options.max_tokens))
        paid, counts = 0.0, {}
        try:
            reply = call()
            paid = self._amount(reply.input_tokens, reply.output_tokens)
            counts = {"calls": 1, "input_tokens": reply.input_tokens, "output_tokens": reply.output_tokens}
            return reply
        except UnansweredError:
            paid, counts = worst, {"calls_unanswered": 1}
            raise
        finally:
            with self._settled:
                self._promised.remove(worst)
                self._spent, self._dearest = self._spent + paid, max(self._dearest, paid)
                self._tally.update(counts)
                self._settled.notify_all()

    def metrics(self) -> dict[str, float]:
        """Return what has been spent. Calls in flight count as unanswered."""
        with self._settled:
            tally = self._tally + Counter(calls_unanswered=len(self._promised))
        cost = self._options.cost(tally["input_tokens"], tally["output_tokens"])
        return {f"llm_{name}": number for name, number in {**tally, "cost": cost}.items() if number}

    def _promise(self, estimate: float) -> float:
        with self._settled:
            while True:
                worst = max(estimate, self._dearest)
                if not self._budget or self._spent + sum(self._promised) + worst <= self._budget.limit:
                    self._promised.append(worst)
                    return worst
                if not self._promised:
                    raise BudgetError(self._budget.refusal(self._spent, worst))
                self._settled.wait()

    def _amount(self, input_tokens: int, output_tokens: int) -> float:
        if self._budget and self._budget.in_tokens:
            return input_tokens + output_tokens
        return self._options.cost(input_tokens, output_tokens) or 0
