"""A trace becomes cycles. Each run of code is disassembled and priced once."""

from collections import Counter
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from harness.core import cache
from harness.timing import thumb
from harness.timing.pipeline import Pipeline
from harness.timing.program import Function, Program
from harness.timing.target import TimingTarget
from harness.timing.trace import Trace


@dataclass
class Cost:
    instructions: int = 0
    cycles: int = 0
    flash_cycles: int = 0
    """The part of `cycles` that is spent waiting for flash."""
    functions: Counter[str] = field(default_factory=Counter)
    """The cycles of each function's own code."""
    calls: Counter[tuple[str, str]] = field(default_factory=Counter)
    """How often one function entered another."""
    unpriced: Counter[str] = field(default_factory=Counter)
    """How often each instruction ran that has no price, and was taken as one cycle."""
    misses: Counter[str] = field(default_factory=Counter)
    """How often flash was waited for: by `jumps`, further `lines`, `data` and `mixed` loads."""

    @property
    def core_cycles(self) -> int:
        return self.cycles - self.flash_cycles


class _RunPrice(NamedTuple):
    instructions: int
    cycles: int
    next_line_wait: float
    function: str
    callee: str | None
    unpriced: tuple[str, ...]
    passed: tuple[int, ...]
    """The ends of the branches that it falls through."""


class Pricer:
    """Runs that start in `ignored` cost nothing."""

    def __init__(self, program: Program, target: TimingTarget, ignored: Function | None = None):
        self.target = target
        self._program = program
        self._ignored = range(ignored.start, ignored.end) if ignored else range(0)
        self._prices: dict[tuple[int, int, int], _RunPrice] = {}
        self._key = cache.digest(program.digest, repr(target))

    def cost(self, trace: Trace) -> Cost:
        cost, wait = Cost(), self.target.wait_states
        misprediction = self.target.core.misprediction
        passed: Counter[int] = Counter()
        taken: Counter[int] = Counter()
        for start, end, target, times, jump_misses, line_misses, data_misses, mixed_loads in trace:
            if start in self._ignored:
                continue
            key = (start, end, target)
            price = self._prices.get(key) or self._remembered_price(key)
            flash = wait and (
                wait * (jump_misses + data_misses)
                + round(price.next_line_wait * line_misses)
                + self.target.core.mixed_loads * mixed_loads
            )
            if flash:
                cost.misses["jumps"] += jump_misses
                cost.misses["lines"] += line_misses
                cost.misses["data"] += data_misses
            if mixed_loads:
                cost.misses["mixed"] += mixed_loads
            cost.instructions += price.instructions * times
            cost.flash_cycles += flash
            cost.functions[price.function] += price.cycles * times + flash
            if price.callee:
                cost.calls[price.function, price.callee] += times
            for mnemonic in price.unpriced:
                cost.unpriced[mnemonic] += times
            if misprediction:
                taken[end] += times
                for branch in price.passed:
                    passed[branch] += times
        # The predictor is taken to learn each branch's usual way, and to miss the other.
        for branch in passed.keys() & taken.keys():
            name = self._program.function_at(branch - 2).name
            cost.functions[name] += misprediction * min(passed[branch], taken[branch])
        cost.cycles = cost.functions.total()
        return cost

    def _remembered_price(self, run: tuple[int, int, int]) -> _RunPrice:
        price = cache.remembered(partial(self._price, *run), "price", self._key, str(run))
        return self._prices.setdefault(run, price)

    def _price(self, start: int, end: int, target: int) -> _RunPrice:
        program, core = self._program, self.target.core
        function, entered = program.function_at(start), program.function_at(target)
        callee = entered.name if entered.start == target and entered is not function else None
        code = program.read(start, end)
        if not code or len(code) < end - start:
            halfwords = max(end - start, 0) // 2
            unknown = ("code that is not in the image",) * halfwords
            return _RunPrice(halfwords, halfwords, 0, function.name, callee, unknown, ())

        instructions = thumb.decode(code, start)
        pipeline = Pipeline(core)
        cycles = pipeline.run(instructions)
        if target == start:
            # One round of a loop overlaps the next, or waits for its results.
            cycles = pipeline.run(instructions)
        if target % 4 and program.read(target + 1, target + 2) >= b"\xe8":
            cycles += core.unaligned_target
        return _RunPrice(
            len(instructions),
            cycles,
            self._next_line_wait(cycles / len(code)),
            function.name,
            callee,
            tuple(each.mnemonic for each in instructions if each.kind not in core.prices),
            tuple(each.address + each.size for each in instructions[:-1] if each.is_choice),
        )

    def _next_line_wait(self, cycles_per_byte: float) -> float:
        flash, wait = self.target.flash, self.target.wait_states
        if flash and flash.prefetch:
            return min(wait, max(0, wait + 1 - cycles_per_byte * flash.line))
        return wait
